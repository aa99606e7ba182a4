defaults:
  - rate_schema
  - common
  - _self_
  - features: relrank

hydra:
  help:
    header: Give RelRank's stars to a review's unscreened records.
