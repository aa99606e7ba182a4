defaults:
  - /stop/run_length@run_length
