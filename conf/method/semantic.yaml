# @package _global_
# The default method with sentence embeddings added. It needs the extra `semantic`.
defaults:
  - override /features: semantic
  - override /learner: balanced
