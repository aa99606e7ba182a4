# @package _global_
# The paper's method 6.
defaults:
  - override /features: unibi
  - override /learner: cost_b0
