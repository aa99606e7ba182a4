# @package _global_
# The paper's active-learning experiment.
defaults:
  - override /method: m21

review: cohen
repeats: 500
batch: 50
until: last_relevant
start:
  relevant: 5
  irrelevant: 45
