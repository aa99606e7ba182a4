# @package _global_
# The paper's method 34.
defaults:
  - override /features: w2v_col
  - override /learner: cost_b0
