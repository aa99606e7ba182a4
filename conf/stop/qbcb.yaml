# The order has passed enough of a random sample to bound recall.
_target_: screensim.strategies.stopping.sampling.QBCB
target: 0.95
alpha: 0.05
relevant: null
