# @package _global_
# The paper's method 24.
defaults:
  - override /features: w2v_row
  - override /learner: cost_b0
