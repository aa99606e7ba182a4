_target_: screensim.strategies.queries.Certainty
