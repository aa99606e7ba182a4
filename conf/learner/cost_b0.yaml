# SVMlight with balanced costs and no intercept.
_target_: screensim.strategies.learners.cost.CostSVM
C: null  # By default 1 / (mean norm of the training records)².
J: balanced  # The cost of a relevant record, in irrelevant ones; `balanced` is their ratio.
fit_intercept: false
tol: null
max_steps: 10000000
