# k irrelevant records in a row, or `share` of the review in a row if that is set.
_target_: screensim.strategies.stopping.rules.Consecutive
target: 0.95
k: 50
share: null
min_found: 0
