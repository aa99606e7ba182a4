"""The work of `simulate` on one review: the replays, stops and stragglers that are missing."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from screensim.arrays import Ints32
from screensim.simulator.replay.metrics import run_metrics
from screensim.simulator.replay.rules import start_rule
from screensim.simulator.replay.run import Replay, replay
from screensim.simulator.replay.start import check_review
from screensim.simulator.replay.stragglers import straggler_table
from screensim.simulator.review import Review
from screensim.simulator.stopping.provenance import provenance_of
from screensim.simulator.stopping.score import score_rules, stored_progress
from screensim.simulator.study.plan.plan import Plan
from screensim.simulator.study.plan.setups import Setup, by_features
from screensim.simulator.study.run.features import lacks_digest, views_for
from screensim.simulator.study.run.job_store import JobStore
from screensim.simulator.study.run.threads import Threads
from screensim.strategies.space import FeatureViews

Row = dict[str, Any]


def check(review: Review, setup: Setup) -> Setup:
    """The setup as it applies to this review. Raises if it does not."""
    check_review(review, setup.protocol)
    provenance = provenance_of(
        setup.record["names"]["method"], setup.extractor, setup.protocol, review
    )
    start_rule(setup.protocol.stop, review.labels, 0, 0, provenance)
    return replace(setup, protocol=replace(setup.protocol, provenance=provenance))


def work(plan: Plan, store: JobStore, setups: list[Setup], threads: Threads) -> None:
    for sharing in by_features(setups):
        with store.attempt(*sharing):
            _work_on_features(plan, store, sharing, threads)
    for setup in setups:
        if store.stored(setup, "replays") and not store.stored(setup, "titles"):
            store.save_table("titles", setup, _relevant_titles(store.review))


def _relevant_titles(review: Review) -> pa.Table:
    relevant = np.flatnonzero(review.labels == 1)
    return pa.table(
        {"record": review.rows[relevant], "title": [review.titles[i] for i in relevant]}
    )


def _work_on_features(plan: Plan, store: JobStore, setups: list[Setup], threads: Threads) -> None:
    missing = [(setup, seed) for setup in setups for seed in _rescore(store, setup)]
    store.save()
    threads.advance(sum(len(setup.seeds) for setup in setups) - len(missing))
    if not missing and not any(
        lacks_digest(store, setup) or (plan.stragglers and _lacks_stragglers(store, setup))
        for setup in setups
    ):
        return
    views = views_for(plan, store, setups)

    def units(plugins: bool) -> Iterator[Callable[[], None]]:
        for setup, seed in missing:
            if setup.interpreted == plugins:
                yield partial(_replay, store, views, setup, seed, threads)

    threads.share_out(units(plugins=False))
    for unit in units(plugins=True):  # One at a time, as a user's object may not be thread-safe.
        unit()
    store.save()
    if plan.stragglers:
        store.refresh()  # Other jobs may have added seeds.
        for setup in setups:
            with store.attempt(setup):
                _find_stragglers(store, views, setup)


def _replay(
    store: JobStore, views: FeatureViews, setup: Setup, seed: int, threads: Threads
) -> None:
    if setup.id not in store.problems:
        with store.attempt(setup):
            result = replay(store.review, views, setup.protocol, seed, threads.follow)
            row = _as_row(store.review, result, setup)
            store.add(setup, replays=[row])
            store.add(setup, stops=_score(store.review, setup, setup.rules, row))
    threads.advance(1)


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
        | run_metrics(result)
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


def _rescore(store: JobStore, setup: Setup) -> list[int]:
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
    for seed, (table, index) in stored.items():
        if rules := {key: rule for key, rule in setup.rules.items() if (seed, key) not in scored}:
            row = stored_row(table, index)
            if setup.protocol.watch_model and not row["replay.model_sums_width"]:
                missing.append(seed)  # A rule reads the model, which this replay did not record.
            else:
                with store.attempt(setup):
                    store.add(setup, stops=_score(store.review, setup, rules, row))
    return missing


def _stored_replays(store: JobStore, setup: Setup) -> dict[int, tuple[pa.Table, int]]:
    """Each seed's table and row. Of two, the one that recorded the model."""
    tables = [part.table for part in store.stored(setup, "replays")]
    tables.sort(key=lambda table: table["replay.model_sums_width"][0].as_py())
    return {s: (table, row) for table in tables for row, s in enumerate(table["seed"].to_pylist())}


def stored_row(table: pa.Table, index: int) -> Row:
    return {name: _value(table[name][index]) for name in table.column_names}


def _records(review: Review, rows: Ints32) -> Ints32:
    """A stored order holds the file's rows."""
    return rows if review.merged_rows is None else review.merged_rows[rows].astype(np.int32)


def _value(cell: pa.Scalar) -> Any:
    return cell.values.to_numpy() if isinstance(cell, pa.ListScalar) else cell.as_py()


def _lacks_stragglers(store: JobStore, setup: Setup) -> bool:
    seeds = sorted(_stored_replays(store, setup))
    done = [part.header["seeds"] for part in store.stored(setup, "stragglers")]
    return bool(seeds) and seeds not in done


def _find_stragglers(store: JobStore, views: FeatureViews, setup: Setup) -> None:
    if _lacks_stragglers(store, setup):
        stored = dict(sorted(_stored_replays(store, setup).items()))
        rows = [_value(table["replay.order"][index]) for table, index in stored.values()]
        orders = [_records(store.review, one) for one in rows]
        frame = straggler_table(store.review, views, orders)
        table = pa.Table.from_pandas(frame, preserve_index=False)
        store.save_table("stragglers", setup, table, seeds=list(stored))
