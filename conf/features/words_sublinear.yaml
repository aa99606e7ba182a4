# TF-IDF of single words, with 1 + log of each count, as AutoTAR weighs them.
_target_: screensim.simulator.features.terms.Tfidf
pairs: false
sublinear: true
min_df: 2
max_df: 1.0
