"""From what a user typed to one source for each review. Imports nothing heavy."""

import glob
import os
import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatch
from itertools import takewhile
from pathlib import Path

from screensim.errors import ScreensimError
from screensim.simulator.reading import downloads
from screensim.simulator.reading.options import ReadOptions

ENDINGS = frozenset(
    ".csv .tsv .tab .txt .xlsx .xlsm .xlsb .xls .ods .parquet .ris .nbib .ciw .enw .gz"  # noqa: SIM905
    " .asreview .zip .bib .xml".split()
)
DEMO_REVIEWS = {  # name: (records, share relevant)
    "synthetic_low_1": (1200, 0.02),
    "synthetic_low_2": (900, 0.035),
    "synthetic_low_3": (700, 0.05),
    "synthetic_mid_1": (800, 0.075),
    "synthetic_mid_2": (600, 0.095),
    "synthetic_mid_3": (500, 0.12),
    "synthetic_high_1": (600, 0.15),
    "synthetic_high_2": (450, 0.2),
    "synthetic_high_3": (350, 0.26),
}
COLLECTIONS = ("demo", "cohen", "synergy")
RAYYAN_LOG = "customizations_log.csv"
Spec = str | os.PathLike[str]


def find_reviews(spec: Spec | Iterable[Spec]) -> list[str]:
    """One source for each review in a file, folder, glob or collection, or in a list of those."""
    if not isinstance(spec, str | os.PathLike):
        return list(dict.fromkeys(source for one in spec for source in find_reviews(one)))
    text = os.path.expanduser(spec)  # noqa: PTH111 (Path would respell what the user typed)
    if not text:
        raise ScreensimError("No review was named: give a file, a folder, or demo.")
    collection, pattern = split_source(text)
    if collection:
        return [f"{collection}:{name}" for name in _members(collection, pattern or "*")]
    if os.path.exists(text):  # noqa: PTH110 (Path raises on a name that is too long)
        if not Path(text).is_dir() or _is_one_review(Path(text)):
            return [text]
        if found := _reviews_among(Path(text).iterdir()):
            return found
        raise ScreensimError(f"{text}: the folder holds no review ({' '.join(sorted(ENDINGS))}).")
    if found := _reviews_among(map(Path, glob.glob(text, recursive=True))):  # noqa: PTH207
        return found
    problem = "no review matches" if set("*?") & set(text) else "no such file or folder"
    raise ScreensimError(f"{text}: {problem}.")


def split_source(source: str) -> tuple[str, str]:
    """("cohen", NAME) for "cohen:NAME", and ("", path) for a path."""
    collection, _, name = source.partition(":")
    if source == "synergy":  # A likely name for a folder. All 26 reviews are synergy:*.
        return "", source
    # A folder called demo is often a study's output, so only ./demo means that folder.
    return (collection, name) if collection in COLLECTIONS else ("", source)


def check_one_list(sources: Sequence[str], options: ReadOptions) -> None:
    """Raise if each of several reviews would gain the records that the lists hold for the rest."""
    if len(sources) > 1 and options.labels_by_file and not options.join:
        raise ScreensimError(
            f"One list cannot label several reviews ({sources[0]}, {sources[1]}). If the files are"
            " parts of one review, set read.join=true."
        )


def passed_over(spec: Spec | Iterable[Spec]) -> list[str]:
    """The files in a folder or a glob that `find_reviews` leaves out for their endings."""
    if not isinstance(spec, str | os.PathLike):
        return [name for one in spec for name in passed_over(one)]
    text = os.path.expanduser(spec)  # noqa: PTH111
    if Path(text).is_file() or is_synergy_folder(Path(text)):
        return []
    pattern = f"{glob.escape(text)}/*" if Path(text).is_dir() else text
    paths = map(Path, sorted(glob.glob(pattern, recursive=True)))  # noqa: PTH207
    return [path.name for path in paths if path.is_file() and path.suffix.lower() not in ENDINGS]


def review_name(source: Spec | Iterable[Spec]) -> str:
    """The file's name without its endings. Joined files give their first words, or their folder."""
    if not isinstance(source, str | os.PathLike):
        first, *others = sources = list(source)
        if not others:
            return review_name(first)
        words = [re.findall(r"\d+|[^\W\d_]+|.", review_name(one)) for one in sources]
        alike = takewhile(lambda nth: len(set(nth)) == 1, zip(*words, strict=False))
        shared = "".join(nth[0] for nth in alike).rstrip(" _-.(")
        return shared or Path(first).absolute().parent.name or "joined"
    collection, name = split_source(os.fspath(source))
    if collection:
        return name
    path = Path(os.path.abspath(name))  # noqa: PTH100 (a link keeps its own name)
    while path.suffix.lower() in ENDINGS:
        path = path.with_suffix("")
    return path.name


def is_synergy_folder(path: Path) -> bool:
    return (path / "labels.csv").is_file() and (
        (path / "metadata.json").is_file() or any(path.glob("works_*.zip"))
    )


def holds_records(name: str) -> bool:
    """Whether a file of this name, in a folder or an archive, is taken for records."""
    path = Path(name.lower())
    return (
        path.suffix in ENDINGS
        and not path.name.startswith((".", "~$"))  # Hidden files, and Excel's lock files.
        and not path.name.startswith(Path(RAYYAN_LOG).stem)
        and path.name not in ("readme.txt", "license.txt", "licence.txt", "citation.txt")
    )


def files_of_records(folder: Path) -> list[Path]:
    return [path for path in folder.iterdir() if path.is_file() and holds_records(path.name)]


def _reviews_among(paths: Iterable[Path]) -> list[str]:
    return sorted(
        str(path)
        for path in paths
        if (_is_one_review(path) if path.is_dir() else holds_records(path.name))
    )


def _is_one_review(folder: Path) -> bool:
    if is_synergy_folder(folder):
        return True
    return (folder / RAYYAN_LOG).is_file() and len(files_of_records(folder)) == 1


def _members(collection: str, pattern: str) -> list[str]:
    if collection == "synergy":
        names = sorted(p.name for p in downloads.synergy_folder().iterdir() if is_synergy_folder(p))
    else:
        names = list(DEMO_REVIEWS if collection == "demo" else downloads.cohen_checksums())
    found = [
        name
        for name in names
        if any(fnmatch(name.lower(), start + pattern.lower()) for start in ("", "cohen_2006_"))
    ]
    if not found:
        raise ScreensimError(
            f"{collection}:{pattern}: no such review. There are: {', '.join(names)}."
        )
    return found
