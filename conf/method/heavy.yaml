# @package _global_
# The default method with a large model's embeddings added. It needs the extra `semantic`.
defaults:
  - override /features: heavy
  - override /learner: balanced
