# @package _global_
# The paper's method 32.
defaults:
  - override /features: w2v_col
  - override /learner: perf_kld
