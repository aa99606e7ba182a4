# @package _global_
# Naive Bayes on words: ASReview 3's stand-in for the default of its first release.
defaults:
  - override /features: words
  - override /learner: naive_bayes
