# @package _global_
# The paper's method 7.
defaults:
  - override /features: unibi
  - override /learner: cost
