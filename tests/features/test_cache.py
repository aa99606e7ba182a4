import subprocess
import sys

import numpy as np
import pytest

from screensim.simulator.features import Tfidf
from screensim.simulator.features.build import build_views
from screensim.simulator.features.cache import cached_arrays


def matrix(extractor, review):
    return build_views(extractor, review).matrices[0].toarray()


def test_keyed_by_text_and_settings(review, make_review, monkeypatch):
    calls, extract = [], Tfidf.extract
    monkeypatch.setattr(Tfidf, "extract", lambda *given: calls.append(1) or extract(*given))
    relabelled = make_review(review.titles, review.abstracts, 1 - review.labels, "other")
    assert np.array_equal(matrix(Tfidf(), review), matrix(Tfidf(), relabelled))
    assert len(calls) == 1
    matrix(Tfidf(pairs=False), review)
    matrix(Tfidf(), make_review(review.titles, [*review.abstracts[:-1], "changed"]))
    assert len(calls) == 3


def test_a_users_subclass_is_not_cached(review, cache):
    class Mine(Tfidf):
        pass

    assert matrix(Mine(), review).any()
    assert not cache.exists()


def test_no_damage_gives_a_wrong_result(cache):
    true = {"a": np.arange(2000, dtype=np.float32), "b": np.arange(3)}
    cached_arrays("test", ["other"], lambda: {"a": true["b"], "b": true["a"]})
    (other,) = cache.glob("test/*.npz")
    cached_arrays("test", ["key"], lambda: true)
    (path,) = set(cache.glob("test/*.npz")) - {other}
    whole = path.read_bytes()
    places = [*range(0, 400, 3), 4000, *range(len(whole) - 400, len(whole), 3)]
    flipped = [whole[:at] + bytes([whole[at] ^ 2]) + whole[at + 1 :] for at in places]
    shorter = whole.replace(b"(2000,)", b"(1000,)")
    for damaged in [b"", whole[:-30], other.read_bytes(), shorter, *flipped]:
        path.write_bytes(damaged)
        np.testing.assert_equal(cached_arrays("test", ["key"], lambda: true), true)
    np.testing.assert_equal(cached_arrays("test", ["key"], pytest.fail), true)


def test_a_cache_that_cannot_be_made_is_skipped(review, cache):
    cache.write_text("a file where the folder should be")
    expected = Tfidf().extract(review.titles, review.abstracts).toarray()
    assert np.array_equal(matrix(Tfidf(), review), expected)


def test_a_full_disk_leaves_nothing_behind(review, cache, monkeypatch):
    def fail(path, **arrays):
        path.write_bytes(b"half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(np, "savez", fail)
    assert matrix(Tfidf(), review).any()
    assert not list(cache.rglob("*.npz"))


RACER = """
import sys, time, numpy as np
from screensim.simulator.features.cache import cached_arrays
def compute():
    print("computed")
    time.sleep(0.5)
    return {"a": np.arange(3)}
print("ready", flush=True)
sys.stdin.read()
print(cached_arrays("test", ["key"], compute)["a"])
"""


def test_two_processes_compute_once(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": tmp_path}
    command = [sys.executable, "-c", RACER]
    with subprocess.Popen(command, **pipes) as one, subprocess.Popen(command, **pipes) as two:
        assert one.stdout.readline() == two.stdout.readline() == "ready\n"
        one.stdin.close()
        two.stdin.close()
        output = one.stdout.read() + two.stdout.read()
    assert (output.count("computed"), output.count("[0 1 2]")) == (1, 2)
