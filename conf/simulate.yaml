defaults:
  - simulate_schema
  - common
  - _self_
  - features: tfidf
  - learner: balanced
  - query: certainty
  - outliers: none
  - stop: none
  - rules: [ideal, consecutive, knee, budget, hypergeometric, run_length, calibrated]
  - method: default

hydra:
  help:
    header: Replay reviews with active learning.
