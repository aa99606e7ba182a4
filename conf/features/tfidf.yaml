# TF-IDF of words and word pairs, as in ASReview's elas_u4.
_target_: screensim.simulator.features.terms.Tfidf
pairs: true
sublinear: true
min_df: 1
max_df: 0.95
