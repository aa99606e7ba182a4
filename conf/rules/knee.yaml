defaults:
  - /stop/knee@knee
