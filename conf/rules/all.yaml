defaults:
  - /stop/all@all
