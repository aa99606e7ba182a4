"""No stored result is taken for a new one, and none is made again without need."""

import importlib
import json
import sys
from pathlib import Path

import numpy as np
import pytest

from screensim import ScreensimError, crossval, load_results, simulate
from screensim.simulator.study.plan import setups
from screensim.simulator.study.plan.fingerprint import fingerprint
from screensim.simulator.study.run import workers
from screensim.strategies import AnyOf

PARTS = """
import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
import knob

class Features:
    def extract(self, titles, abstracts):
        return TfidfVectorizer().fit_transform(abstracts if knob.value() > 0 else titles)

class Learner:
    def fit(self, X, y):
        self.w = np.asarray(X[y == 1].mean(0) - X[y == 0].mean(0)).ravel()

    def decision_function(self, X):
        return knob.value() * (X @ self.w)

class Query:
    def priorities(self, scores, rng):
        return knob.value() * scores

class Outliers:
    action = "last"

    def flag(self, X, has_abstract):
        return np.arange(X.shape[0]) % 2 == (knob.value() > 0)

class Stop:
    def should_stop(self, screened):
        return len(screened.labels) >= 20 + 5 * knob.value()

Rules = Stop
"""
KNOB = "VALUE = {}\n\ndef value():\n    return VALUE\n"


def study(review="reviews", call=simulate, **keys):
    usual = {"method": "elas_u4", "out": "out", "report": False, "workers": 1}
    return call(review, **usual | ({"batch": 10, "rules": []} if call is simulate else {}) | keys)


@pytest.fixture
def parts(workspace):
    """Plug-ins whose behaviour is set in an installed package, where no hash of theirs looks."""
    Path("site-packages").mkdir()
    Path("site-packages/knob.py").write_text(KNOB.format(1))
    Path("parts.py").write_text(PARTS)
    sys.path[:0] = [str(Path.cwd()), str(Path("site-packages").absolute())]
    importlib.invalidate_caches()
    yield importlib.import_module("parts")
    del sys.modules["parts"], sys.modules["knob"]


@pytest.mark.parametrize("group", ["features", "learner", "query", "outliers", "stop", "rules"])
def test_a_plugin_that_behaves_otherwise_is_another_setup(parts, group):
    keys = {group: getattr(parts, group.capitalize())()}
    table, label, column = (
        ("stops", "rule", "cost") if group == "rules" else ("runs", "setup", "atd")
    )
    column = "n_screened" if group == "stop" else column
    fresh = {}
    for value in (1, 1, -1, 1, -1):
        parts.knob.VALUE = value
        fresh[value] = list(getattr(study(**keys, out=None), table)[column])
        stored = getattr(study(**keys), table).groupby(label, sort=False)[column].agg(list)
        assert list(stored) == list(fresh.values())
    assert fresh[1] != fresh[-1]


def test_crossval_checks_its_plugins_too(parts):
    for value in (1, 1, -1):
        parts.knob.VALUE = value
        table = study(call=crossval, learner=parts.Learner(), repeats=1).crossval
    assert table.query("metric == 'auc'").groupby("review")["mean"].sum().round(9).eq(1).all()


def test_a_change_shows_when_only_new_reviews_are_named(parts):
    study("reviews/a.csv", learner=parts.Learner())
    assert study("reviews/b.csv", learner=parts.Learner()).runs["setup"].nunique() == 1
    parts.knob.VALUE = -1
    assert study("reviews/c.csv", learner=parts.Learner()).runs["setup"].nunique() == 2


def test_merged_studies_keep_such_setups_apart(parts):
    for value in (1, -1):
        parts.knob.VALUE = value
        study(learner=parts.Learner(), out=f"out{value}")
    both = load_results("out1", "out-1", "out1", "out-1")
    assert list(both.runs.groupby("setup").size()) == [3, 3]
    assert both.problems.empty


def define(body, **names):
    """A query as a notebook's cell defines it."""
    cell = {"__name__": "__main__", **names}
    exec(f"class Mine:\n    def priorities(self, scores, rng):\n        return {body}", cell)
    return cell["Mine"]()


def test_an_edit_that_only_a_large_review_shows(workspace):
    study(query=define("scores"))
    assert (
        study(query=define("scores if len(scores) < 75 else -scores")).runs["setup"].nunique() == 2
    )


def test_an_edit_that_changes_nothing_goes_on_with_the_setup(workspace, replayed):
    study(query=define("scores"), repeats=3)
    for checked in (["a", "b", "c"], ["a"]):
        replayed.clear()
        assert len(study(query=define("scores + 0"), repeats=3).runs) == 9
        assert replayed == [(name, 0) for name in checked]


def test_a_module_edited_while_it_is_imported(parts, monkeypatch):
    """Other processes must run the code in memory, and not what is on disk by now."""
    monkeypatch.setattr(workers, "WORTH_PROCESSES", 0)
    expected = list(study(query=parts.Query(), out=None).runs["loss"])
    Path("parts.py").write_text(PARTS.replace("knob.value() * scores", "-scores"))
    assert list(study(query=parts.Query(), workers=2).runs["loss"]) == expected
    runs = study(query=importlib.reload(parts).Query()).runs
    assert list(runs["loss"][:3]) == expected != list(runs["loss"][3:])


