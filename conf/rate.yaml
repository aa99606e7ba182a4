defaults:
  - rate_schema
  - common
  - _self_
  - features: tfidf
  - learner: balanced
  - method: default

hydra:
  help:
    header: Rank a review's unscreened records, and give them RelRank's stars.
