"""Deciding whether stored results are those of a setup or rule as it is now.

No hash of a user's code is complete, so some stored work is repeated and compared. What comes out
otherwise gets a new id, and stands beside the old results.
"""

import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from screensim.simulator.study.plan.identity import Identity, identity_of
from screensim.simulator.study.plan.plan import Job, Plan
from screensim.simulator.study.plan.setups import Setup
from screensim.simulator.study.run.features import review_for
from screensim.simulator.study.run.job_store import review_id
from screensim.simulator.study.run.workers import Workers
from screensim.simulator.study.store.parts import PLANS, Part, outcomes_in, plans_in, result_parts
from screensim.simulator.study.store.store import Store

Ids = dict[Identity, str]
Verdicts = dict[str, bool]  # By id: whether its work came out as stored. Absent if none was done.
_COMPARED = {
    "replays": ("replay.order", "replay.pick_scores", "curve.yield", "curve.burden"),
    "folds": ("auc", "auprc", "recall", "precision"),
    "features": ("digest",),
    "stops": ("stopped_at", "fired"),
}


def match_stored(plan: Plan, store: Store, workers: Workers) -> Plan:
    """The plan, with each setup and rule under the id of the stored results that it repeats."""
    earlier, check = store.plans(), _Check(plan, store, workers)
    doubtful = [
        identity
        for identity, setup in plan.setups.items()
        if setup.record["has_plugins"]
        or setup.outside_features
        or any(
            record["id"].endswith(identity.description)
            and record["fingerprint"] != setup.record["fingerprint"]
            for one in earlier
            for record in one["setups"]
        )
    ]
    stored = [part.owner for one in doubtful for part in store.read(owner=one.description)]
    check.setup_ids = _choose(doubtful, stored, check.setups)
    stored = [key for one in earlier for keys in one["rules"].values() for key in keys]
    rule_ids = _choose(check.plugin_rules.values(), stored, check.rules)
    jobs = [replace(j, setups=[check.named(one, rule_ids) for one in j.setups]) for j in plan.jobs]
    return replace(plan, jobs=jobs)


def _choose(
    identities: Iterable[Identity], stored: list[str], judge: Callable[[Ids], Verdicts]
) -> Ids:
    """For each, the stored id whose work it repeats, or else a new one."""
    known = list(dict.fromkeys(stored))
    own = {one: [one.id(version) for version in range(len(known) + 1)] for one in identities}
    untried = {
        one: [key for key in reversed(ids) if key in known]
        + [
            key
            for key in known
            if key.endswith(one.description) and not any(key in other for other in own.values())
        ]
        for one, ids in own.items()
    }
    chosen: Ids = {}
    while any(untried.values()):
        trying: Ids = {}
        for one, keys in untried.items():
            if keys and keys[0] not in trying.values():
                trying[one] = keys.pop(0)
        verdicts = judge(trying)
        for one, key in trying.items():
            if verdicts.get(key, key in own[one]) and key not in chosen.values():
                chosen[one], untried[one] = key, []
    return {one: next(key for key in own[one] if key not in known) for one in own} | chosen


