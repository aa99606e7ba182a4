defaults:
  - /stop/custom@custom
