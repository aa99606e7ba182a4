# @package _global_
# The paper's method 3.
defaults:
  - override /features: unibi
  - override /learner: perf_kld
