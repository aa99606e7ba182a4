# @package _global_
# ASReview 3's default model.
defaults:
  - override /features: tfidf
  - override /learner: balanced
