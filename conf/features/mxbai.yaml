# The embeddings of ASReview's elas_h3. They need the extra `semantic`.
_target_: screensim.simulator.features.embeddings.LargeEmbeddings
model: mixedbread-ai/mxbai-embed-large-v1
centre: false
