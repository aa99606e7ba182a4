import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from screensim import load_results

KEYS = "review group method features learner query outliers seed"
COLUMNS = {
    "runs.csv": f"{KEYS} n_records n_relevant n_screened screened_at_95 screened_at_100 wss_95 "
    "loss seconds",
    "stops.csv": f"{KEYS} rule target stopped_at recall cost on_target",
    "group_curves.csv": "group method share_screened recall yield burden utility n_reviews",
}


def test_a_sweep_writes_its_tables_and_a_column_for_each_swept_key(workspace):
    printed = workspace.simulate("batch=5,1", "seed=3", "repeats=2", "-m", "learner.C=0.5")
    for name, columns in COLUMNS.items():
        assert set(columns.split()) <= set(pd.read_csv(f"out/{name}"))
        assert name in printed
    runs = pd.read_csv("out/runs.csv")
    assert len(runs) == 3 * 2 * 2
    assert set(runs["seed"]) == {3, 4}
    assert runs[["setup", "batch", "learner.C"]].drop_duplicates().to_numpy().tolist() == [
        ["elas_u4, learner.C=0.5, batch=5", 5, 0.5],
        ["elas_u4, learner.C=0.5, batch=1", 1, 0.5],
    ]
    curves = pd.read_parquet("out/curves.parquet")
    assert {*KEYS.split(), "n_screened", "recall", "yield", "burden", "utility"} <= set(curves)
    assert set(curves["learner.C"]) == {0.5}
    orders = pd.read_parquet("out/orders.parquet")
    assert [sorted(order) for order in orders["order"]] == [[*range(n)] for n in runs["n_records"]]
    assert not Path("out/report.html").exists()


def test_without_out_each_command_gets_a_new_folder(workspace):
    for _ in range(2):
        workspace.run("simulate", "review=reviews/a.csv", "method=elas_u4", "report=false")
    assert len(list(Path("runs").glob("*/runs.csv"))) == 2


def test_a_live_rule_ends_the_replay_where_it_is_scored(workspace):
    workspace.simulate("stop=consecutive", "stop.k=5", "rules=[]")
    results = load_results("out")
    assert list(results.stops["stopped_at"]) == list(results.runs["n_screened"])
    assert (results.runs["n_screened"] < results.runs["n_records"]).all()


def test_plugins_import_from_the_working_folder_and_take_parameters(workspace):
    rule = ["rules=[custom]", "rules.custom._target_=mine.After", "rules.custom.n=20"]
    workspace.simulate("-m", *workspace.plugin, "learner.power=0,1", *rule, "review=reviews/a.csv")
    results = load_results("out")
    assert list(results.runs["method"]) == ["elas_u4+custom"] * 2
    assert results.runs["loss"].nunique() == 2
    assert list(results.stops["stopped_at"]) == [20, 20]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([0] * 60, "no relevant record"),
        ([1] * 60, "no irrelevant record"),
        ([1, 1, ""] + [0] * 57, "unscreened"),
        ([1] + [0] * 59, "no relevant record is left"),
    ],
)
def test_an_unusable_single_review_is_an_error(workspace, labels, message):
    workspace.write("bad.csv", label=labels)
    assert message in workspace.simulate("review=bad.csv", status=1)
    assert not Path("out").exists()


def test_an_unsuitable_review_among_many_is_left_out(workspace):
    workspace.write("reviews/lone.csv", label=[1] + [0] * 59)
    assert f"Left out: {Path('reviews/lone.csv')}: " in workspace.simulate()
    assert pd.read_csv("out/problems.csv")[["review", "kind"]].to_numpy().tolist() == [
        ["lone", "left out"]
    ]
    assert "every review" in workspace.simulate("start.relevant=50", out="none", status=1)


def test_failures_are_listed_and_the_rest_is_done(workspace):
    Path("reviews/empty.csv").touch()
    printed = workspace.simulate("-m", *workspace.plugin, "learner.fails_on=0,70", status=1)
    assert "RuntimeError: no good" in printed
    results = load_results("out")
    assert list(results.runs["review"]) == ["a", "b", "c", "a", "c"]
    assert list(results.problems["review"]) == ["b", "empty", "empty"]
    assert set(results.method_summary.query("group == 'all'")["n_reviews"]) == {2}


