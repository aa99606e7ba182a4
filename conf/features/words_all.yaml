# TF-IDF of single words, stop words included, as ASReview's tfidf is at its defaults.
_target_: screensim.simulator.features.words.Words
drop_stop_words: false
