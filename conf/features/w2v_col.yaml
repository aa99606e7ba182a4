# Mean word vectors, z-scored across the records.
_target_: screensim.simulator.features.word2vec.Word2Vec
norm: col
corpus: null  # Reviews to train on. By default, those of the study.
vectors: null  # Or a file in word2vec's format.
