"""The screensim command: finds the subcommand, and turns errors into messages."""

import atexit
import gc
import os
import sys
from importlib import import_module

from screensim.errors import ScreensimError

# Each is a module of this package with run(argv) -> exit status, imported only when it is used.
COMMANDS = {
    "simulate": "Replay reviews with active learning",
    "crossval": "Compare methods by repeated 2-fold cross-validation",
    "score": "Add an order that was made elsewhere to a study",
    "report": "Redraw, or merge, finished studies",
    "rate": "Rank a review's unscreened records, and give them stars",
    "stop": "Ask the stopping rules about a review in progress",
    "calibrate": "Fit the calibrated stopping rule to your own reviews",
    "inspect": "Show what was read from a file",
}
USAGE = """\
Usage: screensim COMMAND [ARGUMENTS]

{commands}

Examples:
  screensim simulate                  (built-in synthetic reviews)
  screensim simulate review=my.csv repeats=20 out=runs/mine
  screensim simulate -m review=reviews/ method=default,elas_u4 repeats=10

screensim COMMAND --help lists a command's settings."""


def main(argv: list[str] | None = None) -> int:
    if argv is None:
        # Otherwise much of a short run goes on searching the imported libraries for garbage.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
        argv = sys.argv[1:]
    try:
        status = _run(*argv or ["--help"])
        sys.stdout.flush()
        return status
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes at exit.
        return 141
    except (ScreensimError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt as interrupt:
        print(f"\nInterrupted. {interrupt}", file=sys.stderr)
        return 130


def _run(command: str, *arguments: str) -> int:
    if command in ("-h", "--help"):
        lines = [f"  {name:<10} {job}" for name, job in COMMANDS.items()]
        print(USAGE.format(commands="\n".join(lines)))
        return 0
    if command == "--version":
        print("screensim", import_module("importlib.metadata").version("screensim"))
        return 0
    if command in ("-sc", "--shell-completion"):
        completion = import_module(f"{__package__}.completion")
        return int(completion.complete([*COMMANDS], [command, *arguments]))
    if command not in COMMANDS:
        raise ScreensimError(f"No command '{command}'. Choose from {', '.join(COMMANDS)}.")
    return int(import_module(f"{__package__}.{command}").run(list(arguments)))
