# The hypergeometric test, assuming that the ranking favours relevant records by `odds`.
_target_: screensim.strategies.stopping.rules.BiasedUrn
target: 0.95
alpha: 0.05
odds: 2
