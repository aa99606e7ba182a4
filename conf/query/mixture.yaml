# Each pick is by uncertainty or at random with these chances, and otherwise by certainty.
_target_: screensim.strategies.queries.Mixture
uncertainty: 0.05
random: 0.05
