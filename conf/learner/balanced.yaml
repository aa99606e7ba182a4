# ASReview 3's default classifier.
_target_: screensim.strategies.learners.balanced.BalancedSVM
C: 0.11
ratio: 9.8
tol: 1.0e-3
max_iter: 10000
