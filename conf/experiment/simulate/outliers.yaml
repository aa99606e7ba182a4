# @package _global_
# Does filtering outliers shorten screening? paired_tests.csv sets each filter against none.
review: cohen
repeats: 3
until: last_relevant

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      outliers: none,lof,isolation_forest,distance,no_abstract,train_atypical,train_mislabelled
      outliers.action: last,first,never
