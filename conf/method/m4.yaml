# @package _global_
# The paper's method 4.
defaults:
  - override /features: unibi
  - override /learner: perf_quadmean
