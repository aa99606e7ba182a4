# @package _global_
# The paper's method 25.
defaults:
  - override /features: w2v_row
  - override /learner: cost
