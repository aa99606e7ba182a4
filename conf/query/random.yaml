_target_: screensim.strategies.queries.Random
