# @package _global_
# Cormack and Grossman's baseline: logistic regression, presumed negatives and growing batches.
defaults:
  - override /features: words_sublinear
  - override /learner: autotar
  - override /batches: growing
