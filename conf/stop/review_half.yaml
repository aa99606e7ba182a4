# Half of the review.
_target_: screensim.strategies.stopping.rules.ReviewHalf
target: 0.95
