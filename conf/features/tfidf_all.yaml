# TF-IDF of words and word pairs, however common, as in ASReview's elas_u5.
_target_: screensim.simulator.features.terms.Tfidf
pairs: true
sublinear: true
min_df: 1
max_df: 1.0
