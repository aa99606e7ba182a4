"""Hydra's flags and keys do what its users expect, or are refused by name."""

import os
import subprocess
import sys
import textwrap
from importlib.resources import files
from pathlib import Path

import pandas as pd
import pytest
from omegaconf import OmegaConf

import screensim
from screensim import load_results
from screensim.simulator.study.run import features, workers

SMALL = ("review=reviews/a.csv", "method=elas_u4", "report=false")
pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")  # Of Optuna's.
EXPERIMENTS = sorted(Path(str(files("screensim.conf"))).glob("experiment/*/*.yaml"))


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(textwrap.dedent(text))


def answer(workspace, capsys, *argv):
    with pytest.raises(SystemExit, match="0"):
        workspace.run(*argv)
    return capsys.readouterr().out


@pytest.mark.parametrize("flag", ["--config-dir", "--config-path"])
def test_a_users_own_config(workspace, capsys, flag):
    write(
        "conf/mine.yaml",
        """
        defaults: [simulate, _self_, {override method: elas_u4}]
        review: ${hydra:runtime.cwd}/reviews/a.csv
        report: false
        hydra:
          mode: MULTIRUN
          sweep: {dir: "sweeps/${hydra.job.name}_${now:%f}"}
          sweeper: {params: {batch: "2,3"}}
        """,
    )
    own = ("simulate", flag, "conf", "--config-name", "mine")
    assert "report: false" in answer(workspace, capsys, *own, "--cfg", "job")
    workspace.run(*own, "until=end,last_relevant")
    (out,) = Path("sweeps").glob("simulate_*")
    runs = load_results(out).runs
    assert runs[["review", "method"]].drop_duplicates().to_numpy().tolist() == [["a", "elas_u4"]]
    assert list(runs["batch"]) == [2, 3, 2, 3]
    workspace.run(*own, "hydra.mode=RUN", "out=once")
    assert len(load_results("once").runs) == 1


def test_aliases_stand_for_what_they_name(workspace, capsys):
    write(
        "conf/mine.yaml",
        """
        defaults: [simulate, _self_]
        hydra:
          aliases: {C: learner.C, file: review, quick: report=false}
        """,
    )
    workspace.write("R&D (1).csv")
    own = ("simulate", "--config-dir", "conf", "--config-name", "mine", "method=elas_u4")
    assert "quick -> report=false" in answer(workspace, capsys, *own, "--help")
    workspace.run(*own, "-m", "C=0.5,2", "file=R&D (1).csv", "quick", "out=short")
    workspace.simulate("-m", "learner.C=0.5,2", "review=R&D (1).csv")
    workspace.assert_same("out", "short")
    assert not Path("short/report.html").exists()


def test_a_plug_in_may_hold_other_targets(workspace):
    inner = "learner.estimator={_target_:sklearn.naive_bayes.MultinomialNB}"
    outer = "learner._target_=sklearn.multiclass.OneVsRestClassifier"
    workspace.simulate("review=reviews/a.csv", "learner=custom", outer, inner, "batch=20")
    assert len(load_results("out").runs) == 1


@pytest.mark.parametrize(
    ("argv", "folder"),
    [
        ("hydra.run.dir=here", "here"),
        ("hydra.run.dir=R&D(1)", "R&D(1)"),
        ("-m hydra.sweep.dir=here hydra.run.dir=there", "here"),
        ("hydra.sweep.dir=there hydra.run.dir=here", "here"),
        ("hydra.mode=MULTIRUN batch=1,2 hydra.sweep.dir=here", "here"),
        ("hydra.run.dir=there out=here", "here"),
        ("hydra.run.dir=seed_${seed} seed=4", "seed_4"),
    ],
)
def test_hydras_folders(workspace, argv, folder):
    workspace.run("simulate", *SMALL, *argv.split())
    assert [path.parent.name for path in Path().glob("**/runs.csv")] == [folder]
    assert not {"there", "runs", "outputs", "multirun"} & set(os.listdir())  # noqa: PTH208


def test_the_hydra_folder_repeats_the_command(workspace):
    workspace.simulate("batch=3", "learner.C=0.5")
    assert OmegaConf.load("out/.hydra/config.yaml").learner.C == 0.5
    assert OmegaConf.load("out/.hydra/hydra.yaml").hydra.runtime.choices.method == "elas_u4"
    workspace.run("simulate", *OmegaConf.load("out/.hydra/overrides.yaml"), "out=again")
    workspace.assert_same("out", "again")
    workspace.simulate("hydra.output_subdir=null", out="bare")
    assert not Path("bare/.hydra").exists()


