"""What the commands `simulate`, `crossval` and `report` share."""

import shlex
import sys
import textwrap
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING

from screensim.simulator.cli.arguments import new_folder, parse_arguments
from screensim.simulator.cli.sweep import expand
from screensim.simulator.reading.sources import review_name

if TYPE_CHECKING:
    from screensim.simulator.study.results import Results

_MOST_NOTES = 5


def run_command(command: str, schema: type, argv: list[str]) -> int:
    arguments = parse_arguments(command, schema, argv)
    sweep = expand(arguments)
    # Only now, so that --help and mistakes do not wait for the numerical libraries.
    from screensim.simulator.study.launchers import launcher_for
    from screensim.simulator.study.study import Request, plan_study, run_study

    config = sweep[0].config
    request = Request(command, sweep, shlex.join(["screensim", command, *argv]), stored=True)
    plan = plan_study(request)
    out = Path(config.out).expanduser() if config.out else new_folder(command)
    try:
        run_study(request, plan, out, launcher_for(arguments.composer, sweep[0]))
        results = finish(out, config.report)
    except KeyboardInterrupt:
        again = shlex.quote(f"out={out}")
        raise KeyboardInterrupt(f"The same command with {again} goes on from here.") from None
    kinds = [one.kind for one in results.asked if one.request == plan.request]
    if "failed" in kinds:
        print(f"Error: {kinds.count('failed')} of {len(kinds)} jobs failed.", file=sys.stderr)
    elif all(kinds):
        print("Error: every review was left out.", file=sys.stderr)
    return int("failed" in kinds or all(kinds))


def finish(out: Path, report: bool) -> "Results":
    """Write the tables and report, and show the summary, the problems and the paths."""
    from screensim.simulator.study.outputs import write_outputs

    results, paths = write_outputs(out, report)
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
    return results


def _show_problems(results: "Results") -> None:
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
