import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest
from scipy import sparse

from screensim import ScreensimError, load_results, simulate
from screensim.simulator import machine
from screensim.simulator.study.run import progress, workers
from screensim.simulator.study.run.threads import Threads
from screensim.strategies.space import FeatureViews

STUDY = ["-m", "review=reviews/a.csv,reviews/b.csv", "batch=1,3", "repeats=4"]
LONG = ["review=reviews", "method=elas_u4", "report=false", "repeats=150", "rules=[knee]"]


def start(*argv):
    command = [sys.executable, "-m", "screensim", "simulate", *LONG, "out=out", *argv]
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, **pipes, text=True, start_new_session=True)


@pytest.mark.parametrize("launcher", ["basic", "joblib", "submitit_local"])
def test_launchers_and_workers_give_the_same_tables(workspace, monkeypatch, launcher):
    if launcher == "submitit_local":
        pytest.importorskip("submitit")
    workspace.simulate(*STUDY, out="serial")
    monkeypatch.setattr(workers, "WORTH_PROCESSES", 0)
    workspace.simulate(*STUDY, "workers=3", f"hydra/launcher={launcher}")
    workspace.assert_same("serial", "out")


def test_threads_give_the_same_tables(workspace):
    workspace.simulate(*STUDY, out="serial")
    workspace.simulate(*STUDY, "workers=4")
    workspace.assert_same("serial", "out")


def test_a_dying_process_fails_only_its_own_review(workspace):
    printed = workspace.simulate(*workspace.plugin, "learner.dies_on=70", "workers=2", status=1)
    assert "b: Its process died with status 7" in printed
    assert list(load_results("out").runs["review"]) == ["a", "c"]


@pytest.mark.parametrize("way", ["os._exit(0)", "raise SystemExit(0)"])
def test_a_plugin_that_exits_fails_only_its_own_setup(workspace, way):
    Path("mine.py").write_text(Path("mine.py").read_text().replace("os._exit(7)", way))
    keys = ["-m", "review=reviews/a.csv", *workspace.plugin, "learner.dies_on=60,0", "batch=9"]
    assert "1 of 2 jobs failed" in workspace.simulate(*keys, status=1)
    results = load_results("out")
    assert list(results.runs["learner.dies_on"]) == [0]
    assert list(results.problems["setup"]) == ["elas_u4+custom, learner.dies_on=60"]


def test_a_plugin_that_exits_is_an_error_in_python(workspace):
    with pytest.raises(ScreensimError, match="SystemExit"):
        simulate("reviews/a.csv", method="elas_u4", stop=lambda seen: sys.exit(0))


def test_a_plugin_that_does_not_load_in_a_process_fails_its_jobs(workspace, monkeypatch):
    class Homesick:
        def __reduce__(self):
            return int, ("not here",)

        def should_stop(self, seen):
            return False

    monkeypatch.setattr(workers, "WORTH_PROCESSES", 0)
    with pytest.raises(ScreensimError, match=r"a failed: ValueError: .*not here"):
        simulate("reviews", method="elas_u4", rules=[Homesick()], workers=2)


def test_processes_hand_back_a_study_that_is_not_stored(workspace, monkeypatch):
    keys = {"method": "elas_u4", "rules": [lambda seen: len(seen.labels) > 9], "repeats": 2}
    serial = simulate("reviews", workers=1, **keys)
    monkeypatch.setattr(workers, "WORTH_PROCESSES", 0)
    assert simulate("reviews", workers=2, **keys).stops.equals(serial.stops)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("name", ["SIGKILL", "SIGINT"])
def test_a_killed_study_resumes(workspace, replayed, name):
    workspace.simulate(*LONG, out="whole")
    process = start("workers=1")
    while process.poll() is None and not any(Path("out/store").glob("*/stops-*")):
        time.sleep(0.005)
    os.killpg(process.pid, getattr(signal, name))
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode == {"SIGKILL": -9, "SIGINT": 130}[name]
    n_kept = len(load_results("out").runs)
    replayed.clear()
    workspace.simulate(*LONG)
    assert len(replayed) == 450 - n_kept < 450
    workspace.assert_same("out", "whole")


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("name", ["SIGKILL", "SIGINT"])
def test_processes_end_with_their_parent(workspace, name):
    process = start(*workspace.plugin, "repeats=100000", "workers=2")
    while process.poll() is None and not any(Path("out/store").glob("*/stops-*")):
        time.sleep(0.005)
    process.send_signal(getattr(signal, name))
    # The pipe closes only when every process that shares it has ended.
    assert "Traceback" not in process.communicate(timeout=60)[1]


def test_the_bar_moves_within_a_replay(workspace, monkeypatch):
    shown, caught_up = [], threading.Event()

    def show(bar, job, done):
        shown.append(done)
        if done >= 0.5:
            caught_up.set()

    def wait_half_way(seen):
        return len(seen.labels) >= 30 and caught_up.wait(60)

    monkeypatch.setattr(progress.Bar, "show", show)
    simulate("reviews/a.csv", method="elas_u4", stop=wait_half_way)
    assert 0.5 in shown
    assert shown[-1] == 1


def test_two_writers_share_a_folder(workspace):
    run = partial(simulate, "reviews", method="elas_u4", report=False, workers=1)
    run(repeats=60, out="whole")
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda seed: run(seed=seed, repeats=40, out="out"), [0, 20]))
    workspace.assert_same("out", "whole")
    assert len(Path("out/runs.csv").read_text().splitlines()) == 1 + 3 * 60


@pytest.mark.parametrize(("n_records", "n_threads"), [(1000, 32), (45_000, 11), (500_000, 3)])
def test_the_threads_of_a_large_review_fit_in_memory(monkeypatch, n_records, n_threads):
    monkeypatch.setattr(machine, "_memory", lambda: 8e9)
    monkeypatch.setattr(machine, "n_cores", lambda: 32)
    views, running = FeatureViews(sparse.csr_array((n_records, 1))), set()

    def unit():
        running.add(threading.get_ident())
        time.sleep(0.02)

    Threads(32).share_out([unit] * 32, [views])
    cache = 0 if n_records <= 15_000 else views.space().rows.nbytes
    assert views.shared_bytes + len(running) * cache < 8e9
    assert len(running) == n_threads or (n_threads == 32 and len(running) > 11)
    assert machine.most_processes(32, text_bytes=1000 * n_records) == (1 if n_threads == 3 else 3)
