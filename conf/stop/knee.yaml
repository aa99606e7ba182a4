# The gain curve has bent sharply.
_target_: screensim.strategies.stopping.rules.Knee
target: 0.95
min_screened: 1000
