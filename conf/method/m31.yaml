# @package _global_
# The paper's method 31.
defaults:
  - override /features: w2v_col
  - override /learner: perf_auc
