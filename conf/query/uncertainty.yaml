# The records that the model is least sure of.
_target_: screensim.strategies.queries.Uncertainty
