"""`screensim inspect`: show what was read from each file."""

import argparse
import sys
from typing import TYPE_CHECKING, Any

from screensim.errors import ScreensimError
from screensim.simulator.reading.options import ReadOptions
from screensim.simulator.reading.sources import check_one_list, find_reviews
from screensim.simulator.reading.typed import typed_value

if TYPE_CHECKING:
    from screensim.simulator.review import Review

OPTIONS = """options, written as for the other commands:
  read.title=, read.abstract=, read.label=  columns, where they cannot be told
  read.label=[A,B]                          several screeners' columns
  read.relevant=[..], read.irrelevant=[..], read.skip=[..]
                                            what the label column's values mean
  read.others=irrelevant|unscreened         every other value, blanks included
  read.stage=final|abstract                 which labels, of a file that has both
  read.disagreement=, read.maybe=           include (the default), exclude or unscreened
  read.duplicates=keep|merge
  read.join=true                            all the files and their sheets are one review
  read.included=, read.excluded=, read.excluded_full_text=
                                            files that label the records in them
  read.sheet=, read.included_sheet=, read.excluded_sheet=, read.encoding="""
SHOWN_DUPLICATES = 5


def run(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="screensim inspect",
        description="Show what is read from each file.",
        epilog=OPTIONS,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("words", nargs="+", metavar="FILE", help="a file, folder or glob")
    parser.add_argument("--duplicates", action="store_true", help="list every duplicate")
    arguments = parser.parse_intermixed_args(argv)
    specs, options = _split_words(arguments.words)
    from screensim.simulator.reading.load import load_review

    status = 0
    pending: list[Any] = list(specs) or [None]
    if (settings := ReadOptions.from_keywords(options)).join:
        pending = [specs or None]
    elif settings.labels_by_file:
        check_one_list(find_reviews(specs), settings)
    while pending:
        spec = pending.pop(0)
        try:
            if isinstance(spec, str) and (sources := find_reviews(spec)) != [spec]:
                pending[:0] = sources
                continue
            print(describe(load_review(spec, **options), arguments.duplicates), end="\n\n")
        except ScreensimError as error:  # The other files are still worth showing.
            print(f"Error: {error}", file=sys.stderr)
            status = 1
    return status


def describe(review: Review, all_duplicates: bool = False) -> str:
    prevalence = f"{review.prevalence:.1%} ({review.group()})"
    title, abstract = review.text_columns
    facts = {
        "records": f"{len(review):,}",
        "relevant": f"{review.n_relevant:,}",
        "unscreened": f"{review.n_unscreened:,}",
        "prevalence": prevalence if review.n_unscreened < len(review) else "-",
        "missing abstracts": f"{review.n_missing_abstracts:,}",
        "duplicates": f"{review.n_duplicates:,}",
        "titles from": title or "-",
        "abstracts from": abstract or "-",
        "labels from": review.label_source or "-",
        "order from": _order(review),
        "first title": review.titles[0][:70],
    }
    lines = [review.source, *(f"  {name:<18} {value}" for name, value in facts.items())]
    lines += [f"  {note}" for note in review.notes]
    copies = [] if review.first_copies is None else review.first_copies.tolist()
    pairs = [(row, first) for row, first in enumerate(copies) if row != first]
    for row, first in pairs[: None if all_duplicates else SHOWN_DUPLICATES]:
        title = review.titles[review.records_at([row])[0]]
        lines.append(f"    record {row} repeats {first}: {title[:60]}")
    if not all_duplicates and pairs[SHOWN_DUPLICATES:]:
        lines.append("    --duplicates lists them all")
    return "\n".join(map(_printable, lines))


def _split_words(words: list[str]) -> tuple[list[str], dict[str, Any]]:
    specs = []
    options: dict[str, Any] = {}
    for word in words:
        key, equals, value = word.partition("=")
        if equals and key.startswith("read."):
            options[key.removeprefix("read.")] = typed_value(key, value)
        else:
            specs.append(word.removeprefix("review="))
    return specs, options


def _order(review: Review) -> str:
    if not (screening := review.screening):
        return "-"
    return f"{screening.source}: {len(screening.order):,} records, {screening.draws.sum():,} draws"


def _printable(line: str) -> str:
    """Without a file's control codes, and without signs that this terminal cannot show."""
    encoding = sys.stdout.encoding or "utf-8"
    text = "".join(sign if sign.isprintable() else " " for sign in line)
    return text.encode(encoding, "replace").decode(encoding)
