# @package _global_
# A random forest, as ASReview 3 runs it with every part at its defaults.
defaults:
  - override /features: words_all
  - override /learner: forest
