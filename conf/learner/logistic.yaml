# Logistic regression, with the defaults of ASReview's classifier and balancer.
_target_: screensim.strategies.learners.logistic.Logistic
C: 1.0
ratio: 1.0
tol: null  # The largest update left, over the mean coefficient: by the review's size unless given.
max_steps: 10000
