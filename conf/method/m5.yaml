# @package _global_
# The paper's method 5.
defaults:
  - override /features: unibi
  - override /learner: plain
