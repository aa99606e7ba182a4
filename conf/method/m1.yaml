# @package _global_
# The paper's method 1.
defaults:
  - override /features: unibi
  - override /learner: perf_auc_b0
