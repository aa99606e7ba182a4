# quant, less two standard deviations.
_target_: screensim.strategies.stopping.rules.QuantCI
target: 0.95
deviations: 2
