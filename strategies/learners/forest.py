"""scikit-learn's random forest, without the checks and copies that it makes for every tree."""

from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn import config_context
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from screensim.arrays import Floats, Matrix
from screensim.strategies.learners.adapter import Refitted
from screensim.strategies.learners.base import COUNT, POSITIVE, BinaryClassifier
from screensim.strategies.solvers.classes import record_weights
from screensim.strategies.space import FeatureViews

_TREE_PARAMETERS = ("max_features", "max_depth", "min_samples_leaf")


class Forest(BinaryClassifier):
    """A random forest with balanced class weights. A score is the trees' mean vote, less a half.

    From one seed it grows the very trees of scikit-learn's `RandomForestClassifier`.

    Parameters
    ----------
    n_estimators, max_features, max_depth, min_samples_leaf : as in scikit-learn.
    ratio : how many relevant records a tree's sample holds for each irrelevant one, on average.
        With None, every record is as likely to be drawn.
    random_state : in a study, None stands for the replay's seed.
    """

    _parameter_constraints: ClassVar[dict] = {
        "n_estimators": [COUNT],
        "ratio": [POSITIVE, None],
        "random_state": ["random_state"],
        **{name: DecisionTreeClassifier._parameter_constraints[name] for name in _TREE_PARAMETERS},
    }

    def __init__(
        self,
        n_estimators: int = 100,
        ratio: float | None = 1.0,
        max_features: str | float | None = "sqrt",
        max_depth: int | None = None,
        min_samples_leaf: float = 1,
        random_state: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.ratio = ratio
        self.max_features = max_features
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.random_state = random_state

    def start(self, views: FeatureViews, precise: bool = False) -> Any:
        self._validate_params()
        return Refitted(self).start(views)

    def fit(self, X: Matrix, y: Any) -> Self:
        self._validate_params()
        X, signs = self._check_training_data(X, y)
        X, n_records = _for_trees(X, "csc"), len(signs)
        weights = record_weights(signs > 0, self.ratio)
        chances = None if self.ratio is None else weights / weights.sum()
        draws = np.random.RandomState()  # Seeding one again costs far less than making one.
        settings = {name: getattr(self, name) for name in _TREE_PARAMETERS}
        grower = DecisionTreeClassifier(**settings, random_state=draws)
        seeds = check_random_state(self.random_state).randint(2**31 - 1, size=self.n_estimators)
        self.trees_ = []
        with config_context(assume_finite=True, skip_parameter_validation=True):
            for seed in seeds:
                draws.seed(seed)
                counts = np.bincount(draws.choice(n_records, n_records, p=chances), None, n_records)
                draws.seed(seed)
                self.trees_.append(grower.fit(X, signs, counts, check_input=False).tree_)
        return self

    def decision_function(self, X: Matrix) -> Floats:
        check_is_fitted(self)
        X = _for_trees(validate_data(self, X, accept_sparse="csr", reset=False), "csr")
        votes = np.sum([tree.predict(X)[:, 1] for tree in self.trees_], axis=0)
        return votes / len(self.trees_) - 0.5


def _for_trees(X: Matrix, layout: str) -> Matrix:
    """The matrix as scikit-learn's trees take it unchecked."""
    X = X.astype(np.float32)
    if not sparse.issparse(X):
        return X
    X = X.asformat(layout)
    X.sum_duplicates()
    X.indices, X.indptr = X.indices.astype(np.int32), X.indptr.astype(np.int32)
    return X