@dataclass
class _Check:
    plan: Plan
    store: Store
    workers: Workers

    def __post_init__(self) -> None:
        self.setup_ids: Ids = {}
        self.plugin_rules = {
            key: identity
            for setup in self.plan.setups.values()
            if "rules" in setup.plugins
            for key, rule in setup.rules.items()
            if (identity := identity_of(rule)).fingerprint
        }

    def named(self, setup: Setup, rule_ids: Ids) -> Setup:
        record = setup.record.copy()
        record["id"] = self.setup_ids.get(setup.identity, setup.id)
        new = {key: rule_ids[one] for key, one in self.plugin_rules.items() if one in rule_ids}
        return replace(
            setup, record=record, rules={new.get(k, k): r for k, r in setup.rules.items()}
        )

    def setups(self, ids: Ids) -> Verdicts:
        """Repeat a seed on the smallest review, and on each that this code is new to."""
        self.setup_ids, work = ids, []
        for identity, key in ids.items():
            setup = replace(self.named(self.plan.setups[identity], {}), rules={})
            stored = {
                p.folder: p for p in result_parts(self.store.read(owner=key), "replays", "folds")
            }
            by_size = sorted(stored.values(), key=lambda part: part.header["review"]["n_records"])
            found = [part for part in by_size if part.folder in self._jobs] or by_size[:1]
            for part in found:
                repeats = (
                    (part is found[0] and setup.record["has_plugins"])
                    or "stop" in setup.plugins  # It may not have fired on the smallest.
                    or (part.folder, key, setup.record["fingerprint"]) not in self._tried
                )
                seeds = tuple(part.table["seed"].to_pylist()[:repeats])
                if (seeds or setup.outside_features) and (job := self._job_for(part)):
                    work.append(replace(job, setups=[replace(setup, seeds=seeds, per_replay=True)]))
        return self._repeat(work, [])

    def rules(self, ids: Ids) -> Verdicts:
        """Ask them about every stored order again, which needs no refitting."""
        work, orders = [], []
        for folder, job in self._jobs.items():
            for setup in job.setups:
                setup = self.named(setup, ids)
                rules = {key: rule for key, rule in setup.rules.items() if key in ids.values()}
                if rules and (stored := self.store.read(folder, setup.id)):
                    work.append(replace(job, setups=[replace(setup, seeds=(), rules=rules)]))
                    orders += result_parts(stored, "replays", "features")
        return self._repeat(work, orders)

    def _repeat(self, jobs: list[Job], given: list[Part]) -> Verdicts:
        again, verdicts = Store(given), dict[str, bool]()
        if jobs:
            plan = replace(self.plan, jobs=jobs, earlier=[], stragglers=False, id=uuid.uuid4().hex)
            self.workers.run(plan, again, quiet=True)
        for part in result_parts(again.parts[len(given) :], *_COMPARED):
            stored = result_parts(self.store.read(part.folder, part.owner), part.kind)
            before = {key: values for one in stored for key, values in _rows(one)}
            for key, values in _rows(part):
                if key in before:
                    owner = key[-1] or part.owner
                    verdicts[owner] = verdicts.get(owner, True) and values == before[key]
        for outcome in outcomes_in(again.parts):  # What once worked, and now fails, has changed.
            for setup in jobs[outcome["job"]].setups:
                if setup.id in outcome["problems"]:
                    verdicts |= dict.fromkeys(setup.rules or [setup.id], False)
        return verdicts

    @cached_property
    def _jobs(self) -> dict[str, Job]:
        """By their reviews' ids."""
        jobs = {}
        for job in self.plan.jobs:
            with suppress(Exception):  # Its own job will report that.
                review = review_for(self.plan, job)
                jobs[review_id(review)] = replace(job, review=review)
        return jobs

    def _job_for(self, part: Part) -> Job | None:
        """A review that this plan does not name will do, if its file is as it was."""
        if part.folder in self._jobs:
            return self._jobs[part.folder]
        job = Job(part.header["review"]["path"], part.header["review"]["read"], [])
        with suppress(Exception):
            return job if review_id(job.load()) == part.folder else None
        return None

    @cached_property
    def _tried(self) -> set[tuple[str, str, str]]:
        """Each review, setup and fingerprint that has been run or checked together."""
        parts = self.store.read(PLANS)
        setups = {plan["id"]: plan["setups"] for plan in plans_in(parts)}
        return {
            (outcome["review"]["id"], setup["id"], setup["fingerprint"])
            for outcome in outcomes_in(parts)
            if outcome["review"]
            for setup in setups.get(outcome["plan"], [])
        }


def _rows(part: Part) -> Iterator[tuple[tuple[Any, ...], list[Any]]]:
    """Each row's keys, the last of which is its rule if any, and the values that are compared."""
    keys, columns = ("seed", "variant", "rule_id"), _COMPARED[part.kind]
    table = part.whole()
    present = [name for name in (*keys, *columns) if name in table.column_names]
    for row in table.select(present).to_pylist():
        values = [repr(float(v) if isinstance(v, int) else v) for v in map(row.get, columns)]
        yield tuple(map(row.get, keys)), values
