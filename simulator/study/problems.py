"""What a study was asked for and does not hold, and why."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from screensim.simulator.study.store import Part

UNFINISHED = "Not finished. The same command with the same out goes on from here."


class Asked(NamedTuple):
    """One review under one setup. `kind` is "left out", "failed", or "" if all is there."""

    request: str
    job: dict[str, Any]
    review: dict[str, Any] | None  # None unless the job read it and ran to its end.
    setup: str
    kind: str
    reason: str


def oldest_first(parts: Sequence[Part], kind: str) -> list[dict[str, Any]]:
    return sorted((p.about for p in parts if p.kind == kind), key=lambda about: about["time"])


def what_was_asked(parts: Sequence[Part]) -> Iterator[Asked]:
    """Judged by the results that are there, so a killed job or a lost file shows too."""
    outcomes = {(about["request"], about["job"]): about for about in oldest_first(parts, "outcome")}
    seeds = _seeds_done(parts)
    for request in oldest_first(parts, "request"):
        for index, job in enumerate(request["jobs"]):
            outcome = outcomes.get((request["id"], index), {"review": None, "problems": {}})
            review = outcome["review"]
            key = review["id"] if review else _file(job)
            for setup, wanted in job["seeds"].items():
                rules = ["", *request["rules"][setup]]
                done = all(seeds[key, setup, rule].issuperset(wanted) for rule in rules)
                problem = outcome["problems"].get(
                    setup, ("", "") if done else ("failed", UNFINISHED)
                )
                yield Asked(request["id"], job, review, setup, *problem)


def standing_problems(parts: Sequence[Part], asked: Sequence[Asked]) -> list[Asked]:
    """The last word on each review and setup.

    A review or setup that only ever failed, such as a plug-in before it was mended, is forgotten
    once a later command goes on without it.
    """
    latest: dict[tuple[str, str], Asked] = {}
    for one in asked:
        before = latest.get(key := (_file(one.job), one.setup))
        if not (before and before.kind and before.request == one.request):
            latest[key] = one
    results = [part.about for part in parts if "setup" in part.about]
    last = [one for one in asked if one.request == asked[-1].request]
    names = {about["review"]["name"] for about in results} | {one.job["name"] for one in last}
    setups = {about["setup"]["id"] for about in results} | {one.setup for one in last}
    return [
        one
        for one in latest.values()
        if one.kind and one.setup in setups and (one.job["name"] in names or one.kind == "left out")
    ]


def _seeds_done(parts: Sequence[Part]) -> dict[tuple[str, str, str], set[int]]:
    """By review (its id, and its file), setup, and rule or "" for the replay or repeat itself."""
    done = defaultdict(set)
    for part in parts:
        if part.kind in ("replays", "folds", "stops"):
            review, setup = part.about["review"], part.about["setup"]["id"]
            seeds = part.table["seed"].unique().to_pylist()
            rules = part.table["rule_id"].unique().to_pylist() if part.kind == "stops" else [""]
            for key in (review["id"], _file(review)):
                for rule in rules:
                    done[key, setup, rule].update(seeds)
    return done


def _file(record: dict[str, Any]) -> str:
    return repr([record["name"], record["path"], record["read"]])
