"""screensim rate: a ranking, and RelRank's stars, for a review's unscreened records."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from omegaconf import MISSING

from screensim.errors import ScreensimError
from screensim.simulator.cli.arguments import new_folder, read_settings
from screensim.simulator.cli.stop import one_review
from screensim.simulator.config.build import build
from screensim.simulator.config.compose import Composer, Settings
from screensim.simulator.config.keywords import keyword_settings
from screensim.simulator.reading.options import ReadOptions

if TYPE_CHECKING:
    from screensim.simulator.rating import Ratings
    from screensim.simulator.review import Review

_FILE = "ratings.csv"
_RELRANKS = re.compile(r"features(=relrank|\W+(corpus|vectors)\b)", re.IGNORECASE)


@dataclass
class RateConfig:
    review: Any = None
    read: ReadOptions = field(default_factory=ReadOptions)
    features: Any = MISSING
    learner: Any = MISSING
    out: str | None = None


def run(argv: list[str]) -> int:
    implied = ["method=relrank"] * _implies_relrank(argv)
    settings = read_settings("rate", RateConfig, [*implied, *argv])
    folder = _free_folder(settings.config.out)
    review, ratings = _rate(settings)
    path = (folder or new_folder("rate")) / _FILE
    _write_new(ratings, path)
    print(_summary(review, ratings, settings.names["method"]), f"Wrote {path}", sep="\n")
    return 0


def rate(review: Any, features: Any = None, **keys: Any) -> Ratings:
    """Rank a review's unscreened records, and give them RelRank's stars.

    A low place or rating is no licence to exclude a record.

    Parameters
    ----------
    review : path, DataFrame or Review
        It needs a relevant and an irrelevant record. Unscreened records have no label.
    features : str, dict or object, optional
        Replaces the method's features. RelRank's, or a `features.corpus` or `features.vectors` for
        its word vectors, imply `method="relrank"`. Otherwise the stars rest on LSA vectors.
    method : str, default="default"
        The preset that ranks the records.
    learner : str, dict or object, optional
        Replaces the method's learner.
    read : dict, optional
        How files are read: the options of `load_review`.
    out : path, optional
        A folder for ratings.csv, which is never overwritten. Without it, nothing is written.

    Returns
    -------
    Ratings
        Its `table` has the unscreened records, best first, with the input's columns and then the
        method's `score` and RelRank's `stars`. Input columns of those names become `input_score`
        and `input_stars`. SYNERGY's abstracts are left out.
    """
    given = {"review": review, "features": features} | keys
    if _implies_relrank([f"{key}={value}" for key, value in given.items() if key != "review"]):
        given["method"] = "relrank"
    settings = keyword_settings(Composer("rate", RateConfig), given)
    folder = _free_folder(settings.config.out)
    ratings = _rate(settings)[1]
    if folder:
        _write_new(ratings, folder / _FILE)
    return ratings


def _implies_relrank(overrides: list[str]) -> bool:
    """Only RelRank has a use for its features and their word vectors."""
    chosen = any(text.startswith(("method=", "learner=")) for text in overrides)
    return not chosen and any(map(_RELRANKS.match, overrides))


def _free_folder(out: str | None) -> Path | None:
    folder = Path(out).expanduser() if out else None
    if folder and folder.is_file():
        raise ScreensimError(f"out={folder} is a file. Name a folder for {_FILE} to go in.")
    if folder and (folder / _FILE).exists():
        raise _already_there(folder / _FILE)
    return folder


def _rate(settings: Settings) -> tuple[Review, Ratings]:
    from screensim.simulator.rating import rate_records
    from screensim.simulator.study.plan.setups import check_learner

    config = settings.config
    features, learner = build("features", config.features), build("learner", config.learner)
    check_learner(learner)
    review = one_review(config)
    return review, rate_records(review, features, learner)


def _write_new(ratings: Ratings, path: Path) -> None:
    from screensim.simulator.spreadsheet import write_csv

    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        path.touch(exist_ok=False)  # Another command may have got there while this one worked.
    except FileExistsError:
        raise _already_there(path) from None
    try:
        write_csv(ratings.table, path)
    except BaseException:
        path.unlink()
        raise


def _already_there(path: Path) -> ScreensimError:
    return ScreensimError(f"{path} exists and is left as it is. Choose another folder for out.")


def _summary(review: Review, ratings: Ratings, method: str) -> str:
    n_screened = len(review) - review.n_unscreened
    lines = [
        f"{review.name}: {review.n_unscreened:,} records rated, from {n_screened:,} screened "
        f"({review.n_relevant:,} relevant).",
        *review.notes,
        f"Order: by the method {method}.",
        f"Stars: by RelRank, on {ratings.features}",
        "",
        "stars  records",
        *(f"{'*' * n:<5}  {(ratings.table['stars'] == n).sum():>7,}" for n in range(5, 0, -1)),
        "",
        "Read from the top. A low place or rating is no licence to exclude a record.",
    ]
    if review.n_missing_abstracts:
        lines.insert(1, f"{review.n_missing_abstracts:,} records have no abstract.")
    if review.abstracts_restricted:
        lines.append("SYNERGY's abstracts may not be republished, so the file leaves them out.")
    if not ratings.converged:
        lines.append("Warning: a model did not converge, so the ratings are approximate.")
    return "\n".join(lines)
