# @package _global_
# The paper's method 33.
defaults:
  - override /features: w2v_col
  - override /learner: perf_quadmean
