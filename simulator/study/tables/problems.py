"""What a study was asked for and does not hold, and why."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from screensim.simulator.study.store.parts import (
    JobRecord,
    Part,
    ReviewRecord,
    outcomes_in,
    plans_in,
    replays_a_seed,
    result_parts,
)

UNFINISHED = "Not finished. The same command with the same out goes on from here."


class Status(NamedTuple):
    """One review under one setup. `kind` is "left out", "failed", or "" if all is there."""

    plan: str
    job: JobRecord
    review: ReviewRecord | None  # None unless the job read it and ran to its end.
    setup: str
    kind: str
    reason: str


def statuses(parts: Sequence[Part]) -> Iterator[Status]:
    """Judged by the results that are there, so a killed job or a lost file shows too."""
    outcomes = {
        (one["plan"], one["job"], setup): one
        for one in outcomes_in(parts)
        for setup in one["setups"] or [""]
    }
    seeds = _seeds_done(parts)
    for plan in plans_in(parts):
        for index, job in enumerate(plan["jobs"]):
            for setup, wanted in job["seeds"].items():
                outcome = outcomes.get((plan["id"], index, setup)) or outcomes.get(
                    (plan["id"], index, "")
                )
                review, problems = (
                    (outcome["review"], outcome["problems"]) if outcome else (None, {})
                )
                key, rules = review["id"] if review else _file(job), ["", *plan["rules"][setup]]
                done = all(seeds[key, setup, rule].issuperset(wanted) for rule in rules)
                kind, reason = problems.get(setup, ("", "") if done else ("failed", UNFINISHED))
                yield Status(plan["id"], job, review, setup, kind, reason)


def standing_problems(parts: Sequence[Part], statuses: Sequence[Status]) -> list[Status]:
    """The last word on each review and setup.

    A review or setup that only ever failed, such as a plug-in before it was mended, is forgotten
    once a later command goes on without it.
    """
    latest: dict[tuple[str, str], Status] = {}
    for one in statuses:
        before = latest.get(key := (_file(one.job), one.setup))
        if not (before and before.kind and before.plan == one.plan):
            latest[key] = one
    results = [part.header for part in result_parts(parts, "replays", "folds")]
    last = [one for one in statuses if one.plan == statuses[-1].plan]
    names = {header["review"]["name"] for header in results} | {one.job["name"] for one in last}
    setups = {header["setup"]["id"] for header in results} | {one.setup for one in last}
    return [
        one
        for one in latest.values()
        if one.kind and one.setup in setups and (one.job["name"] in names or one.kind == "left out")
    ]


def _seeds_done(parts: Sequence[Part]) -> dict[tuple[str, str, str], set[int]]:
    """By review (its id, and its file), setup, and rule or "" for the replay or repeat itself."""
    stored = defaultdict(set)
    for part in result_parts(parts, "replays", "folds", "stops"):
        seeds, width = part.table["seed"].to_pylist(), replays_a_seed(part)
        rules = set(part.table["rule_id"].to_pylist()) if part.kind == "stops" else [""]
        for key in (part.folder, _file(part.header["review"])):
            for rule in rules:
                stored[key, part.owner, rule, width].update(seeds)
    done: dict[tuple[str, str, str], set[int]] = defaultdict(set)
    for (key, setup, rule, width), own in stored.items():
        if width > 1:
            own = {seed for seed, n in Counter(seed // width for seed in own).items() if n == width}
        done[key, setup, rule] |= own
    return done


def _file(record: JobRecord | ReviewRecord) -> str:
    return repr([record["name"], record["path"], record["read"]])
