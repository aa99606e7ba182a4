# @package _global_
# The paper's method 21.
defaults:
  - override /features: w2v_row
  - override /learner: perf_auc
