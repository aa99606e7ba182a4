# The classifier of ASReview's elas_h3.
_target_: screensim.strategies.learners.balanced.BalancedSVM
C: 0.067
ratio: 9.724
tol: null
max_steps: 10000
