# @package _global_
# Every published rule and the calibrated one, scored on the same replays of ASReview's model.
defaults:
  - override /method: elas_u4
  - override /rules:
      - ideal
      - calibrated
      - hypergeometric
      - run_length
      - biased_urn
      - consecutive
      - batch_precision
      - knee
      - budget
      - review_half
      - rule_2399
      - point_process
      - quant
      - quant_ci
      - target_set
      - qbcb
      - prevalence
      - safe_phase2

repeats: 5

hydra:
  mode: MULTIRUN
