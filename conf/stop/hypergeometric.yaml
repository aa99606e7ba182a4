# A test rejects that recall is still under the target.
_target_: screensim.strategies.stopping.rules.Hypergeometric
target: 0.95
alpha: 0.05
