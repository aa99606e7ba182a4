"""screensim rate: RelRank's stars for a review's unscreened records."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from omegaconf import MISSING

from screensim.errors import ScreensimError
from screensim.simulator.cli.arguments import new_folder, read_settings
from screensim.simulator.config.build import build
from screensim.simulator.reading.options import ReadOptions

if TYPE_CHECKING:
    from screensim.simulator.rating import Ratings
    from screensim.simulator.review import Review

_FILE = "ratings.csv"


@dataclass
class RateConfig:
    review: Any = MISSING
    read: ReadOptions = field(default_factory=ReadOptions)
    features: Any = MISSING
    out: str | None = None


def run(argv: list[str]) -> int:
    config = read_settings("rate", RateConfig, argv).config
    from screensim.simulator.rating import rate
    from screensim.simulator.reading.load import load_review

    folder = Path(config.out) if config.out else None
    if folder and folder.is_file():
        raise ScreensimError(f"out={folder} is a file. Name a folder for {_FILE} to go in.")
    if folder and (folder / _FILE).exists():
        raise _already_there(folder / _FILE)
    review = load_review(config.review, **asdict(config.read))
    ratings = rate(review, build("features", config.features))
    path = (folder or new_folder("rate")) / _FILE
    _write_new(ratings, path)
    print(_summary(review, ratings), f"Wrote {path}", sep="\n")
    return 0


def _write_new(ratings: "Ratings", path: Path) -> None:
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


def _summary(review: "Review", ratings: "Ratings") -> str:
    n_screened = len(review) - review.n_unscreened
    lines = [
        f"{review.name}: {review.n_unscreened:,} records rated, from {n_screened:,} screened "
        f"({review.n_relevant:,} relevant).",
        *review.notes,
        f"Features: {ratings.features}",
        "",
        "stars  records",
        *(f"{'*' * n:<5}  {(ratings.table['stars'] == n).sum():>7,}" for n in range(5, 0, -1)),
        "",
        "Stars give an order to read in. A low rating is no licence to exclude a record.",
    ]
    if review.n_missing_abstracts:
        lines.insert(1, f"{review.n_missing_abstracts:,} records have no abstract.")
    if review.abstracts_restricted:
        lines.append("SYNERGY's abstracts may not be republished, so the file leaves them out.")
    if not ratings.converged:
        lines.append("Warning: a model did not converge, so the ratings are approximate.")
    return "\n".join(lines)
