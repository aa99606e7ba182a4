# Hindsight: the record at which recall reaches the target.
_target_: screensim.strategies.stopping.rules.Ideal
target: 0.95