def test_callbacks_logs_and_the_environment(workspace):
    write(
        "watch.py",
        """
        import logging, os
        from hydra.experimental.callback import Callback

        def say(*words):
            logging.getLogger("watch").info(" ".join(map(str, words)))

        class Watch(Callback):
            def on_run_start(self, config, **more): say("run", os.environ["COLOUR"])
            def on_multirun_start(self, config, **more): say("sweep", os.environ["COLOUR"])
            def on_job_start(self, config, **more): say("job", config.hydra.job.num, config.batch)
            def on_job_end(self, config, job_return, **more): say(job_return.return_value)
            def on_run_end(self, config, **more):
                say(os.listdir(config.hydra.run.dir).count("runs.csv"))
            def on_multirun_end(self, config, **more): self.on_run_end(config)
        """,
    )
    keys = ["+hydra.callbacks.watch._target_=watch.Watch", "+hydra.job.env_set.COLOUR=red"]
    keys += ["hydra.job_logging.formatters.simple.format='%(message)s'", "review=reviews/a.csv"]
    workspace.simulate(*keys, out="one")
    workspace.simulate(*keys, "-m", "batch=2,30", out="two")
    (loss,), losses = (load_results(out).runs["loss"] for out in ("one", "two"))
    logs = [Path(out, "simulate.log").read_text().splitlines() for out in ("one", "two")]
    assert logs[0] == ["run red", "job 0 1", str(loss), "1"]
    assert logs[1] == ["sweep red", "job 0 2", "job 1 30", *map(str, losses), "1"]
    assert "COLOUR" not in os.environ
    del sys.modules["watch"]


@pytest.mark.parametrize(
    ("argv", "message"),
    [
        ("simulate hydra.job.chdir=true", "hydra.job.chdir"),
        ("simulate -m hydra.sweep.subdir=x", "hydra.sweep.subdir"),
        ("simulate -m hydra.sweeper.max_batch_size=2", "max_batch_size"),
        ("simulate hydra.output_subdir=../up", "hydra.output_subdir"),
        ("simulate --experimental-rerun x.pickle", "--experimental-rerun"),
        ("simulate --resolve", "--resolve"),
        ("simulate --config-name absent", "--config-name absent"),
        ("simulate --config-name crossval", "defaults: [simulate"),
        ("simulate --config-path absent", "--config-path"),
        ("simulate -m learner.C=interval(0,1)", "needs a sweeper"),
        ("simulate objective=joy", "objective is 'joy'"),
        ("simulate +hydra.callbacks.a._target_=nowhere.A", "hydra.callbacks"),
        ("rate hydra/launcher=joblib", "hydra/launcher"),
        ("rate +hydra.callbacks.a._target_=nowhere.A", "hydra.callbacks"),
        ("calibrate -m batch=1,2", "runs once"),
    ],
)
def test_what_is_not_supported_is_refused_by_name(workspace, argv, message):
    assert message in workspace.run(*argv.split(), "review=reviews/a.csv", status=1)
    assert not [*Path().glob("*/*/*")]


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("screensim cro", "crossval"),
        ("screensim simulate rep", "repeats="),
        ("screensim simulate -m batch=1,2 method=elas_u", "method=elas_u4"),
        ("screensim crossval method=m7 learner.J", "learner.J="),
    ],
)
def test_tab_completion(workspace, capsys, monkeypatch, line, offered):
    monkeypatch.setenv("COMP_LINE", line)
    try:
        printed = workspace.run("-sc", "query=bash")
    except SystemExit:
        printed = capsys.readouterr().out
    assert offered in printed.split()
    assert "complete -o nospace" in answer(workspace, capsys, "-sc", "install=bash")


def test_a_users_own_application(workspace):
    write(
        "app/conf/config.yaml",
        """
        defaults: [simulate, _self_]
        hydra:
          searchpath: [pkg://screensim.conf]
        """,
    )
    write(
        "app/run.py",
        """
        import logging
        import hydra
        import screensim

        @hydra.main("conf", "config")
        def main(cfg):
            out = hydra.core.hydra_config.HydraConfig.get().runtime.output_dir
            screensim.simulate(**{**cfg, "out": out})
            logging.info("still mine: %s", hydra.core.hydra_config.HydraConfig.get().job.name)

        main()
        """,
    )
    keys = [*SMALL, "learner.C=0.5", "outliers=no_abstract", "start.relevant=2", "rules=[knee]"]
    command = [sys.executable, "-W", "error", "app/run.py", *keys, "hydra.run.dir=theirs"]
    subprocess.run(command, check=True)
    workspace.run("simulate", *keys, "out=ours")
    workspace.assert_same("ours", "theirs")
    assert "still mine: run" in Path("theirs/run.log").read_text()


class Planned(Exception):
    pass


