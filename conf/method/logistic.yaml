# @package _global_
# Logistic regression, as ASReview 3 runs it with every part at its defaults.
defaults:
  - override /features: words_all
  - override /learner: logistic
