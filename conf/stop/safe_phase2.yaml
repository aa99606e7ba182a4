# The active-learning phase of SAFE.
_target_: screensim.strategies.stopping.sampling.SafePhase2
target: 0.95
sample_share: 0.01
key_records: []
min_share: 0.1
k: 50
