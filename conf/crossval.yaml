defaults:
  - crossval_schema
  - common
  - _self_
  - features: tfidf
  - learner: balanced
  - method: default
  - override batches: null  # A fold is one fit.

hydra:
  help:
    header: Compare methods by repeated stratified 2-fold cross-validation.
