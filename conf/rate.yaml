defaults:
  - rate_schema
  - common
  - _self_
  - features: relrank
  - override hydra/job_logging: none

hydra:
  help:
    header: Give RelRank's stars to a review's unscreened records.
