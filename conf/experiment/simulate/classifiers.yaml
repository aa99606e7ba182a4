# @package _global_
# The usual published study: four classifiers on two sets of features, starting once from each
# relevant record, with the same ten irrelevant ones. The forest takes nearly all of the time.
until: last_relevant
start:
  each_relevant: true
  irrelevant: 10

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      method: elas_u3,logistic,elas_u4,forest
      features: words,tfidf