@pytest.mark.parametrize("path", EXPERIMENTS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_python_and_the_command_line_plan_the_same_study(workspace, monkeypatch, path):
    def stop(self, plan, *others, **options):
        raise Planned([(s.record, s.seeds, [*s.rules]) for job in plan.jobs for s in job.setups])

    monkeypatch.setattr(workers.Workers, "run", stop)
    monkeypatch.setattr("screensim.simulator.features.word_vectors.FEWEST_WORDS", 1)
    with pytest.raises(Planned) as typed:
        workspace.run(path.parent.name, f"+experiment={path.stem}", "review=reviews")
    with pytest.raises(Planned) as called:
        getattr(screensim, path.parent.name)("reviews", experiment=path.stem)
    assert called.value.args == typed.value.args
    sizes = {"simulate/outliers": 15, "crossval/paper": 19}
    if size := sizes.get(f"{path.parent.name}/{path.stem}"):
        assert len(called.value.args[0]) == 3 * size


@pytest.fixture
def optuna():
    # Its handler would keep writing to the first test's captured output.
    pytest.importorskip("optuna").logging.disable_default_handler()


SEARCH = ("-m", "hydra/sweeper=optuna", "hydra.sweeper.n_trials=5", "hydra.sweeper.sampler.seed=1")


@pytest.mark.parametrize(("objective", "best"), [("loss", "min"), ("wss_95", "max")])
def test_optuna_tunes_a_method(workspace, optuna, monkeypatch, objective, best):
    made, build_views = [], features.informed_views
    monkeypatch.setattr(features, "informed_views", lambda *a: made.append(a) or build_views(*a))
    space = ["learner.C=tag(log,interval(0.01,100))", "batch=1,20", f"objective={objective}"]
    printed = workspace.simulate(*SEARCH, *space, "repeats=2", "rules=[]")
    runs, trials = pd.read_csv("out/runs.csv"), pd.read_csv("out/trials.csv")
    means = runs.groupby("setup", sort=False)[objective].mean()
    assert len(made) == 3
    assert list(trials) == ["trial", "setup", "learner.C", "batch", "objective", "value"]
    assert trials["setup"].str.len().max() < 40
    assert len(runs) == 5 * 3 * 2
    assert list(trials["setup"]) == list(means.index)
    assert list(trials["learner.C"]) == list(runs["learner.C"].unique())
    assert list(trials["value"]) == pytest.approx(list(means))
    found = OmegaConf.load("out/optimization_results.yaml")
    assert found.best_value == pytest.approx(means.agg(best))
    assert f"Best {objective}: {means.agg(best):.4g}" in printed


def test_a_search_space_may_be_code(workspace, optuna):
    write("space.py", "def choose(config, trial): trial.suggest_int('batch', 11, 19)")
    workspace.simulate(*SEARCH, "hydra.sweeper.custom_search_space=space.choose", "rules=[]")
    assert load_results("out").trials["batch"].between(11, 19).tolist() == [True] * 5
    del sys.modules["space"]


def test_trials_on_other_reviews_have_no_value(workspace, optuna):
    workspace.simulate(*SEARCH, "start.relevant=1,12", "rules=[]")
    trials = load_results("out").trials
    assert trials["start.relevant"].nunique() == 2
    assert list(trials["value"].notna()) == list(
        trials["start.relevant"] == trials["start.relevant"][0]
    )


def test_a_search_from_a_file_in_processes_and_with_a_database(workspace, optuna, monkeypatch):
    write(
        "conf/experiment/crossval/tune.yaml",
        """
        # @package _global_
        defaults: [{override /hydra/sweeper: optuna}, {override /method: m7}]
        hydra:
          sweeper:
            n_trials: 4
            n_jobs: 2
            storage: sqlite:///trials.db
            params: {learner.J: "interval(1.0,9.0)"}
        """,
    )
    monkeypatch.setattr(workers, "WORTH_PROCESSES", 0)
    keys = ["review=reviews", "repeats=1", "report=false", "out=out", "workers=2"]
    workspace.run("crossval", "--config-dir", "conf", "+experiment=tune", *keys)
    results = load_results("out")
    means = results.crossval.query("metric == 'auc'").groupby("setup", sort=False)["mean"].mean()
    assert list(results.trials["value"]) == pytest.approx(list(means))
    assert len(means) == 4


@pytest.mark.parametrize(
    ("argv", "message"),
    [
        ("learner.D=interval(0.1,1)", "no key 'learner.D'"),
        ("seed=range(0,9)", "seed is the same for a whole study"),
        ("batch=1,2 hydra.sweeper.direction=maximize", "must be minimize"),
        ("batch=1,2 stop=fixed_share stop.share=0.1", "loss is blank"),
    ],
)
def test_a_search_that_cannot_work_says_why(workspace, optuna, argv, message):
    assert message in workspace.simulate(*SEARCH, *argv.split(), status=1)
