"""One number for a setup: what a sweeper optimises, and what callbacks are told."""

import math
from dataclasses import replace

from screensim.errors import ScreensimError
from screensim.metrics import CROSSVAL, REPLAY
from screensim.simulator.study.plan.identity import Identity
from screensim.simulator.study.plan.plan import Plan
from screensim.simulator.study.store.parts import (
    PLANS,
    Part,
    outcomes_in,
    replays_a_seed,
    result_parts,
)
from screensim.simulator.study.store.store import Store
from screensim.simulator.study.tables.results import Results
from screensim.simulator.summary import scores


def check_objective(kind: str, objective: str) -> None:
    known = [m.name for m in (CROSSVAL if kind == "crossval" else REPLAY).values() if m.better]
    if objective not in known:
        raise ScreensimError(f"objective is {objective!r}; choose from {', '.join(known)}.")


def objective_value(plan: Plan, identity: Identity, store: Store, objective: str) -> float:
    """The mean over the plan's reviews. Raises unless all have a value, as the rest are easier."""
    key, outcomes = plan.setups[identity].id, outcomes_in(store.read(PLANS, plan.id))
    if len({outcome["job"] for outcome in outcomes}) < len(plan.jobs):
        raise ScreensimError("a job did not finish.")
    seeds = {seed for job in plan.jobs for one in job.setups if one.id == key for seed in one.seeds}
    parts: list[Part] = []
    for outcome in (outcome for outcome in outcomes if key in outcome["setups"]):
        kind, reason = outcome["problems"].get(key, ("", ""))
        if kind == "failed":
            raise ScreensimError(reason)
        if outcome["review"] and not kind:
            folder = outcome["review"]["id"]
            parts += store.read(folder, key) + store.read(folder, kind="review")
    results = Results([_only(part, seeds) for part in parts])
    if not result_parts(parts, "replays", "folds"):
        raise ScreensimError("every review was left out.")
    if plan.kind == "crossval":
        table = scores.crossval_scores(results.crossval)
        table = table[table["setup"] == table["setup"].iloc[0]]  # RelRank's lowest star level.
    else:
        table = scores.replay_scores(results.runs)
    counted = results.reviews.loc[results.reviews["copy_of"] == "", "review"]
    values = table.loc[(table["metric"] == objective) & table["review"].isin(counted), "value"]
    if math.isnan(mean := float(values.mean(skipna=False))):
        raise ScreensimError(
            f"{objective} is blank for some replay, which ended early or excluded relevant records."
        )
    return mean


def _only(part: Part, seeds: set[int]) -> Part:
    if "seed" not in part.table.column_names:
        return part
    asked = part.table["seed"].to_numpy() // replays_a_seed(part)
    return replace(part, table=part.table.filter([seed in seeds for seed in asked]), packed=None)
