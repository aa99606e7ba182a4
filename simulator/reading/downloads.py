"""Public reviews, fetched once into the cache: Cohen's 15 and the classic SYNERGY set."""

import hashlib
import importlib.util
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from screensim.errors import ScreensimError
from screensim.simulator.files import atomic_path, cache_folder

COHEN_URL = (
    "https://raw.githubusercontent.com/asreview/synergy-dataset/"
    "6c58f383115c32f68e576dcebd362259ac81a2a4/datasets/Cohen_2006/output/online"
)
SYNERGY_SCRIPT = """
import sys
from synergy_dataset import download_raw_dataset
download_raw_dataset(url=sys.argv[1] or None, path="release", version="1.0")
"""


def cohen_checksums() -> dict[str, str]:
    """Git's hash of each file, the one checksum that is published for all 15."""
    return json.loads(Path(__file__).with_name("cohen.json").read_text())


def cohen_file(name: str) -> Path:
    path = cache_folder("cohen") / f"{name}.csv"
    checksum = cohen_checksums()[name]
    if path.is_file() and _git_hash(path) == checksum:
        return path
    import pooch

    folder = os.environ.get("SCREENSIM_COHEN_URL", COHEN_URL).rstrip("/")
    url = f"{folder}/{name.removeprefix('Cohen_2006_')}.csv"
    try:
        with atomic_path(path) as scratch:
            pooch.HTTPDownloader(timeout=30, chunk_size=2**16)(url, str(scratch), None)
            if _git_hash(scratch) != checksum:
                raise OSError("its checksum is wrong")
    except OSError as error:  # The errors of requests are OSErrors too.
        raise ScreensimError(f"{name}: could not download {url}: {_root_cause(error)}") from None
    return path


def synergy_folder() -> Path:
    """The folder that holds a folder for each of the 26 reviews."""
    folder = cache_folder("synergy") / "1.0"
    if folder.is_dir():
        return folder
    if importlib.util.find_spec("synergy_dataset") is None:
        raise ScreensimError("SYNERGY's reviews need an extra: pip install '.[synergy]'")
    from filelock import FileLock

    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_name("lock")):
        if not folder.is_dir():
            _download_synergy(folder)
    return folder


def _download_synergy(folder: Path) -> None:
    # On import the package patches `requests` and writes to the working folder: isolate it.
    print(f"Downloading SYNERGY, once, to {folder}", file=sys.stderr)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        child = subprocess.run(
            [sys.executable, "-c", SYNERGY_SCRIPT, os.environ.get("SCREENSIM_SYNERGY_URL", "")],
            cwd=scratch,
            env=os.environ | {"SYNERGY_SET": "synergy"},
            capture_output=True,
            text=True,
            errors="replace",
        )
        labels = next(Path(scratch).glob("release/*/*/labels.csv"), None)
        if child.returncode or labels is None:
            cause = child.stderr.strip().rpartition("\n")[2] if child.returncode else "no reviews"
            raise ScreensimError(f"Could not download SYNERGY: {cause}")
        labels.parents[1].rename(folder)


def _git_hash(path: Path) -> str:
    content = path.read_bytes()
    return hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest()


def _root_cause(error: BaseException) -> BaseException:
    return _root_cause(error.__context__) if error.__context__ else error
