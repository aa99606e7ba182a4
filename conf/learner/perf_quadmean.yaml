# SVMperf with the quadratic mean of the two classes' error rates as its loss.
_target_: screensim.strategies.learners.perf.PerfSVM
loss: quadmean
c: null  # By default n / 100 / (mean norm of the n training records)².
fit_intercept: true
tol: null
max_steps: 20000
