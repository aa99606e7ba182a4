# As many are found as a random sample predicts.
_target_: screensim.strategies.stopping.sampling.Prevalence
target: 0.95
sample_share: 0.01
