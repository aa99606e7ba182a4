"""From a command's arguments to its checked settings."""

import argparse
import logging
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path

from hydra._internal.hydra import Hydra
from hydra._internal.utils import get_args_parser
from omegaconf.errors import OmegaConfBaseException

from screensim.errors import ScreensimError
from screensim.simulator.config.compose import Composer, Settings
from screensim.simulator.config.overrides import first_combination, fix_overrides, product
from screensim.simulator.config.sweep import compose, expand


@dataclass(frozen=True)
class Arguments:
    composer: Composer
    overrides: list[str]
    first: Settings  # Enough to tell what holds for the whole study.

    def sweep(self) -> list[Settings]:
        sweeps = self.first.hydra.is_sweep
        return expand(self.composer, product(self.overrides) if sweeps else [self.overrides])

    def only(self) -> Settings:
        if self.first.hydra.is_search or len(sweep := self.sweep()) > 1:
            command = self.composer.command
            raise ScreensimError(f"{command} runs once, so it takes no -m and no hydra/sweeper.")
        return sweep[0]


def read_settings(command: str, schema: type, argv: list[str]) -> Settings:
    """The settings of a command that makes no study."""
    settings = parse_arguments(command, schema, argv).only()
    settings.hydra.refuse_study_keys(command)
    return settings


def parse_arguments(command: str, schema: type, argv: list[str]) -> Arguments:
    """Flags may stand anywhere. --help, --cfg, --info and -sc are answered here, and exit."""
    parser = get_args_parser()
    parser.prog, parser.usage = f"screensim {command}", "%(prog)s [-m] [KEY=VALUE ...]"
    flags = parser.parse_intermixed_args(argv)
    if flags.experimental_rerun:
        raise ScreensimError(
            "--experimental-rerun is not supported. Repeat a command to resume it."
        )
    if (flags.resolve or flags.package) and not (flags.cfg or flags.help):
        raise ScreensimError("--resolve and --package go with --cfg.")
    if flags.run and flags.multirun:
        raise ScreensimError("Give only one of --run and --multirun.")
    composer = Composer(command, schema, flags.config_dir, flags.config_path, flags.config_name)
    if flags.shell_completion:
        _let_hydra_answer(composer, parser, flags)
    typed = composer.unaliased(flags.overrides)
    sweeps = flags.multirun or "hydra.mode=MULTIRUN" in typed
    overrides = fix_overrides(command, typed, sweeps)
    overrides += ["hydra.mode=MULTIRUN"] * flags.multirun
    first = first_combination(overrides)
    first = product(first)[0] if sweeps else first  # Spelt as the sweep's, to be composed once.
    if flags.help or flags.hydra_help or flags.cfg or flags.info:
        composer.raw(*first)  # Our messages for bad overrides are clearer than Hydra's.
        flags.overrides = [f"hydra.job.name={command}", *first]
        flags.overrides += ["hydra/hydra_logging=none"] * (flags.help or flags.hydra_help)
        _let_hydra_answer(composer, parser, flags)
    return Arguments(composer, overrides, compose(composer, first))


@contextmanager
def output_folder(command: str, out: str | None) -> Iterator[Path]:
    """A study's folder: `out`, or a new one that goes again if nothing is written to it."""
    folder = Path(out).expanduser() if out else new_folder(command)
    try:
        yield folder
    except KeyboardInterrupt:
        again = shlex.quote(f"out={folder}")
        raise KeyboardInterrupt(f"The same command with {again} goes on from here.") from None
    finally:
        if not out:
            with suppress(OSError):
                folder.rmdir()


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
    composer: Composer, parser: argparse.ArgumentParser, flags: argparse.Namespace
) -> None:
    hydra, name = Hydra(composer.command, composer.loader), composer.config_name
    try:
        if flags.shell_completion:
            hydra.shell_completion(name, flags.overrides)
        elif flags.help or flags.hydra_help:
            (hydra.app_help if flags.help else hydra.hydra_help)(name, parser, flags)
        elif flags.cfg:
            hydra.show_cfg(name, flags.overrides, flags.cfg, flags.package, flags.resolve)
        else:
            logging.raiseExceptions = False  # Hydra logs this, and the pipe may close early.
            hydra.show_info(flags.info, name, flags.overrides)
    except (OmegaConfBaseException, ValueError) as error:
        raise ScreensimError(str(error).partition("\n")[0]) from error
    sys.exit(0)
