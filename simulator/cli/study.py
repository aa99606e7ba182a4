"""What the commands `simulate`, `crossval` and `report` share."""

import shlex
import sys
import textwrap
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING

from screensim.simulator.cli.arguments import new_folder, parse_arguments
from screensim.simulator.cli.sweep import expand

if TYPE_CHECKING:
    from screensim.simulator.study.results import Results


def run_command(command: str, schema: type, argv: list[str]) -> int:
    arguments = parse_arguments(command, schema, argv)
    sweep = expand(arguments)
    # Only now, so that --help and mistakes do not wait for the numerical libraries.
    from screensim.simulator.study.launchers import launcher_for
    from screensim.simulator.study.problems import what_was_asked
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
    own = [about for about in results.requests if about["id"] == plan.request]
    kinds = [one.kind for one in what_was_asked(results.parts, own)]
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
    for review in results.reviews.itertuples():
        if review.notes:
            print(textwrap.fill(f"{review.review}: {review.notes}", 100, subsequent_indent="  "))
    setups = defaultdict(list)
    for review, setup, kind, reason in results.problems.itertuples(index=False):
        setups[kind, review, reason].append(setup)
    for (kind, review, reason), labels in sorted(setups.items()):
        stream = sys.stderr if kind == "failed" else sys.stdout
        print(f"{kind.capitalize()}: {review} ({'; '.join(labels)}): {reason}", file=stream)
    names = dict.fromkeys(path.relative_to(out).parts[0] for path in paths)
    listed = ", ".join(name + "/" * (out / name).is_dir() for name in names)
    print(
        "\n"
        + textwrap.fill(
            f"Wrote to {out}: {listed}",
            100,
            subsequent_indent="  ",
            break_long_words=False,
            break_on_hyphens=False,
        )
    )
    if (page := out / "report.html").exists():
        stale = f"{page} was not redrawn; `screensim report` does that."
        print(f"Open {page}" if page in paths else stale)
    return results
