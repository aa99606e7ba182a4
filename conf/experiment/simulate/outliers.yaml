# @package _global_
# Does filtering outliers shorten screening? paired_tests.csv sets each filter against none.
# Add outliers.action=first or never to move the flagged records otherwise than last.
review: cohen
repeats: 10

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      outliers: none,lof,isolation_forest,distance,no_abstract,train_atypical,train_mislabelled
