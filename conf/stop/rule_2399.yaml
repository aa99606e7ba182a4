# 2,399 records, and 1.2 more for each relevant one.
_target_: screensim.strategies.stopping.rules.Rule2399
target: 0.95
