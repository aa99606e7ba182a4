"""Tab completion. Hydra completes a command's keys, but knows nothing of subcommands."""

import os
from contextlib import suppress
from importlib import import_module
from itertools import pairwise

from screensim.errors import ScreensimError

_WITHOUT_KEYS = ("inspect", "report")
_FILE_FLAGS = ("--config-dir", "-cd", "--config-path", "-cp", "--config-name", "-cn")


def complete(commands: list[str], argv: list[str]) -> int:
    """Answer `screensim -sc install=bash`, and the queries of the script that it prints."""
    if not any(word.startswith("query=") for word in argv):
        return _ask("simulate", argv)
    program, _, line = os.environ.get("COMP_LINE", "").lstrip().partition(" ")
    command, space, line = line.lstrip().partition(" ")
    if not space:
        print(" ".join(name for name in commands if name.startswith(command)))
    elif command in commands and command not in _WITHOUT_KEYS:
        flags = [w for pair in pairwise(line.split()) if pair[0] in _FILE_FLAGS for w in pair]
        os.environ["COMP_LINE"] = f"{program} {line}"
        with suppress(ScreensimError):  # A half-typed line need not make sense.
            return _ask(command, [*argv, *flags])
    return 0


def _ask(command: str, argv: list[str]) -> int:
    return int(import_module(f"{__package__}.{command}").run(argv))
