# @package _global_
# ASReview 3's heavy model. It needs the extra `semantic`.
defaults:
  - override /features: mxbai
  - override /learner: balanced_h3
