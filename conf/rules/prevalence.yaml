defaults:
  - /stop/prevalence@prevalence
