# The last whole batches each had at most this precision.
_target_: screensim.strategies.stopping.rules.BatchPrecision
target: 0.95
size: 200
batches: 1
precision: 0.025
