defaults:
  - /stop/batch_precision@batch_precision
