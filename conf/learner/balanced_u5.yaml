# The classifier of ASReview's elas_u5.
_target_: screensim.strategies.learners.balanced.BalancedSVM
C: 0.024
ratio: 9.242
tol: null
max_steps: 10000
