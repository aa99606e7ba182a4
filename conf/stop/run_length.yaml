# A run of irrelevant records that bounds the chance of a miss by alpha.
_target_: screensim.strategies.stopping.rules.RunLength
target: 0.95
alpha: 0.05
