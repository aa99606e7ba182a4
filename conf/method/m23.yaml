# @package _global_
# The paper's method 23.
defaults:
  - override /features: w2v_row
  - override /learner: perf_quadmean
