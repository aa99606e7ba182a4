# The paper's raw counts of words and word pairs.
_target_: screensim.simulator.features.terms.UniBi
