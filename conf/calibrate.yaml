defaults:
  - calibrate_schema
  - common
  - _self_
  - features: tfidf
  - learner: balanced
  - query: certainty
  - outliers: none
  - method: default

hydra:
  help:
    header: Fit the calibrated stopping rule to fully labelled reviews, for one method and target.
