# Logistic regression that takes a fresh sample of unscreened records as irrelevant at each fit.
_target_: screensim.strategies.learners.logistic.AutoTar
n_presumed: 100
C: 1.0
ratio: 1.0
tol: null
max_steps: 10000
