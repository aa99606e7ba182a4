# @package _global_
# The paper's ensemble of methods 21, 25 and 7.
defaults:
  - override /features: relrank
  - override /learner: relrank
