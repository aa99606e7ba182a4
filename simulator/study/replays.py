"""The work of `simulate` on one review: the replays, stops and stragglers that are missing."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from screensim.simulator.features.build import build_views
from screensim.simulator.features.corpus import Corpus
from screensim.simulator.replay.metrics import run_metrics
from screensim.simulator.replay.rules import start_rule
from screensim.simulator.replay.run import Replay, replay
from screensim.simulator.replay.start import check_review
from screensim.simulator.replay.stragglers import straggler_table
from screensim.simulator.review import Review
from screensim.simulator.stopping.provenance import provenance_of
from screensim.simulator.stopping.score import score_rules, stored_progress
from screensim.simulator.study.ledger import Ledger
from screensim.simulator.study.tasks import Task, by_features
from screensim.simulator.study.team import Team
from screensim.strategies.space import FeatureViews

Row = dict[str, Any]


def check(review: Review, task: Task) -> Task:
    """The task as it applies to this review. Raises if it does not."""
    check_review(review, task.protocol)
    provenance = provenance_of(task.setup["names"]["method"], task.extractor, task.protocol, review)
    start_rule(task.protocol.stop, review.labels, 0, 0, provenance)
    return replace(task, protocol=replace(task.protocol, provenance=provenance))


def work(ledger: Ledger, tasks: list[Task], corpus: Corpus, team: Team, stragglers: bool) -> None:
    for sharing in by_features(tasks):
        with ledger.attempt(*sharing):
            _work_on_features(ledger, sharing, corpus, team, stragglers)


def _work_on_features(
    ledger: Ledger, tasks: list[Task], corpus: Corpus, team: Team, stragglers: bool
) -> None:
    missing = [(task, seed) for task in tasks for seed in _rescore(ledger, task)]
    ledger.save()
    team.advance(sum(len(task.seeds) for task in tasks) - len(missing))
    if not (missing or (stragglers and any(_lacks_stragglers(ledger, task) for task in tasks))):
        return
    views = build_views(tasks[0].extractor, ledger.review, corpus)

    def units(plugins: bool) -> Iterator[Callable[[], None]]:
        for task, seed in missing:
            if task.has_plugins == plugins:
                yield partial(_replay, ledger, views, task, seed, team)

    team.share_out(units(plugins=False))
    for unit in units(plugins=True):  # One at a time, as a user's object may not be thread-safe.
        unit()
    ledger.save()
    if stragglers:
        ledger.refresh()  # Other jobs may have added seeds.
        for task in tasks:
            with ledger.attempt(task):
                _find_stragglers(ledger, views, task)


def _replay(ledger: Ledger, views: FeatureViews, task: Task, seed: int, team: Team) -> None:
    if task.id not in ledger.problems:
        with ledger.attempt(task):
            result = replay(ledger.review, views, task.protocol, seed, team.follow)
            row = _as_row(result, task)
            ledger.add(task, replays=[row])
            ledger.add(task, stops=_score(ledger.review, task, task.rules, row))
    team.advance(1)


def _as_row(result: Replay, task: Task) -> Row:
    progress, n = result.progress, result.n_screened
    never_screened = getattr(task.protocol.outliers, "action", None) == "never"
    flagged = result.flagged.sum() - result.flagged[progress.order[: progress.n_start]].sum()
    model_sums_at = np.flatnonzero(~np.isnan(result.model_sums).all(axis=1))
    detail = {
        "order": result.order,
        "labels": result.labels,
        "answers": progress.labels[:n],
        "pick_scores": progress.pick_scores[:n],
        "n_start": progress.n_start,
        "n_skipped": int(flagged) if never_screened else 0,
        "outlook_width": result.model_sums.shape[1] if len(result.model_sums) else 0,
        "outlook_at": model_sums_at,
        "outlook": result.model_sums[model_sums_at].ravel(),
    }
    return (
        {"seed": result.seed}
        | run_metrics(result)
        | {f"replay.{name}": value for name, value in detail.items()}
        | {f"curve.{name}": values for name, values in result.curve.items()}
    )


def _score(review: Review, task: Task, rules: dict[str, Any], row: Row) -> list[Row]:
    """Fresh replays are scored from their rows too, so that rescoring cannot differ."""
    order, answers, scores, n_start = (
        row[f"replay.{name}"] for name in ("order", "answers", "pick_scores", "n_start")
    )
    progress, model_sums = stored_progress(order, answers, scores, len(review), n_start), None
    if width := row["replay.outlook_width"]:
        model_sums = np.full((len(review) + 1, width), np.nan)
        model_sums[row["replay.outlook_at"]] = row["replay.outlook"].reshape(-1, width)
    seed, provenance, n_skipped = row["seed"], task.protocol.provenance, row["replay.n_skipped"]
    stops = score_rules(
        rules.values(), progress, len(order), review.labels, seed, provenance, model_sums, n_skipped
    )
    return [{"seed": seed, "rule_id": key, **stop} for key, stop in zip(rules, stops, strict=True)]


def _rescore(ledger: Ledger, task: Task) -> list[int]:
    """Score new rules on the stored orders, and give the seeds that still need a replay."""
    scored = {
        pair
        for part in ledger.stored("stops", task)
        for pair in zip(
            part.table["seed"].to_pylist(), part.table["rule_id"].to_pylist(), strict=True
        )
    }
    stored = _stored_replays(ledger, task)
    missing = [seed for seed in task.seeds if seed not in stored]
    for seed, (table, index) in stored.items():
        if rules := {key: rule for key, rule in task.rules.items() if (seed, key) not in scored}:
            row = {name: _value(table[name][index]) for name in table.column_names}
            if task.protocol.watch_model and not row["replay.outlook_width"]:
                missing.append(seed)  # A rule reads the model, which this replay did not record.
            else:
                with ledger.attempt(task):
                    ledger.add(task, stops=_score(ledger.review, task, rules, row))
    return missing


def _stored_replays(ledger: Ledger, task: Task) -> dict[int, tuple[pa.Table, int]]:
    """Each seed's table and row. Of two, the one that recorded the model."""
    tables = [part.table for part in ledger.stored("replays", task)]
    tables.sort(key=lambda table: table["replay.outlook_width"][0].as_py())
    return {s: (table, row) for table in tables for row, s in enumerate(table["seed"].to_pylist())}


def _value(cell: pa.Scalar) -> Any:
    return cell.values.to_numpy() if isinstance(cell, pa.ListScalar) else cell.as_py()


def _lacks_stragglers(ledger: Ledger, task: Task) -> bool:
    seeds = sorted(_stored_replays(ledger, task))
    done = [part.about["seeds"] for part in ledger.stored("stragglers", task)]
    return bool(seeds) and seeds not in done


def _find_stragglers(ledger: Ledger, views: FeatureViews, task: Task) -> None:
    if _lacks_stragglers(ledger, task):
        stored = dict(sorted(_stored_replays(ledger, task).items()))
        orders = [_value(table["replay.order"][index]) for table, index in stored.values()]
        frame = straggler_table(ledger.review, views, orders)
        table = pa.Table.from_pandas(frame, preserve_index=False)
        ledger.save_table("stragglers", task, table, seeds=list(stored))
