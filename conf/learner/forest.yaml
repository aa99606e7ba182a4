# scikit-learn's random forest, with the defaults of ASReview's classifier and balancer.
_target_: screensim.strategies.learners.forest.Forest
n_estimators: 100
ratio: 1.0
max_features: sqrt
max_depth: null
min_samples_leaf: 1
