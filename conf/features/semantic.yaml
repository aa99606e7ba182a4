# The default features, and centred sentence embeddings. They need the extra `minilm`.
_target_: screensim.simulator.features.combined.Combined
parts:
  - _target_: screensim.simulator.features.stems.StemsAndTopics
  - _target_: screensim.simulator.features.embeddings.SentenceEmbeddings
    centre: true
    allow_8_bits: true  # false for full precision, and a GPU if there is one.
weights: [0.85, 0.15]
