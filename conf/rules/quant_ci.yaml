defaults:
  - /stop/quant_ci@quant_ci
