# A weighted sum of the parts' dot products.
_target_: screensim.simulator.features.combined.Combined
parts:
  - _target_: screensim.simulator.features.terms.Tfidf
  - _target_: screensim.simulator.features.lsa.Lsa
weights: [0.85, 0.15]
