# @package _global_
# AutoTAR's batches: each a tenth larger than the last.
batch_growth: 0.1
