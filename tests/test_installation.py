import os
import subprocess
import sys
from pathlib import Path

import numba
import pytest

from screensim.simulator import machine
from screensim.strategies import jit_cache, pool

KERNEL = """
import tempfile

def refuse(*arguments, **options):
    raise PermissionError("read-only")

tempfile.TemporaryFile = refuse  # Permissions would not bind the superuser.
import numpy as np
from screensim.strategies.pool import shuffled_pool, take_best

picks = np.zeros(1, np.int32)
take_best(shuffled_pool(3, np.random.default_rng(0)), np.float32([1, 5, 2]), picks)
print(picks, take_best.stats.cache_path)
"""


def test_kernels_run_where_nothing_can_be_written():
    printed = subprocess.check_output([sys.executable, "-c", KERNEL], text=True)
    assert printed.split() == ["[1]", "None"]


def test_only_word_vectors_need_gensim(tmp_path):
    def command(*keys):
        hidden = "import sys, runpy; sys.modules['gensim'] = None; "
        hidden += "runpy.run_module('screensim', run_name='__main__')"
        return subprocess.run(
            [sys.executable, "-c", hidden, *keys], cwd=tmp_path, capture_output=True, text=True
        )

    study = ("simulate", "review=demo:synthetic_high_3", "report=false")
    assert command(*study, "out=plain").returncode == 0
    assert (tmp_path / "plain" / "runs.csv").exists()
    refused = command(*study, "method=m21")
    assert refused.returncode and "build_gensim.py" in refused.stderr
    assert "Traceback" not in refused.stderr
    rows = (f"Record {k},{int(k < 20 and k % 2) if k < 120 else ''}\n" for k in range(200))
    (tmp_path / "begun.csv").write_text("title,label\n" + "".join(rows))
    assert command("stop", "review=begun.csv", "order=rows", "method=m21").returncode == 0


def test_the_compile_caches_paths_are_short():
    folder = jit_cache.cache_folder()
    name = pool.take_best._cache._impl.filename_base
    assert Path(pool.take_best.stats.cache_path) == folder
    assert len(f"screensim/strategies/__pycache__/{name}.1.nbc") < 80


def test_a_read_only_installation_caches_elsewhere(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setattr(jit_cache, "_HOME", tmp_path / "file")
    monkeypatch.setattr(jit_cache, "user_cache_path", lambda name: tmp_path / "home")
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    assert jit_cache.cache_folder.__wrapped__().parent == tmp_path / "home"


@pytest.mark.skipif(not hasattr(os, "sysconf"), reason="needs a second opinion")
def test_memory_is_capped_without_posix_calls(monkeypatch):
    total = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    monkeypatch.delattr(os, "sysconf")
    assert 0 < machine._memory.__wrapped__() <= total
    assert machine.most_processes(10**6) <= max(total / machine.BYTES_A_PROCESS, 1)
