"""What the commands `simulate`, `crossval`, `score` and `report` share."""

import shlex
import sys
import textwrap
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING

from screensim.metrics import metric
from screensim.simulator.cli.arguments import output_folder, parse_arguments
from screensim.simulator.reading.sources import review_name

if TYPE_CHECKING:
    from screensim.simulator.study.tables.results import Results

_MOST_NOTES = 5


def run_command(command: str, schema: type, argv: list[str]) -> int:
    arguments = parse_arguments(command, schema, argv)
    first, overrides = arguments.first, arguments.overrides
    sweep = [] if first.hydra.is_search else arguments.sweep()
    # Only now, so that --help and mistakes do not wait for the numerical libraries.
    from screensim.simulator.study.run.runner import Runner
    from screensim.simulator.study.run.search import search

    typed = shlex.join(["screensim", command, *argv])
    with (
        output_folder(command, first.config.out) as out,
        Runner(arguments.composer, first, out, typed, overrides) as runner,
    ):
        if sweep:
            runner.run(sweep)
        else:
            search(runner, overrides)
        results, paths = runner.finish()
    show(results, out, paths)
    if not sweep or first.config.objective != schema().objective:
        _show_best(first.config.objective, results)
    plans = {plan.id for plan in runner.plans}
    kinds = [one.kind for one in results.statuses if one.plan in plans]
    if "failed" in kinds:
        print(f"Error: {kinds.count('failed')} of {len(kinds)} jobs failed.", file=sys.stderr)
    elif all(kinds):
        print("Error: every review was left out.", file=sys.stderr)
    return int("failed" in kinds or all(kinds))


def show(results: Results, out: Path, paths: list[Path]) -> None:
    """The summary, the problems, and what was written."""
    if not (results.runs.empty and results.crossval.empty):
        print(results)
    notes = [f"{row.review}: {row.notes}" for row in results.reviews.itertuples() if row.notes]
    if len(notes) > _MOST_NOTES:
        notes = [f"Note: reviews.csv says how {len(notes)} files' labels and duplicates were read."]
    for note in notes:
        print(_wrapped(note))
    _show_problems(results)
    names = [path.name + "/" * path.is_dir() for path in paths]
    print("\n" + _wrapped(f"Wrote to {out}: {', '.join(names)}"))
    if (page := out / "report.html").exists():
        print(f"Open {page}" if page in paths else f"`screensim report` will redraw {page}.")


def _show_best(objective: str, results: Results) -> None:
    scores = results.light_tables.get("method_summary")
    if scores is None:
        return
    means = scores.query("group == 'all' and metric == @objective").set_index("setup")["mean"]
    if len(means := means.dropna()):
        best = means.idxmax() if metric(objective).better == "higher" else means.idxmin()
        print(
            _wrapped(
                f"Best {objective}: {means[best]:.4g}, by {best}. The best of many is flattered on "
                "the reviews that chose it, so report it on others."
            )
        )


def _show_problems(results: Results) -> None:
    setups = defaultdict(list)
    for review, setup, kind, reason in results.problems.itertuples(index=False):
        setups[kind, review, reason].append(setup)
    for (kind, review, reason), labels in sorted(setups.items()):
        which = "" if len(labels) == len(results.configs) else f" ({'; '.join(labels)})"
        stream = sys.stderr if kind == "failed" else sys.stdout
        names_its_file = review_name(reason.partition(": ")[0]) == review
        name = "" if names_its_file and not which else f"{review}{which}: "
        print(f"{kind.capitalize()}: {name}{reason}", file=stream)


def _wrapped(text: str) -> str:
    return textwrap.fill(
        text, 100, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )
