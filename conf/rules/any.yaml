defaults:
  - /stop/any@any
