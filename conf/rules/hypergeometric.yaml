defaults:
  - /stop/hypergeometric@hypergeometric