def test_a_mended_file_leaves_no_problem_behind(workspace):
    workspace.write("reviews/b.csv", label=[1, 1, ""] + [0] * 57)
    workspace.simulate(status=1)
    workspace.write("reviews/b.csv")
    workspace.simulate()
    assert not Path("out/problems.csv").exists()


def test_two_files_with_one_name_stay_apart(workspace):
    workspace.write("other/a.csv", 90)
    workspace.simulate("review=reviews/a.csv,other/a.csv")
    runs = load_results("out").runs
    assert dict(runs[["review", "n_records"]].to_numpy()) == {"a [other]": 90, "a [reviews]": 60}


def test_a_users_own_files_are_not_overwritten(workspace):
    Path("reviews.csv").write_text("mine")
    assert "would be overwritten" in workspace.simulate(out=".", status=1)
    assert Path("reviews.csv").read_text() == "mine"


def test_crossval_adds_repeats_and_matches_the_engine(workspace):
    from screensim import load_review
    from screensim.simulator.crossval.run import fold_metrics, summarise_repeats
    from screensim.simulator.features import UniBi
    from screensim.simulator.features.build import build_views
    from screensim.strategies import CostSVM

    base = ["crossval", "-m", "review=reviews", "method=m7,elas_u4", "report=false"]
    workspace.run(*base, "repeats=2", "out=grown")
    workspace.run(*base, "repeats=4", "out=grown")
    workspace.run(*base, "repeats=4", "out=whole", "workers=1")
    workspace.assert_same("grown", "whole")
    table = pd.read_csv("whole/crossval.csv").query("review == 'b' and method == 'm7'")
    review = load_review("reviews/b.csv")
    method = (build_views(UniBi(), review), CostSVM())
    expected = summarise_repeats([fold_metrics(review, [method], seed)[0] for seed in range(4)])
    assert list(table["metric"]) == list(expected["metric"])
    assert table[["mean", "std"]].to_numpy() == pytest.approx(expected[["mean", "std"]].to_numpy())
    assert Path("whole/rank_groups.csv").exists()


def test_report_merges_studies(workspace):
    workspace.simulate("review=reviews/a.csv", "repeats=2", out="one")
    workspace.simulate("review=reviews/a.csv", "repeats=2", "seed=1", out="two")
    workspace.run("report", "one", "two", "out=both")
    assert list(pd.read_csv("both/runs.csv")["seed"]) == [0, 1, 2]
    assert "seed=1" in Path("both/report.html").read_text(encoding="utf-8")
    assert "holds no study" in workspace.run("report", "reviews", status=1)


def test_calibrate_resumes(workspace, replayed):
    workspace.write("reviews/d.csv", 90, seed=3)
    keys = ["calibrate", "review=reviews", "method=elas_u4", "alpha=0.2", "workers=1", "out=made"]
    workspace.run(*keys, "repeats=2")
    workspace.run(*keys, "repeats=3", "target=0.8", "overwrite=true")
    assert len(replayed) == len(set(replayed)) == 4 * 3
    workspace.run(*keys, "repeats=3", "target=0.8", "out=whole.json")
    assert Path("whole.json").read_text() == Path("made/calibration.json").read_text()


def test_help_imports_nothing_heavy():
    code = (
        "import sys; from screensim.simulator.cli.main import main; main(['--help']);"
        "assert not {'numpy', 'hydra', 'pandas'} & set(sys.modules)"
    )
    assert b"simulate" in subprocess.check_output([sys.executable, "-c", code])


def test_a_second_process_compiles_nothing(workspace):
    workspace.simulate("review=reviews/a.csv")
    code = """if True:
        import sys
        from numba.core import event
        from screensim.simulator.cli.main import main
        with event.install_recorder("numba:compile") as compiled:
            assert main(["simulate", "review=reviews/a.csv", "method=elas_u4", "report=false"]) == 0
        assert not compiled.buffer, compiled.buffer[0][1].data
        assert not {"matplotlib", "gensim", "jinja2"} & set(sys.modules)
    """
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Compiling" not in done.stderr


def test_compiling_is_announced_once(capsys, monkeypatch):
    import threading

    import numba

    from screensim.simulator.study.run import progress

    monkeypatch.setattr(progress, "_said", threading.Event())
    with progress.on_compiling():
        numba.njit(lambda: 1)()
        numba.njit(lambda: 2)()
    assert capsys.readouterr().err.count("Compiling") == 1
