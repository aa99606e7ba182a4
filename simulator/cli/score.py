"""screensim score."""

from screensim.simulator.cli.study import run_command
from screensim.simulator.config.schema import ScoreConfig


def run(argv: list[str]) -> int:
    return run_command("score", ScoreConfig, argv)
