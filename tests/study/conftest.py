import sys
import textwrap
from pathlib import Path

import pandas as pd
import pytest

from screensim import load_results, synthetic_review
from screensim.simulator.cli.main import main

PLUGINS = """
    import os
    import numpy as np
    from helper import SIGN

    class Centroid:
        def __init__(self, power=1.0, fails_on=0, dies_on=0):
            self.power, self.fails_on, self.dies_on = power, fails_on, dies_on

        def fit(self, X, y):
            self.w = np.asarray(X[y == 1].mean(0) - self.power * X[y == 0].mean(0)).ravel()

        def decision_function(self, X):
            if X.shape[0] == self.fails_on:
                raise RuntimeError("no good")
            if X.shape[0] == self.dies_on:
                os._exit(7)
            return SIGN * (X @ self.w)

    class After:
        def __init__(self, n):
            self.n = n

        def should_stop(self, screened):
            return len(screened.labels) >= self.n
"""


class Workspace:
    """A working folder with the reviews a, b and c, of 60, 70 and 80 records, and plug-ins."""

    plugin = ("learner=custom", "learner._target_=mine.Centroid")

    def __init__(self, capsys):
        self.capsys = capsys
        for seed, name in enumerate("abc"):
            self.write(f"reviews/{name}.csv", 60 + 10 * seed, seed)
        Path("mine.py").write_text(textwrap.dedent(PLUGINS))
        Path("helper.py").write_text("SIGN = 1\n")

    def write(self, path, n_records=60, seed=0, **columns):
        review = synthetic_review(n_records, 0.2, seed)
        table = {"title": review.titles, "abstract": review.abstracts, "label": review.labels}
        Path(path).parent.mkdir(exist_ok=True)
        pd.DataFrame(table | columns).to_csv(path, index=False)

    def run(self, *argv, status=0):
        """Run a command in this process, and give all that it printed."""
        got = main(list(argv))
        printed = "".join(self.capsys.readouterr())
        assert got == status, printed
        assert "Traceback" not in printed
        return printed

    def simulate(self, *argv, out="out", status=0):
        base = ["review=reviews", "method=elas_u4", "report=false", "workers=1", f"out={out}"]
        return self.run("simulate", *base, *argv, status=status)

    def assert_same(self, first, second):
        ours, theirs = load_results(first), load_results(second)
        for name in (*ours.tables, *theirs.tables, "orders"):
            one, other = (
                getattr(results, name).drop(columns="seconds", errors="ignore")
                for results in (ours, theirs)
            )
            pd.testing.assert_frame_equal(one, other, check_exact=True, obj=name)

    def forget_plugins(self):
        for name in ("mine", "helper"):
            sys.modules.pop(name, None)


@pytest.fixture
def workspace(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    workspace = Workspace(capsys)
    yield workspace
    workspace.forget_plugins()


@pytest.fixture
def replayed(monkeypatch):
    """The review and seed of each replay that this process runs."""
    from screensim.simulator.study.run import replays

    calls, replay = [], replays.replay

    def counted(review, views, protocol, seed, *others):
        calls.append((review.name, seed))
        return replay(review, views, protocol, seed, *others)

    monkeypatch.setattr(replays, "replay", counted)
    return calls
