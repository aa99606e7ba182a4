defaults:
  - /stop/safe_phase2@safe_phase2
