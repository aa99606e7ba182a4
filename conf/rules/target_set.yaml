defaults:
  - /stop/target_set@target_set
