# @package _global_
# The paper's method 35.
defaults:
  - override /features: w2v_col
  - override /learner: cost
