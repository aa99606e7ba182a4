"""Joining the parts of two studies."""

from dataclasses import replace
from typing import Any

from screensim.simulator.describe import digest
from screensim.simulator.study.store.parts import Part, result_parts

_SAME = {"replays": "replay.order", "folds": "auc"}


def merged(first: list[Part], second: list[Part]) -> list[Part]:
    """A setup whose plug-ins or files gave other results in the second becomes two."""
    ours = _results(first)
    theirs = _results(second) if ours else {}
    for key in {row[0] for row, values in theirs.items() if ours.get(row, values) != values}:
        new = digest([v for row, v in sorted(theirs.items()) if row[0] == key])[:8] + key[8:]
        second = [
            replace(
                part, owner=_renamed(part.owner, key, new), header=_renamed(part.header, key, new)
            )
            for part in second
        ]
    return first + second


def _results(parts: list[Part]) -> dict[tuple[Any, ...], Any]:
    outside = {part.owner for part in result_parts(parts, "features")}
    outside |= {p.owner for p in result_parts(parts) if p.header["setup"]["command"] == "score"}
    return {
        (part.owner, part.folder, seed): values
        for part in result_parts(parts, *_SAME)
        if part.header["setup"]["has_plugins"] or part.owner in outside
        for seed, values in zip(
            *(part.table[n].to_pylist() for n in ("seed", _SAME[part.kind])), strict=True
        )
    }


def _renamed(value: Any, old: str, new: str) -> Any:
    if isinstance(value, dict):
        return {_renamed(key, old, new): _renamed(one, old, new) for key, one in value.items()}
    if isinstance(value, list):
        return [_renamed(one, old, new) for one in value]
    return new if value == old else value
