# ASReview's querier of this name: one pick in twenty is at random.
_target_: screensim.strategies.queries.Mixture
uncertainty: 0.0
random: 0.05
