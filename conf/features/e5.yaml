# The embeddings of ASReview's elas_l2. They need the extra `semantic`.
_target_: screensim.simulator.features.embeddings.LargeEmbeddings
model: intfloat/multilingual-e5-large
centre: false
