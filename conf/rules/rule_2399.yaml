defaults:
  - /stop/rule_2399@rule_2399
