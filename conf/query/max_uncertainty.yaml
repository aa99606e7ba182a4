# ASReview's querier of this name: one pick in twenty is by uncertainty.
_target_: screensim.strategies.queries.Mixture
uncertainty: 0.05
random: 0.0
