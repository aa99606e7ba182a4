defaults:
  - stop_schema
  - common
  - _self_
  - features: tfidf
  - learner: balanced
  - query: certainty
  - outliers: none
  - rules: [qbcb, calibrated, hypergeometric, run_length] # The first that can answer leads.
  # No default: a method's own threshold must never be applied to an order that another method made.
  - method: null

hydra:
  help:
    header: >-
      Ask the stopping rules about a review in progress. order=COLUMN names a column of positions
      or times; order=rows says that the file lists the screened records in order. out=FOLDER
      writes advice.csv and a page, advice.html.
