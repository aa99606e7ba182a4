defaults:
  - /stop/point_process@point_process
