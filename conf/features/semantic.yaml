# The default features, and centred sentence embeddings. They need the extra `semantic`.
_target_: screensim.simulator.features.combined.Combined
parts:
  - _target_: screensim.simulator.features.stems.StemsAndTopics
  - _target_: screensim.simulator.features.embeddings.SentenceEmbeddings
    centre: true
weights: [0.85, 0.15]
