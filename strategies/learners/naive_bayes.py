"""The classifier of ASReview's first release, and of most published simulation studies."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils.validation import check_non_negative

from screensim.arrays import Matrix, Signs
from screensim.strategies.learners.base import POSITIVE, Learner, refuse_negative
from screensim.strategies.solvers.classes import UNWEIGHTED, record_weights
from screensim.strategies.solvers.multinomial import MultinomialState, multinomial_state
from screensim.strategies.space import FeatureViews


class NaiveBayes(Learner):
    """Multinomial naive Bayes with balanced class weights. A score is the log odds of relevance.

    Parameters
    ----------
    alpha : added to each term's count in each class. A study leaves out terms that no record has.
    ratio : the relevant records' total weight over the others', with a mean weight of 1. With
        None there are no weights. The defaults are those of ASReview's `elas_u3`.
    """

    _parameter_constraints: ClassVar[dict] = {"alpha": [POSITIVE], "ratio": [POSITIVE, None]}

    def __init__(self, alpha: float = 3.822, ratio: float | None = 1.2) -> None:
        self.alpha = alpha
        self.ratio = ratio

    def start(self, views: FeatureViews, precise: bool = False) -> MultinomialState:
        self._validate_params()
        space = views.columns()
        refuse_negative(self, space.record_values)
        return multinomial_state(space, self.alpha, self.ratio or UNWEIGHTED)

    def _fit_signs(self, X: Matrix, signs: Signs) -> Self:
        self._validate_params()
        check_non_negative(X, type(self).__name__)
        members = np.array([signs < 0, signs > 0], np.float64)
        members *= record_weights(signs > 0, self.ratio)
        counts = members @ X + self.alpha
        self.coef_ = np.diff(np.log(counts / counts.sum(axis=1, keepdims=True)), axis=0)
        self.intercept_ = np.diff(np.log(members.sum(axis=1)))
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        tags.classifier_tags.poor_score = True  # On scikit-learn's test data, which are no counts.
        return tags
