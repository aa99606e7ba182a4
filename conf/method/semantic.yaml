# @package _global_
# The default method with sentence embeddings added. It needs the extra `minilm`.
defaults:
  - override /features: semantic
  - override /learner: balanced
