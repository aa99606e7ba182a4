defaults:
  - /stop/ideal@ideal
