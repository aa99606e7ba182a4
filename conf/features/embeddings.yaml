# Sentence embeddings. They need the extra `semantic`.
_target_: screensim.simulator.features.embeddings.SentenceEmbeddings
model: sentence-transformers/all-MiniLM-L6-v2
centre: false
allow_8_bits: false
