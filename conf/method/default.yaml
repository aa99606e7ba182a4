# @package _global_
# ASReview's classifier on richer features. It needs no download.
defaults:
  - override /features: stems_topics
  - override /learner: balanced
