# The order has passed every relevant record of a random sample.
_target_: screensim.strategies.stopping.sampling.TargetSet
target: 0.95
relevant: 10
