defaults:
  - /stop/fixed_share@fixed_share
