# @package _global_
# ASReview's next default model.
defaults:
  - override /features: tfidf_all
  - override /learner: balanced_u5
