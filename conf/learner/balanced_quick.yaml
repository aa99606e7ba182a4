# Dense topic features move every score at every step, so a tolerance of 1e-3 would take five
# times as long, for the same ranking.
_target_: screensim.strategies.learners.balanced.BalancedSVM
C: 0.11
ratio: 9.8
tol: 3.0e-3
max_steps: 10000
