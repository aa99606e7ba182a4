# @package _global_
# ASReview 3's multilingual model. It needs the extra `semantic`.
defaults:
  - override /features: e5
  - override /learner: balanced_l2
