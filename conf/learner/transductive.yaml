# SVMlight's transductive mode.
_target_: screensim.strategies.learners.transductive.TransductiveSVM
C: null  # By default 1 / (mean norm of all records)².
positive_share: null  # Of the unlabelled records. By default, that of the labelled ones.
tol: null
max_steps: 10000000
quick_search: true  # false makes each step of a replay search as SVMlight does.
