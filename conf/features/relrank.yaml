# RelRank's two matrices: w2v_row and unibi.
_target_: screensim.simulator.features.word2vec.RelRankWord2Vec
corpus: null  # Reviews to train on. By default, those of the study.
vectors: null  # Or a file in word2vec's format.
