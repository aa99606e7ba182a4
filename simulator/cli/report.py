"""screensim report: redraw a finished study, or merge several into one."""

import argparse
from pathlib import Path

from screensim.errors import ScreensimError
from screensim.simulator.cli.arguments import output_folder
from screensim.simulator.cli.study import show


def run(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="screensim report",
        description="Redraw a study's tables, figures and report in place, or merge studies.",
    )
    parser.add_argument("folders", nargs="+", metavar="DIR", help="a study's folder")
    parser.add_argument("--out", help="where to merge to; out=DIR works too (default: under runs/)")
    given = parser.parse_intermixed_args([f"--{a}" if a.startswith("out=") else a for a in argv])
    from screensim.simulator.machine import n_cores
    from screensim.simulator.study.store.outputs import Outputs
    from screensim.simulator.study.store.store import FolderStore
    from screensim.simulator.study.tables.results import load_results
    from screensim.simulator.study.tables.write import write_outputs

    if given.folders[1:] or given.out:
        with output_folder("report", given.out) as out:
            outputs, store = Outputs(out), FolderStore(out)
            own = store.read()  # It goes first, so that its own ids stand.
            results = load_results(*[out] * bool(own), *given.folders)
            if damaged := results.damaged:
                raise ScreensimError(f"{damaged[0]} is damaged. Repeat that study's command.")
            for part in results.parts[len(own) :]:
                store.add(part)
    else:
        outputs = Outputs(out := Path(given.folders[0]).expanduser())
        if not FolderStore(out).plans():
            load_results(out)  # Says that it is no study.
    results, paths = write_outputs(outputs, FolderStore(out), report=True, cores=n_cores())
    show(results, out, paths)
    return int(bool(results.damaged))
