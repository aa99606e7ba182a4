"""What a study was asked for and does not hold, and why."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from screensim.simulator.study.store import Part

UNFINISHED = "Not finished. The same command with the same out goes on from here."


class Asked(NamedTuple):
    """One review under one setup. `kind` is "left out", "failed", or "" if all is there."""

    job: dict[str, Any]
    review: dict[str, Any] | None  # None unless the job read it and ran to its end.
    setup: str
    kind: str
    reason: str


def requests_in(parts: Sequence[Part]) -> list[dict[str, Any]]:
    """Oldest first."""
    return sorted((p.about for p in parts if p.kind == "request"), key=lambda about: about["time"])


def what_was_asked(parts: Sequence[Part], requests: Sequence[dict[str, Any]]) -> Iterator[Asked]:
    outcomes = {(p.about["request"], p.about["job"]): p.about for p in parts if p.kind == "outcome"}
    seeds = defaultdict(set)
    for part in parts:
        if part.kind in ("replays", "folds"):
            review, setup = part.about["review"], part.about["setup"]["id"]
            for key in (review["id"], _file(review)):
                seeds[key, setup].update(part.table["seed"].to_pylist())
    for request in requests:
        for index, job in enumerate(request["jobs"]):
            outcome = outcomes.get((request["id"], index), {"review": None, "problems": {}})
            review = outcome["review"]
            for setup, wanted in job["seeds"].items():
                done = seeds[review["id"] if review else _file(job), setup].issuperset(wanted)
                problem = outcome["problems"].get(setup) or ("", "")
                if not (done or problem[0]):
                    problem = ("failed", UNFINISHED)
                yield Asked(job, review, setup, *problem)


def standing_problems(parts: Sequence[Part]) -> list[Asked]:
    """The last word on each review and setup.

    A review or setup that only ever failed, such as a plug-in before it was mended, is forgotten
    once a later command goes on without it.
    """
    requests = requests_in(parts)
    latest: dict[tuple[str, str], Asked] = {}
    for request in requests:
        asked = sorted(what_was_asked(parts, [request]), key=lambda one: bool(one.kind))
        latest |= {(_file(one.job), one.setup): one for one in asked}
    results = [part.about for part in parts if part.kind in ("replays", "folds")]
    names = {about["review"]["name"] for about in results}
    setups = {about["setup"]["id"] for about in results}
    for request in requests[-1:]:
        names.update(job["name"] for job in request["jobs"])
        setups.update(setup["id"] for setup in request["setups"])
    return [
        one
        for one in latest.values()
        if one.kind and one.setup in setups and (one.job["name"] in names or one.kind == "left out")
    ]


def _file(record: dict[str, Any]) -> str:
    return repr([record["name"], record["path"], record["read"]])
