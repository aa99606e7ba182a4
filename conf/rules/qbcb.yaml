defaults:
  - /stop/qbcb@qbcb
