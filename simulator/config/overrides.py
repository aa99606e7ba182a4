"""Writing values as Hydra overrides, whose grammar refuses or misreads ordinary file names."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any, cast

from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import IntervalSweep, Override, Quote, QuotedString
from hydra.errors import HydraException

from screensim.errors import ScreensimError
from screensim.simulator.config.compose import GROUPS
from screensim.simulator.reading.typed import typed_value

# The last parts of the keys whose values are paths. Those in PATH_LISTS take several at once.
PATH_LISTS = {"review", "corpus", "included", "excluded", "excluded_full_text"}
PATHS = {"out", "path", "vectors", "file", "calibration", "model", "order"} | PATH_LISTS


def literal(value: Any) -> str:
    """A Python value in Hydra's grammar."""
    if isinstance(value, str | os.PathLike):
        text = re.sub(r"(\\*)\$\{", r"\1\1\\${", os.fspath(value))  # Not an interpolation.
        return QuotedString(text, Quote.single).with_quotes()
    if isinstance(value, Mapping):
        return "{" + ",".join(f"{key}:{literal(item)}" for key, item in value.items()) + "}"
    if hasattr(value, "tolist"):
        return literal(value.tolist())
    if isinstance(value, list | tuple | range):
        return "[" + ",".join(map(literal, value)) + "]"
    return "null" if value is None else str(value)


def fix_overrides(command: str, typed: Sequence[str], sweep: bool = False) -> list[str]:
    """Overrides as a user typed them, put as Hydra needs them."""
    pairs = [text.partition("=") for text in typed]
    custom = {key for key, _, value in pairs if "custom" in re.findall(r"\w+", value)}
    custom = {"rules.custom." if key == "rules" else f"{key}." for key in custom}
    fixed = []
    for key, equals, value in pairs:
        if not equals and not key.startswith("~"):
            raise ScreensimError(f"'{key}' is not KEY=VALUE. A file is named as review={key}")
        if key.lstrip("~") in ("method", *GROUPS) and (key[0] == "~" or value[:1] == "["):
            raise ScreensimError(f"{key} takes one option. To sweep, use -m {key}=first,second.")
        if key.lstrip("+") == "experiment":
            names = [name.removeprefix(f"{command}/") for name in value.split(",")]
            key, value = "+experiment", ",".join(f"{command}/{name}" for name in names)
        elif key.lstrip("+").rpartition(".")[2] in PATHS and not key.startswith("hydra"):
            value = _paths(key, value, sweep)
        elif key.startswith("read.") and equals:  # Cells and headings are text, as typed.
            swept = sweep and _parses(value) and _parse([f"key={value}"])[0].is_sweep_override()
            values = [one[4:] for (one,) in product([f"key={value}"])] if swept else [value]
            value = ",".join(literal(typed_value(key, one)) for one in values)
        elif key in ("hydra.run.dir", "hydra.sweep.dir") and "${" not in value:
            value = _paths("out", value, sweep)
        elif key == "method":
            value = ",".join(map(literal, value.split(","))) if value[:1].isdigit() else value
        elif equals and not _parses(value):
            value = literal(value)
        key = re.sub(r"^\+*switch\.rule\.", "++switch.rule_settings.", key)
        if key.startswith(tuple(custom)):
            key = f"++{key}"  # A plug-in's parameters are not in any YAML file.
        fixed.append(key + equals + value)
    return fixed


def product(overrides: list[str]) -> list[list[str]]:
    """The overrides of each job of a sweep."""
    parsed = _parse(overrides)
    if intervals := [one.input_line for one in parsed if one.is_interval_sweep()]:
        raise ScreensimError(f"{intervals[0]} needs a sweeper, as in -m hydra/sweeper=optuna.")
    (jobs,) = BasicSweeper.split_arguments(parsed, None)
    if not jobs:
        raise ScreensimError("The sweep is empty.")
    return list(jobs)


def first_combination(overrides: list[str]) -> list[str]:
    """Each sweep or interval at its first value, which is enough to learn how to sweep."""
    first = []
    for text, one in zip(overrides, _parse(overrides), strict=True):
        if one.is_interval_sweep():
            text = f"{one.get_key_element()}={cast(IntervalSweep, one.value()).start}"
        first.append(product([text])[0][0] if one.is_sweep_override() else text)
    return first


def _parse(overrides: list[str]) -> list[Override]:
    try:
        return OverridesParser.create().parse_overrides(overrides)
    except HydraException as error:
        raise ScreensimError(str(error).partition("\n")[0]) from error


def _paths(key: str, value: str, sweep: bool) -> str:
    if key == "out" and not re.fullmatch(r"null|'.*'|\".*\"", value):
        return literal(os.path.expanduser(value))  # noqa: PTH111
    if not _exists(value) and re.fullmatch(r"null|\[.*\]|'.*'|\".*\"", value) and _parses(value):
        return value  # Already in Hydra's grammar.
    if not _exists(value) and value.startswith("[") and value.endswith("]"):
        return literal([os.path.expanduser(path) for path in _split(value[1:-1])])  # noqa: PTH111
    paths = _split(value)
    if not sweep and not all(map(_exists, paths)):
        paths = [value]
    quoted = [literal(os.path.expanduser(path)) for path in paths]  # noqa: PTH111
    if key == "start.review":  # One file, or none, for each setup.
        return ",".join("null" if one == "'null'" else one for one in quoted)
    several = len(paths) > 1 and key.lstrip("+").rpartition(".")[2] in PATH_LISTS
    return f"[{','.join(quoted)}]" if several else ",".join(quoted)


def _split(value: str) -> list[str]:
    """Split at commas, but for those inside the name of a file that exists."""
    pieces, paths = value.split(","), []
    while pieces:
        ends = range(len(pieces), 0, -1)
        end = next((end for end in ends if _exists(",".join(pieces[:end]))), 1)
        paths.append(",".join(pieces[:end]))
        del pieces[:end]
    return paths


def _exists(path: str) -> bool:
    return os.path.exists(os.path.expanduser(path))  # noqa: PTH110, PTH111 (never raises)


def _parses(value: str) -> bool:
    try:
        _parse([f"key={value}"])
    except ScreensimError:
        return False
    return True
