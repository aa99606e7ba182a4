# TF-IDF of single words, as in ASReview's elas_u3.
_target_: screensim.simulator.features.words.Words
drop_stop_words: true