def test_the_command_line_checks_a_helper_too(workspace):
    for sign in (1, -1):
        Path("helper.py").write_text(f"SIGN = {sign}\n")
        workspace.simulate(*workspace.plugin, "review=reviews/a.csv", "batch=10")
    assert load_results("out").runs["loss"].nunique() == 2


def test_fingerprints_of_code_typed_into_a_notebook():
    assert fingerprint(define("K * scores", K=5)) == fingerprint(define("K * scores", K=5))
    others = (define("K * scores", K=5), define("K * scores", K=6), define("K + scores", K=5))
    assert len(set(map(fingerprint, others))) == 3


def save_matrix(path, n_records, seed):
    Path(path).parent.mkdir(exist_ok=True)
    np.save(path, np.random.default_rng(seed).random((n_records, 4)))


@pytest.mark.parametrize(("path", "file"), [("~/e.npy", "e.npy"), ("~/all", "all/a.npy")])
def test_a_replaced_matrix_is_another_setup(workspace, monkeypatch, path, file):
    monkeypatch.setenv("HOME", str(Path.cwd()))
    for seed in (0, 0, 1):
        save_matrix(file, 60, seed)
        workspace.simulate("review=reviews/a.csv", "features=matrix", f"features.path={path}")
    runs = load_results("out").runs
    assert len(runs) == runs["loss"].nunique() == runs["setup"].nunique() == 2


def test_a_file_that_a_plugin_opens_for_one_review(workspace):
    class Loaded:
        def extract(self, titles, abstracts):
            return np.load(f"all/{len(titles)}.npy")

    for n_records in (60, 70, 80):
        save_matrix(f"all/{n_records}.npy", n_records, 0)
    study(features=Loaded())
    save_matrix("all/80.npy", 80, 1)
    assert study(features=Loaded()).runs.query("review == 'c'")["loss"].nunique() == 2


def test_adding_a_review_and_its_matrix_runs_only_that(workspace, replayed):
    for name, n_records in (("a", 60), ("b", 70)):
        save_matrix(f"all/{name}.npy", n_records, 0)
        workspace.write(f"some/{name}.csv", n_records, seed=n_records)
        workspace.simulate("review=some", "features=matrix", "features.path=all")
    assert replayed == [("a", 0), ("b", 0)]
    assert len(load_results("out").configs) == 1


def test_a_replaced_calibration_in_a_folder(workspace):
    made = json.loads(Path(__file__).with_name("calibration_1.json").read_text())
    Path("made").mkdir()
    for threshold in (1.1, 1.1, 1.6):
        Path("made/mine.json").write_text(json.dumps(made | {"threshold": threshold}))
        workspace.simulate("review=reviews/a.csv", "stop=calibrated", "stop.calibration=made")
    runs = load_results("out").runs
    assert len(runs) == runs["n_screened"].nunique() == 2


@pytest.mark.parametrize("name", ["First", "first", "FIRST"])
def test_a_changed_start_column_is_refused(workspace, name):
    workspace.write("one.csv", First=[1] * 9 + [0] * 51)
    workspace.simulate("review=one.csv", f"start.column={name}")
    workspace.write("one.csv", First=[0] * 51 + [1] * 9)
    assert "has changed" in workspace.simulate("review=one.csv", f"start.column={name}", status=1)


def test_another_stemmer_is_noticed(workspace, replayed, monkeypatch):
    from screensim.simulator.features import base, stems

    monkeypatch.setattr(base, "_code_digest", base._code_digest.__wrapped__)
    study(method="default", repeats=2)
    for release, stemmer, n_setups in (("8", stems.Stemmer, 1), ("9", Truncating, 2)):
        monkeypatch.setitem(setups.versions(), "pystemmer", release)
        monkeypatch.setattr(base, "version", setups.versions().get)
        monkeypatch.setattr(stems, "Stemmer", stemmer)
        assert len(study(method="default", repeats=2).configs) == n_setups


class Truncating:
    def __init__(self, *options):
        self.stemWord = lambda word: word[:3]


def test_one_setup_however_it_is_written(workspace, replayed):
    from screensim.strategies import BalancedSVM, Consecutive

    workspace.simulate("learner.C=1", "batch_growth=0", "rules=[consecutive]")
    workspace.simulate("learner.C=1.0", "rules=[consecutive]")
    workspace.simulate(
        "method=default", "features=tfidf", "learner=balanced", "learner.C=1e0", "rules=[]"
    )
    results = study(learner=BalancedSVM(C=np.float32(1)), batch=1, rules=[Consecutive()])
    assert len(replayed) == len(results.runs) == len(results.stops) == 3
    assert list(results.configs) == ["elas_u4, learner.C=1"]


def test_a_plugin_within_a_combination_counts_as_one(parts):
    for value in (1, -1):
        parts.knob.VALUE = value
        stops = study("reviews/a.csv", rules=[AnyOf([parts.Stop()])]).stops
    assert sorted(stops["stopped_at"]) == [15, 25]


def test_an_object_takes_no_further_parameters(parts):
    with pytest.raises(ScreensimError, match=r"learner\.C cannot change"):
        study(learner=parts.Learner(), **{"learner.C": 2})


def test_a_finished_study_of_a_plugin_resumes_on_several_reviews(workspace):
    for _ in range(2):
        workspace.simulate(*workspace.plugin, "batch=10")
    assert len(load_results("out").runs) == 3
