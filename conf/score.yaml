defaults:
  - score_schema
  - common
  - _self_
  - rules: [ideal, consecutive, knee, budget, hypergeometric, run_length, calibrated]
  - override batches: null  # There is no model to fit.

hydra:
  help:
    header: Add an order that was made elsewhere to a study.
