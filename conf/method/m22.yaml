# @package _global_
# The paper's method 22.
defaults:
  - override /features: w2v_row
  - override /learner: perf_kld
