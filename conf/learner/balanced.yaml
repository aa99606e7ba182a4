_target_: screensim.strategies.learners.balanced.BalancedSVM
