from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import nbinom

from screensim.simulator.replay.rules import start_rule
from screensim.simulator.stopping.score import score_rules, stored_progress
from screensim.strategies.progress import empty_progress
from screensim.strategies.stopping.context import Provenance
from screensim.strategies.stopping.shipped import shipped


class Order:
    """Labels in screening order, with the two ways to run a rule on them."""

    def __init__(self, labels, n_start=0, seed=0, **provenance):
        self.labels, self.n_start, self.seed = np.asarray(labels, np.int8), n_start, seed
        self.provenance = Provenance(**provenance)
        self.rows = np.random.default_rng(7).permutation(len(labels)).astype(np.int32)
        self.by_row = self.labels[np.argsort(self.rows)]
        self.scores = np.linspace(1, -1, len(labels), dtype=np.float32)

    def progress(self, n=None):
        rows, labels, scores = self.rows[:n], self.labels[:n], self.scores[:n]
        return stored_progress(rows, labels, scores, len(self.labels), self.n_start)

    def score(self, rules, n=None, **options):
        n = len(self.labels) if n is None else n
        progress = self.progress(n)
        return score_rules(rules, progress, n, self.by_row, self.seed, self.provenance, **options)

    def stop(self, rule):
        row = self.score([rule])[0]
        return row["stopped_at"] if row["fired"] else None

    def live_stop(self, rule):
        state = start_rule(rule, self.by_row, self.n_start, self.seed, self.provenance)
        seen = empty_progress(len(self.labels), self.n_start)
        for n in range(len(self.labels) + 1):
            if n:
                seen.order[n - 1], seen.labels[n - 1] = self.rows[n - 1], self.labels[n - 1]
                seen.pick_scores[n - 1] = self.scores[n - 1]
                seen.n_found[n] = seen.n_found[n - 1] + self.labels[n - 1]
                if self.labels[n - 1]:
                    seen.found_at[seen.n_found[n]] = n
            if n >= max(self.n_start, 1) and state.should_stop(seen, n):
                return n
        return None


@pytest.fixture(scope="session")
def order_of():
    return Order


@pytest.fixture(scope="session")
def known_order():
    """49 relevant records that thin out, the last at 700, then irrelevant ones up to `size`."""

    def build(size=1000, **options):
        labels = np.zeros(size, np.int8)
        places = [*range(1, 21), *range(22, 61, 2), 70, 80, 95, 110, 140, 180, 240, 330, 700]
        labels[np.array(places) - 1] = 1
        return Order(labels, **options)

    return build


@pytest.fixture(scope="session")
def documented():
    """The forecast's distribution and the screening's lead, by the formulas in the docs."""

    def compute(labels, n_records, n_start):
        b, finds = shipped().coefficients, np.flatnonzero(labels) + 1
        origin = max(n_start, finds[0])
        m, t = len(labels) - origin, finds[finds > origin] - origin
        k, d, share = np.sum((t / m) ** 2), len(t), m / (n_records - origin)
        terms = [1, *np.log([k + 0.1, d + 1, len(finds), -np.log(share)]), k / (d + 10)]
        mean, shape = np.exp(np.dot(b[:6], terms)), np.exp(np.dot(b[6:], terms[:2]))
        lead = share / (share * np.sqrt((k + 0.1) / (d + 1))) ** 0.7
        return SimpleNamespace(left=nbinom(shape, shape / (shape + mean)), lead=lead)

    return compute
