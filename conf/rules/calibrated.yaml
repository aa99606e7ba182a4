defaults:
  - /stop/calibrated@calibrated
