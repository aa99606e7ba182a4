"""What a report says of how its study was run, without the paths of the machine that ran it."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path, PureWindowsPath
from typing import Any

import pandas as pd
import yaml

from screensim.plots.about import About
from screensim.simulator.study.store.parts import result_parts
from screensim.simulator.study.tables.results import Results

_ROOT = r"(?:/|[A-Za-z]:[\\/]|\\\\)"
# The folders of a path that the study does not know, as in a plug-in's error. Not a web address.
_FOLDERS = re.compile(rf"(?:(?<![\w.~:/\\)\]*-])|(?<=:///)){_ROOT}(?:[^\s/\\'\",;]+[/\\]+)+")


def for_sharing(results: Results, out: Path) -> tuple[dict[str, pd.DataFrame], About]:
    """The study's tables and circumstances, with each absolute path cut down to its name."""
    about = _about(results, out)
    reviews = [
        job[key] for plan in results.plans for job in plan["jobs"] for key in ("path", "read")
    ]
    words = [word for command in about["commands"] for word in _words(command)]
    shorten = _Shortener(
        _texts([reviews, words, about["configs"], about["rules"], str(out.absolute())])
    )
    tables = results.light_tables | {"curves": _finds(results)}
    return {name: shorten.table(table) for name, table in tables.items()}, shorten(about)


def _finds(results: Results) -> pd.DataFrame:
    """All that a report needs of `curves`: where each begins, and where its recall rises."""
    pieces = [
        piece.loc[
            piece["recall"].diff().ne(0) | piece["n_screened"].diff().le(0),
            ["review", "setup", "seed", "n_screened", "recall"],
        ]
        for piece in (results.curves_in_pieces() if len(results.stragglers) else ())
    ]
    return pd.concat(pieces, ignore_index=True) if pieces else pd.DataFrame()


def _about(results: Results, out: Path) -> About:
    used = [part.header["versions"] for part in result_parts(results.parts)]
    names = dict.fromkeys(name for one in used for name in one)
    days = [datetime.fromtimestamp(plan["time"] / 1e9, UTC).date() for plan in results.plans]
    methods = {part.header["setup"]["names"]["method"] for part in result_parts(results.parts)}
    return About(
        title=out.absolute().name,
        dates=sorted(set(map(str, days))),
        commands=list(dict.fromkeys(plan["typed"] for plan in results.plans)),
        versions={name: sorted({one[name] for one in used if name in one}) for name in names},
        configs=results.configs,
        presets={name: _preset(name) for name in methods},
        rules=dict(_rules(results)),
    )


def _option(group: str, name: str) -> str:
    """The YAML of one of screensim's own options, or nothing."""
    path = files("screensim.conf") / group / f"{name}.yaml"
    return path.read_text(encoding="utf-8") if name.isidentifier() and path.is_file() else ""


def _preset(method: str) -> str:
    return " ".join(re.findall(r"^# ([^@].*)", _option("method", method), re.MULTILINE))


def _rules(results: Results) -> Iterator[tuple[str, dict[str, Any]]]:
    records = {key: one for plan in results.plans for key, one in plan["rule_settings"].items()}
    for label in results.stops["rule"].unique() if len(results.stops) else ():
        own = [
            r for key, r in records.items() if label in (r["label"], f"{r['label']} [{key[:6]}]")
        ]
        if own:
            yield label, own[0]["config"]
        else:  # In format 1 there is only the label, which names what is not the default.
            defaults = yaml.safe_load(_option("stop", re.split("[( ]", label)[0])) or {}
            yield label, {k: v for k, v in defaults.items() if not re.search(rf"\b{k}=", label)}


def _words(command: str) -> list[str]:
    """The values in a command line or a Python call."""
    words = re.findall(r"'([^']*)'", command)
    with suppress(ValueError):
        words += shlex.split(command)
    return [part.strip("'\"") for word in words for part in re.split(r"[=,\[\]]", word)]


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, Mapping | list):
        for one in value.values() if isinstance(value, Mapping) else value:
            yield from _texts(one)
    elif isinstance(value, str):
        yield value


class _Shortener:
    """Known paths may hold spaces, and keep as many folders as tell them apart."""

    def __init__(self, texts: Iterable[str]) -> None:
        paths = {text.rstrip("/\\") for text in texts if re.match(rf"{_ROOT}.", text)} - {""}
        parts = {path: PureWindowsPath(path).parts[1:] for path in paths}
        tails = Counter(one[-n:] for one in set(parts.values()) for n in range(1, len(one) + 1))
        self.names = {
            path: "/".join(
                next((one[-n:] for n in range(1, len(one)) if tails[one[-n:]] == 1), one)
            )
            for path, one in parts.items()
        }
        known = "|".join(map(re.escape, sorted(paths, key=len, reverse=True)))
        self.known = re.compile(rf"(?<![\w.~/\\])(?:{known or '(?!)'})(?![\w-])")

    def __call__(self, value: Any) -> Any:
        if isinstance(value, Mapping):
            return {self(key): self(one) for key, one in value.items()}
        if isinstance(value, list):
            return [self(one) for one in value]
        if not isinstance(value, str) or not ("/" in value or "\\" in value):
            return value
        return _FOLDERS.sub("", self.known.sub(lambda found: self.names[found[0]], value))

    def table(self, table: pd.DataFrame) -> pd.DataFrame:
        for name, dtype in table.dtypes.items():
            if dtype.kind == "O" and name != "title":  # A record's title is no path.
                short = {text: self(text) for text in table[name].dropna().unique()}
                if any(text != new for text, new in short.items()):
                    table = table.assign(**{name: table[name].map(short)})
        return table
