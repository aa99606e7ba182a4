defaults:
  - /stop/review_half@review_half
