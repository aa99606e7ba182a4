# A fixed share of the review.
_target_: screensim.strategies.stopping.rules.FixedShare
target: 0.95
share: 0.5
