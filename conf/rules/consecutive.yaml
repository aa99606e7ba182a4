defaults:
  - /stop/consecutive@consecutive
