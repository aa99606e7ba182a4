defaults:
  - /stop/quant@quant
