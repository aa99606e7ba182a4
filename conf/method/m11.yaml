# @package _global_
# The paper's method 11.
defaults:
  - override /features: unibi
  - override /learner: transductive
