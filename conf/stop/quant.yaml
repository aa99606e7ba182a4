# The model's probabilities put recall at the target.
_target_: screensim.strategies.stopping.rules.Quant
target: 0.95
deviations: 0
