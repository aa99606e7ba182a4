# @package _global_
# The paper's method 2.
defaults:
  - override /features: unibi
  - override /learner: perf_auc
