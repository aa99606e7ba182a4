"""screensim crossval."""

from screensim.simulator.cli.study import run_command
from screensim.simulator.config.schema import CrossvalConfig


def run(argv: list[str]) -> int:
    return run_command("crossval", CrossvalConfig, argv)
