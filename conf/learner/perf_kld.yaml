# SVMperf with the Kullback-Leibler loss.
_target_: screensim.strategies.learners.perf.PerfSVM
loss: kld
c: null  # By default n / 100 / (mean norm of the n training records)².
fit_intercept: true
tol: null
max_steps: 20000
