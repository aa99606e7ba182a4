"""The work of `crossval` on one review. Each fold's metrics are kept, so repeats can be added."""

from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from screensim.simulator.crossval.folds import check_crossval
from screensim.simulator.crossval.metrics import METRICS
from screensim.simulator.crossval.run import Repeat, fold_metrics, summarise_repeats
from screensim.simulator.features.build import build_views
from screensim.simulator.features.corpus import Corpus
from screensim.simulator.review import Review
from screensim.simulator.study.ledger import Ledger
from screensim.simulator.study.store import StoreError
from screensim.simulator.study.tasks import Task, by_features
from screensim.simulator.study.team import Team
from screensim.strategies.space import FeatureViews


def check(review: Review, task: Task) -> Task:
    check_crossval(review)
    return task


def work(ledger: Ledger, tasks: list[Task], corpus: Corpus, team: Team, stragglers: bool) -> None:
    missing = {task.id: set(task.seeds) for task in tasks}
    for task in tasks:
        for part in ledger.stored("folds", task):
            missing[task.id] -= set(part.table["seed"].to_pylist())
        team.advance(len(task.seeds) - len(missing[task.id]))
    ready: list[tuple[Task, FeatureViews]] = []
    for sharing in by_features([task for task in tasks if missing[task.id]]):
        with ledger.attempt(*sharing):
            views = build_views(sharing[0].extractor, ledger.review, corpus)
            ready += [(task, views) for task in sharing]

    def repeat(seed: int, plugins: bool) -> None:
        due = [(t, v) for t, v in ready if t.has_plugins == plugins and seed in missing[t.id]]
        _repeat(ledger, [(t, v) for t, v in due if t.id not in ledger.problems], seed)
        team.advance(len(due))

    seeds = sorted(set().union(*missing.values()))
    team.share_out(partial(repeat, seed, plugins=False) for seed in seeds)
    for seed in seeds:  # One at a time, as a user's object may not be thread-safe.
        repeat(seed, plugins=True)


def _repeat(ledger: Ledger, due: list[tuple[Task, FeatureViews]], seed: int) -> None:
    """Methods go together, to share their fits, and apart only to find which of them fails."""
    if len(due) > 1:
        try:
            _measure(ledger, due, seed)
            return
        except StoreError:
            raise
        except Exception:
            pass
    for task, views in due:
        with ledger.attempt(task):
            _measure(ledger, [(task, views)], seed)


def _measure(ledger: Ledger, due: list[tuple[Task, FeatureViews]], seed: int) -> None:
    repeats = fold_metrics(ledger.review, [(v, task.protocol.learner) for task, v in due], seed)
    for (task, _), (values, unconverged) in zip(due, repeats, strict=True):
        rows = [
            {"seed": seed, "variant": variant, "unconverged_fits": unconverged}
            | dict(zip(METRICS, folds.T.tolist(), strict=True))
            for variant, folds in values.items()
        ]
        ledger.add(task, folds=rows)


def crossval_table(table: pa.Table, keys: dict[str, Any]) -> pd.DataFrame:
    """From rows of folds, sorted by setup, review and seed, to each metric's mean and deviation."""
    rows = pd.DataFrame(keys)
    seeds, variants, unconverged = (
        table[name].to_pylist() for name in ("seed", "variant", "unconverged_fits")
    )
    values = np.stack([np.stack(table[name].to_numpy()) for name in METRICS], axis=-1)
    starts = rows.drop_duplicates(["setup", "review"]).index
    frames = []
    for start, end in pairwise([*starts, len(rows)]):
        repeats: dict[int, Repeat] = {}
        for row in range(start, end):
            repeat = repeats.setdefault(seeds[row], Repeat({}, unconverged[row]))
            repeat.values[variants[row]] = values[row]
        summary = summarise_repeats(list(repeats.values())).assign(repeats=len(repeats))
        frames.append(summary.set_axis([start] * len(summary)))
    summaries = pd.concat(frames)
    result = pd.concat([rows.loc[summaries.index], summaries], axis=1).reset_index(drop=True)
    # RelRank's lowest star level cuts at 0 as every method does, so it keeps the method's name.
    variant = result.pop("variant")
    lowest = variant.groupby(result["setup"]).transform("first")
    result.loc[variant != lowest, "method"] += ", " + variant
    result.loc[variant != "", "setup"] += ", " + variant
    return result
