# ASReview 3's default classifier.
_target_: screensim.strategies.learners.balanced.BalancedSVM
C: 0.11
ratio: 9.8
tol: null  # The largest KKT violation. Unless given, it grows with the number of labels.
max_steps: 10000
