"""From a command's arguments to its checked settings."""

import argparse
import sys
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path

import hydra
from hydra._internal.utils import get_args_parser

from screensim.errors import ScreensimError
from screensim.simulator.config.compose import Composer, Settings
from screensim.simulator.config.overrides import fix_overrides, product


@dataclass(frozen=True)
class Arguments:
    composer: Composer
    overrides: list[str]
    sweep: bool


def read_settings(command: str, schema: type, argv: list[str]) -> Settings:
    """The settings of a command that does not sweep."""
    arguments = parse_arguments(command, schema, argv)
    if arguments.sweep:
        raise ScreensimError(f"{command} runs once, so it does not take -m.")
    return arguments.composer.settings(arguments.overrides)


def parse_arguments(command: str, schema: type, argv: list[str]) -> Arguments:
    """Flags may stand anywhere. --help, --cfg and --info are answered here, and exit."""
    parser = get_args_parser()
    parser.prog, parser.usage = f"screensim {command}", "%(prog)s [-m] [KEY=VALUE ...]"
    flags = parser.parse_intermixed_args(argv)
    composer = Composer(command, schema, flags.config_dir)
    overrides = fix_overrides(command, flags.overrides, flags.multirun)
    if flags.help or flags.hydra_help or flags.cfg or flags.info:
        _let_hydra_answer(
            composer, flags, argv, product(overrides)[0] if flags.multirun else overrides
        )
    return Arguments(composer, overrides, flags.multirun)


def new_folder(command: str) -> Path:
    """Claim a folder under runs/ that no other command has, even one started this second."""
    stem = f"{datetime.now():%Y-%m-%d_%H-%M-%S}_{command}"
    for number in count(1):
        folder = Path("runs", stem if number == 1 else f"{stem}_{number}")
        try:
            folder.mkdir(parents=True)
            break
        except FileExistsError:
            continue
    return folder


def _let_hydra_answer(
    composer: Composer, flags: argparse.Namespace, argv: list[str], overrides: list[str]
) -> None:
    composer.raw(overrides)  # Our messages for bad overrides are clearer than Hydra's.
    options = [text for text in argv if text not in [*flags.overrides, "-m", "--multirun"]]
    typed, sys.argv = sys.argv, ["screensim", *overrides, *options]
    try:
        hydra.main("pkg://screensim.conf", composer.command, "1.3")(lambda config: None)()
    finally:
        sys.argv = typed
    sys.exit(0)
