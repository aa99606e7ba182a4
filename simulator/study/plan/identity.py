"""What makes two setups, or two rules, the same."""

import os
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from screensim.simulator.describe import describe, digest, parameters
from screensim.simulator.review import Review
from screensim.simulator.study.plan.fingerprint import fingerprint
from screensim.strategies.plugins import is_built_in

_DATA = (str, int, float, type(None), np.generic, np.ndarray, os.PathLike, Review)


class Identity(NamedTuple):
    """Of a setup or a rule. Those with one description differ, if at all, in how they behave."""

    description: str  # A digest of the classes and parameters.
    fingerprint: str  # Of the plug-ins, or "".

    def id(self, version: int = 0) -> str:
        """A later version is for the same plug-ins once they give other results."""
        return digest([*self, version])[:8] + self.description


def identity_of(strategies: Any, known: dict[int, str] | None = None) -> Identity:
    """`known` has plug-ins' fingerprints by `id`, and gains the others, as they can be slow."""
    known, plugins = {} if known is None else known, plugins_in(strategies)
    known |= {id(one): fingerprint(one) for one in plugins if id(one) not in known}
    code = digest([known[id(one)] for one in plugins]) if plugins else ""
    return Identity(digest(describe(strategies)), code)


def strategies_in(thing: Any) -> Iterator[Any]:
    """The objects in `thing`, and within those of ours, such as a combination's parts."""
    if isinstance(thing, Mapping | list | tuple):
        for one in thing.values() if isinstance(thing, Mapping) else thing:
            yield from strategies_in(one)
    elif not isinstance(thing, _DATA):
        yield thing
        if is_built_in(thing):
            yield from strategies_in(parameters(thing, given_only=True))


def plugins_in(thing: Any) -> list[Any]:
    return [one for one in strategies_in(thing) if not is_built_in(one)]
