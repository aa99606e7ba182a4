"""screensim simulate."""

from screensim.simulator.cli.study import run_command
from screensim.simulator.config.schema import SimulateConfig


def run(argv: list[str]) -> int:
    return run_command("simulate", SimulateConfig, argv)
