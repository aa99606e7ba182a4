# Mean word vectors, z-scored within each record.
_target_: screensim.simulator.features.word2vec.Word2Vec
norm: row
corpus: null  # Reviews to train on. By default, those of the study.
vectors: null  # Or a file in word2vec's format.
