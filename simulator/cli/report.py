"""screensim report: redraw a finished study, or merge several into one."""

import argparse
from pathlib import Path

from screensim.errors import ScreensimError
from screensim.simulator.cli.arguments import new_folder
from screensim.simulator.cli.study import finish


def run(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="screensim report",
        description="Redraw a study's tables, figures and report in place, or merge studies.",
    )
    parser.add_argument("folders", nargs="+", metavar="DIR", help="a study's folder")
    parser.add_argument("--out", help="where to merge to; out=DIR works too (default: under runs/)")
    given = parser.parse_intermixed_args([f"--{a}" if a.startswith("out=") else a for a in argv])
    from screensim.simulator.study.outputs import open_folder
    from screensim.simulator.study.results import load_results

    if len(given.folders) == 1 and not given.out:
        out = Path(given.folders[0]).expanduser()
        if not (out / "store").is_dir():
            load_results(out)  # Says that it is no study.
    else:
        results = load_results(*given.folders)
        if results.damaged:
            raise ScreensimError(f"{results.damaged[0]} is damaged. Repeat that study's command.")
        out = Path(given.out).expanduser() if given.out else new_folder("report")
        store = open_folder(out)
        for part in results.parts:
            store.add(part)
    return int(bool(finish(out, report=True).damaged))
