defaults:
  - /stop/biased_urn@biased_urn
