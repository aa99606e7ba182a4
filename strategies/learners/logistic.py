"""Logistic regression, alone and as in Cormack and Grossman's AutoTAR."""

from typing import Any, ClassVar

from sklearn.utils import check_random_state

from screensim.arrays import Floats32, Signs
from screensim.strategies.learners.base import COUNT, POSITIVE, Learner
from screensim.strategies.solvers.classes import UNWEIGHTED, signed_costs
from screensim.strategies.solvers.logistic import LogisticState, logistic_state
from screensim.strategies.solvers.presuming import PresumingState, presume, presuming_state
from screensim.strategies.solvers.primal import Primal
from screensim.strategies.solvers.scaling import Guarded, huddle, is_stiff
from screensim.strategies.space import FeatureViews

_PATIENCE = 300  # Rounds, after which Newton's method is likely to be the quicker.


class Logistic(Learner):
    """Logistic regression with an L2 penalty, a free intercept and balanced class weights.

    Parameters
    ----------
    C : the weight of the loss, which is 1 / alpha in scikit-learn.
    ratio : the relevant records' total weight over the others', with a mean weight of 1. With
        None there are no weights.
    tol : the largest update left to any record's coefficient, as a share of the mean coefficient.
        By default it is 1e-4 in a single fit, and from 1e-3 to 0.03 in a study, by its size.
    max_steps : the most rounds of updates in one fit.
    """

    _one_fit_repays_gram = False
    _parameter_constraints: ClassVar[dict] = {
        "C": [POSITIVE],
        "ratio": [POSITIVE, None],
        "tol": [POSITIVE, None],
        "max_steps": [COUNT],
    }

    def __init__(
        self,
        C: float = 1.0,
        ratio: float | None = 1.0,
        tol: float | None = None,
        max_steps: int = 10_000,
    ) -> None:
        self.C = C
        self.ratio = ratio
        self.tol = tol
        self.max_steps = max_steps

    def start(self, views: FeatureViews, precise: bool = False) -> Any:
        model = self._dual_state(views, precise)
        huddled, diagonal = huddle(views) < 1, model.space.diagonal
        if not (huddled or is_stiff(self.C, diagonal)):
            return self._with_presumptions(model)
        rounds = min(model.max_rounds, _PATIENCE)
        quick = self._with_presumptions(model._replace(max_rounds=rounds))
        primal = Primal(views.matrices[0], fit_intercept=True)

        def refit(signs: Signs, scores: Floats32) -> bool:
            if isinstance(quick, PresumingState):
                presume(quick, signs)
                signs = quick.signs
            limits = signed_costs(signs, self.C, self.ratio)
            return primal.solve_logistic(limits, model.tol, model.max_rounds, scores)

        return Guarded(None if huddled else quick, diagonal, primal, refit)

    def _with_presumptions(self, model: LogisticState) -> Any:
        return model

    def _dual_state(self, views: FeatureViews, precise: bool) -> LogisticState:
        self._validate_params()
        tol = self.tol or (1e-4 if precise else _study_tolerance(views.n_records))
        return logistic_state(views.space(), self.C, self.ratio or UNWEIGHTED, tol, self.max_steps)


class AutoTar(Logistic):
    """`Logistic`, with unscreened records taken as irrelevant for one fit and then drawn anew.

    Parameters
    ----------
    n_presumed : how many are drawn. `fit` has no unscreened records, so it draws none.
    random_state : seeds the draws. In a study, None stands for the replay's seed.
    """

    _parameter_constraints: ClassVar[dict] = Logistic._parameter_constraints | {
        "n_presumed": [COUNT],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        n_presumed: int = 100,
        C: float = 1.0,
        ratio: float | None = 1.0,
        tol: float | None = None,
        max_steps: int = 10_000,
        random_state: int | None = None,
    ) -> None:
        super().__init__(C, ratio, tol, max_steps)
        self.n_presumed = n_presumed
        self.random_state = random_state

    def _with_presumptions(self, model: LogisticState) -> PresumingState:
        return presuming_state(model, self.n_presumed, check_random_state(self.random_state))


def _study_tolerance(n_records: int) -> float:
    """In a larger review a tolerance costs more updates, and one swap moves a metric less."""
    return min(1e-3 * max(n_records / 1500, 1) ** 2, 0.03)
