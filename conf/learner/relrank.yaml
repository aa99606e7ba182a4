# The five-star ensemble. With one feature matrix, all three of its models use that.
_target_: screensim.strategies.learners.relrank.RelRank
tol: null
max_steps: null
