defaults:
  - /stop/budget@budget
