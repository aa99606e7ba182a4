"""Naming a study's setups and reviews by what sets them apart."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from screensim.simulator.study.store.parts import ReviewRecord, SetupRecord

Values = Mapping[str, Any]
_NAMED = ("method", "features", "learner", "query", "outliers")
_DESIGNS = ("switch.", "start.each_relevant", "start.review", "start.scores")  # Named if in use.


def setup_keys(setups: Iterable[SetupRecord]) -> dict[str, dict[str, Any]]:
    """For each setup's id, its columns in the tables: the last, `setup`, is its unique label."""
    by_id = {setup["id"]: setup for setup in setups}
    values = {key: _flat(setup["config"]) for key, setup in by_id.items()}
    shown = _telling_keys(by_id, values)
    columns = list(dict.fromkeys(name for names in shown.values() for name in names))
    for name in columns:  # A column holds one type, so J=auto,2 is text throughout.
        rows = [row for row in values.values() if row.get(name) is not None]
        if len({float if type(row[name]) is int else type(row[name]) for row in rows}) > 1:
            for row in rows:
                row[name] = str(row[name])
    stops = any(setup["names"].get("stop", "none") != "none" for setup in by_id.values())
    keys = {}
    for key, setup in by_id.items():
        names = setup["names"]
        label = [names["method"]]
        for group in ("query", "outliers", "stop"):
            options = {other["names"].get(group, names.get(group)) for other in by_id.values()}
            if len(options) > 1 and names.get(group, "none") != "none":
                label.append(f"stop={names[group]}" if group == "stop" else names[group])
        own = {name: values[key][name] for name in shown[key] if name in values[key]}
        label += [f"{k}={_brief(v)}" for k, v in own.items() if v or not k.startswith(_DESIGNS)]
        keys[key] = (
            {group: names[group] for group in _NAMED if group in names}
            | ({"stop": names.get("stop")} if stops else {})
            | {name: values[key].get(name) for name in columns}
            | {"setup": ", ".join(label)}
        )
    # What is left to differ is the release, and then a plug-in's code or a file's contents.
    releases = {key: setup["screensim"].removesuffix(".0") for key, setup in by_id.items()}
    for marks in ({key: f"screensim {releases[key]}" for key in keys}, {k: k[:6] for k in keys}):
        namesakes = defaultdict(set)
        for key, row in keys.items():
            namesakes[row["setup"], by_id[key]["command"] == "crossval"].add(marks[key])
        for key, row in keys.items():
            if len(namesakes[row["setup"], by_id[key]["command"] == "crossval"]) > 1:
                row["setup"] += f" [{marks[key]}]"
    return keys


def review_keys(reviews: Iterable[ReviewRecord]) -> dict[str, dict[str, Any]]:
    """For each review's id, its unique name, and the reading options that differ in the study."""
    by_id = {review["id"]: review for review in reviews}
    options = sorted({name for review in by_id.values() for name in review["read"]})
    options = [n for n in options if len({str(r["read"].get(n)) for r in by_id.values()}) > 1]
    namesakes, keys = defaultdict(list), {}
    for review in by_id.values():
        namesakes[review["name"]].append(review)
    for key, review in by_id.items():
        if len(namesakes[label := review["name"]]) > 1:
            marks = [_marks(other) for other in namesakes[label]]
            way = next(i for i in range(3) if len({mark[i] for mark in marks}) == len(marks))
            label += f" [{_marks(review)[way]}]"
        keys[key] = {"review": label} | {
            f"read.{name}": str(review["read"].get(name, "default")) for name in options
        }
    return keys


def _marks(review: ReviewRecord) -> tuple[str, str, str]:
    read = ", ".join(f"read.{name}={value}" for name, value in review["read"].items())
    return Path(review["path"]).parent.name, read or "default", review["id"][:6]


def _telling_keys(
    setups: Mapping[str, SetupRecord], values: Mapping[str, Values]
) -> dict[str, list[str]]:
    """Those overridden in a preset, and those that differ among setups of the same option."""

    def peers(setup: SetupRecord, name: str) -> tuple[str, str, str | None]:
        return setup["command"], name, setup["names"].get(name.partition(".")[0])

    seen = defaultdict(set)  # A peer that lacks a key is of another class, or an earlier release.
    for key, setup in setups.items():
        for name, value in values[key].items():
            seen[peers(setup, name)].add(value)
    return {
        key: [
            name
            for name in values[key]
            if len(seen[peers(setup, name)]) > 1 or _is_overridden(setup, name)
        ]
        for key, setup in setups.items()
    }


def _is_overridden(setup: SetupRecord, name: str) -> bool:
    # Every study has a corpus, named or not.
    changed = name in setup["changed"] and name != "features.corpus"
    return changed and setup["names"][name.partition(".")[0]] != "custom"


def _flat(config: Values, prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in config.items():
        if isinstance(value, Mapping):
            flat |= _flat(value, f"{prefix}{key}.")
        else:
            flat[f"{prefix}{key}"] = str(value) if isinstance(value, list) else value
    return flat


def _brief(value: object) -> str:
    """A sweeper draws numbers of 17 digits. The setup's own column keeps them all."""
    return f"{value:.4g}" if isinstance(value, float) and len(repr(value)) > 12 else str(value)
