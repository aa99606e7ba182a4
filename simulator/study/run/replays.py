"""The work of `simulate` on one review: the replays, stops and stragglers that are missing."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np
import pyarrow as pa

from screensim.arrays import Ints32
from screensim.simulator.replay.knowledge import new_records, own_views
from screensim.simulator.replay.metrics import run_metrics
from screensim.simulator.replay.rules import start_rule, start_switch
from screensim.simulator.replay.run import Replay, replay
from screensim.simulator.replay.start import check_review, replay_seeds
from screensim.simulator.replay.stragglers import Oddities, straggler_columns
from screensim.simulator.review import Review
from screensim.simulator.stopping.provenance import provenance_of
from screensim.simulator.stopping.score import score_rules, stored_progress
from screensim.simulator.study.plan.plan import Plan
from screensim.simulator.study.plan.setups import Setup, by_features
from screensim.simulator.study.run.features import kept_views, lacks_digest, views_for
from screensim.simulator.study.run.job_store import JobStore
from screensim.simulator.study.run.threads import Threads
from screensim.simulator.study.store.parts import Part, stored_row

Row = dict[str, Any]


def check(review: Review, setup: Setup) -> Setup:
    """The setup as it applies to this review. Raises if it does not."""
    protocol, review = setup.protocol, new_records(review, setup.protocol.earlier)
    check_review(review, protocol)
    provenance = provenance_of(setup.record["names"]["method"], setup.extractor, protocol, review)
    start_rule(protocol.stop, review.labels, 0, 0, provenance)
    start_switch(protocol.switch, review.labels, 0, 0, provenance)
    seeds = setup.seeds if setup.per_replay else replay_seeds(review, protocol.start, setup.seeds)
    protocol = replace(protocol, provenance=provenance)
    return replace(setup, protocol=protocol, review=review, seeds=seeds, per_replay=True)


def work(plan: Plan, store: JobStore, setups: list[Setup], threads: Threads) -> None:
    for sharing in by_features(setups):
        with store.attempt(*sharing):
            _work_on_features(plan, store, sharing, threads)
    for setup in setups:
        keep_titles(store, setup)


def keep_titles(store: JobStore, setup: Setup) -> None:
    """Those of the relevant records, for discovery.csv."""
    if store.stored(setup, "replays") and not store.has_alike(setup, "titles"):
        review = setup.review or store.review
        relevant = np.flatnonzero(review.labels == 1)
        titles = pa.array([review.titles[i] for i in relevant.tolist()], pa.string())
        columns = [pa.array(review.rows[relevant]), titles]
        store.save_table("titles", setup, pa.Table.from_arrays(columns, ["record", "title"]))


def _work_on_features(plan: Plan, store: JobStore, setups: list[Setup], threads: Threads) -> None:
    review = setups[0].review or store.review
    missing = [(setup, seed) for setup in setups for seed in rescore(store, setup)]
    store.save()
    asked = sum(len(setup.seeds) * _share(review, setup) for setup in setups)
    threads.advance(asked - sum(_share(review, setup) for setup, _ in missing))
    if not missing and not any(
        lacks_digest(store, setup) or (plan.stragglers and _lacks_stragglers(store, setup))
        for setup in setups
    ):
        return
    views = views_for(plan, store, setups)
    by_key = {setups[0].features_key: views}
    for setup in {setup.id: setup for setup, _ in missing}.values():
        if (switch := setup.protocol.switch) and (key := setup.second_features_key) not in by_key:
            with store.attempt(setup):
                by_key[key] = kept_views(plan, store, setup, switch.features, key)

    def one_replay(setup: Setup, seed: int) -> None:
        share, second = _share(review, setup), by_key.get(setup.second_features_key)

        def follow(done: Callable[[], float]) -> None:
            threads.follow(lambda: share * done())

        if setup.id not in store.problems:
            with store.attempt(setup):
                result = replay(review, views, setup.protocol, seed, follow, second)
                add_replay(store, setup, result, _design_columns(review, result, setup))
        threads.advance(share)

    alone = store.job.is_brief(review)
    compiled = (partial(one_replay, *m) for m in missing if not (alone or m[0].interpreted))
    threads.share_out(compiled, by_key.values())
    for setup, seed in missing:
        if alone or setup.interpreted:  # One at a time, as a user's object may not be thread-safe.
            one_replay(setup, seed)
    store.save()
    if plan.stragglers:
        store.refresh()  # Other jobs may have added seeds.
        oddities = Oddities(review, own_views(views, review))
        for setup in setups:
            with store.attempt(setup):
                _find_stragglers(store, oddities, setup)


def _share(review: Review, setup: Setup) -> float:
    """How much of a seed that was asked for one replay is."""
    return 1 / review.n_relevant if setup.protocol.start.each_relevant else 1


def _design_columns(review: Review, result: Replay, setup: Setup) -> Row:
    row: Row = {}
    if setup.protocol.start.each_relevant:
        row["repeat"] = result.seed // review.n_relevant
        row["start_record"] = int(review.rows[result.order[0]])
    if setup.protocol.switch:
        row["switched_at"] = math.nan if result.switched_at is None else float(result.switched_at)
    return row


def add_replay(store: JobStore, setup: Setup, result: Replay, columns: Row) -> None:
    review = setup.review or store.review
    row = _as_row(review, result, setup) | columns
    store.add(setup, replays=[row])
    store.add(setup, stops=_score(review, setup, setup.rules, row))


def _as_row(review: Review, result: Replay, setup: Setup) -> Row:
    progress, n = result.progress, result.n_screened
    never_screened = getattr(setup.protocol.outliers, "action", None) == "never"
    flagged = result.flagged.sum() - result.flagged[progress.order[: progress.n_start]].sum()
    model_sums_at = np.flatnonzero(~np.isnan(result.model_sums).all(axis=1))
    detail = {
        "order": review.rows[result.order].astype(np.int32),
        "labels": result.labels,
        "answers": progress.labels[:n],
        "pick_scores": progress.pick_scores[:n],
        "n_start": progress.n_start,
        "n_skipped": int(flagged) if never_screened else 0,
        "model_sums_width": result.model_sums.shape[1] if len(result.model_sums) else 0,
        "model_sums_at": model_sums_at,
        "model_sums": result.model_sums[model_sums_at].ravel(),
    }
    return (
        {"seed": result.seed}
        | run_metrics(result, setup.protocol.screeners)
        | {f"replay.{name}": value for name, value in detail.items()}
        | {f"curve.{name}": values for name, values in result.curve.items()}
    )


def _score(review: Review, setup: Setup, rules: dict[str, Any], row: Row) -> list[Row]:
    """Fresh replays are scored from their rows too, so that rescoring cannot differ."""
    order, answers, scores, n_start = (
        row[f"replay.{name}"] for name in ("order", "answers", "pick_scores", "n_start")
    )
    order = _records(review, order)
    progress, model_sums = stored_progress(order, answers, scores, len(review), n_start), None
    if width := row["replay.model_sums_width"]:
        model_sums = np.full((len(review) + 1, width), np.nan)
        model_sums[row["replay.model_sums_at"]] = row["replay.model_sums"].reshape(-1, width)
    seed, provenance, n_skipped = row["seed"], setup.protocol.provenance, row["replay.n_skipped"]
    stops = score_rules(
        rules.values(), progress, len(order), review.labels, seed, provenance, model_sums, n_skipped
    )
    return [{"seed": seed, "rule_id": key, **stop} for key, stop in zip(rules, stops, strict=True)]


def rescore(store: JobStore, setup: Setup) -> list[int]:
    """Score new rules on the stored orders, and give the seeds that still need a replay."""
    scored = {
        pair
        for part in store.stored(setup, "stops")
        for pair in zip(
            part.table["seed"].to_pylist(), part.table["rule_id"].to_pylist(), strict=True
        )
    }
    stored = _stored_replays(store, setup)
    missing = [seed for seed in setup.seeds if seed not in stored]
    whole = lru_cache(1)(Part.whole)
    for seed, (part, index) in stored.items():
        if rules := {key: rule for key, rule in setup.rules.items() if (seed, key) not in scored}:
            row = stored_row(whole(part), index)
            if setup.protocol.watch_model and not row["replay.model_sums_width"]:
                missing.append(seed)  # A rule reads the model, which this replay did not record.
            else:
                with store.attempt(setup):
                    store.add(setup, stops=_score(setup.review or store.review, setup, rules, row))
    return missing


def _stored_replays(store: JobStore, setup: Setup) -> dict[int, tuple[Part, int]]:
    """Each seed's part and row. Of two, the one that recorded the model."""
    parts = store.stored(setup, "replays")
    parts.sort(key=lambda part: part.table["replay.model_sums_width"][0].as_py())
    return {
        s: (part, row) for part in parts for row, s in enumerate(part.table["seed"].to_pylist())
    }


def _records(review: Review, rows: Ints32) -> Ints32:
    """A stored order holds the file's rows."""
    return rows if review.merged_rows is None else review.merged_rows[rows].astype(np.int32)


def _lacks_stragglers(store: JobStore, setup: Setup) -> bool:
    seeds = sorted(_stored_replays(store, setup))
    done = [part.header["seeds"] for part in store.stored(setup, "stragglers")]
    return bool(seeds) and seeds not in done


def _find_stragglers(store: JobStore, oddities: Oddities, setup: Setup) -> None:
    if _lacks_stragglers(store, setup):
        review = oddities.review
        stored = dict(sorted(_stored_replays(store, setup).items()))
        rows = [part.table["replay.order"][row].values.to_numpy() for part, row in stored.values()]
        orders = [_records(review, one) for one in rows]
        table = pa.table(straggler_columns(oddities, orders))
        store.save_table("stragglers", setup, table, seeds=list(stored))
