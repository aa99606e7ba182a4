# The default features, and a large model's centred embeddings. They need the extra `semantic`.
_target_: screensim.simulator.features.combined.Combined
parts:
  - _target_: screensim.simulator.features.stems.StemsAndTopics
  - _target_: screensim.simulator.features.embeddings.LargeEmbeddings
    centre: true
weights: [0.7, 0.3]
