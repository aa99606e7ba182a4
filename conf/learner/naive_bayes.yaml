# Multinomial naive Bayes, as in ASReview's elas_u3. Its features may not be negative.
_target_: screensim.strategies.learners.naive_bayes.NaiveBayes
alpha: 3.822
ratio: 1.2
