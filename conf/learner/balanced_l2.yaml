# The classifier of ASReview's elas_l2.
_target_: screensim.strategies.learners.balanced.BalancedSVM
C: 0.106
ratio: 9.707
tol: null
max_steps: 10000
