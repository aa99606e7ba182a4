import numpy as np
import pytest

from screensim.simulator.features.build import build_views
from screensim.simulator.features.terms import Tfidf
from screensim.simulator.reading.synthetic import synthetic_review
from screensim.simulator.replay.protocol import Protocol
from screensim.simulator.replay.run import replay
from screensim.simulator.replay.start import check_review
from screensim.strategies import BalancedSVM


@pytest.fixture(scope="session")
def review():
    return synthetic_review(300, prevalence=0.1, seed=3)


@pytest.fixture(scope="session")
def views(review):
    return build_views(Tfidf(), review)


@pytest.fixture(scope="session")
def run(review, views):
    def run(seed=0, review=review, views=views, learner=None, **settings):
        protocol = Protocol(BalancedSVM() if learner is None else learner, **settings)
        check_review(review, protocol)
        return replay(review, views, protocol, seed)

    return run


class Spy:
    """A learner that runs another and keeps what it was told and what it answered."""

    def __init__(self, learner):
        self.learner, self.fits = learner, []

    def start(self, views):
        self.state = self.learner.start(views)
        return self

    def refit(self, signs, scores):
        converged = self.state.refit(signs, scores)
        self.fits.append((signs.copy(), scores.copy()))
        return converged

    def scores_after(self, n):
        return next(scores for signs, scores in self.fits if np.count_nonzero(signs) == n)


@pytest.fixture
def spy():
    return Spy(BalancedSVM())
