"""A study's stored parts as tables."""

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from screensim.errors import ScreensimError
from screensim.simulator.review import GROUP_CUTS, prevalence_group
from screensim.simulator.study import labels
from screensim.simulator.study.problems import (
    Asked,
    oldest_first,
    standing_problems,
    what_was_asked,
)
from screensim.simulator.study.store import FolderStore, Part

TABLES = ("runs", "stops", "curves", "reviews", "stragglers", "crossval", "problems")


def load_results(*folders: str | os.PathLike[str]) -> "Results":
    """The study in a folder, or several studies as one."""
    parts, damaged = [], []
    for folder in (Path(folder).expanduser() for folder in folders):
        store = FolderStore(folder)
        found = store.read()
        if not (found or store.damaged):
            raise ScreensimError(f"{folder} holds no study: there are no results in its store/.")
        parts += found
        damaged += store.damaged
    return Results(parts, damaged)


class Results:
    """A study's tables as pandas DataFrames, each made when it is first used.

    `runs`, `stops`, `curves`, `orders`, `reviews`, `stragglers`, `crossval` and `problems`, and
    those derived from them, such as `group_curves` and `rank_groups`.
    """

    def __init__(self, parts: Sequence[Part], damaged: Sequence[Path] = ()) -> None:
        self.parts, self.damaged = parts, damaged
        self.requests = oldest_first(parts, "request")

    @cached_property
    def runs(self) -> pd.DataFrame:
        table, keys = self._replays
        metrics = [name for name in table.column_names if "." not in name]
        return _frame(keys, table.select(metrics))

    @cached_property
    def orders(self) -> pd.DataFrame:
        """Each replay's rows of the review as they were screened, and their true labels."""
        table, keys = self._replays
        names = {"seed": "seed", "replay.order": "order", "replay.labels": "labels"}
        return _frame(
            keys, table.select(list(names)).rename_columns(names) if len(table) else table
        )

    @cached_property
    def curves(self) -> pd.DataFrame:
        table, keys = self._replays
        if not len(table):
            return pd.DataFrame()
        rows = np.repeat(np.arange(len(table)), pc.list_value_length(table["curve.recall"]))
        frame = pd.DataFrame(keys)
        text = [name for name, dtype in frame.dtypes.items() if dtype.kind == "O"]
        frame = frame.astype(dict.fromkeys(text, "category")).take(rows).reset_index(drop=True)
        points = {
            name.removeprefix("curve."): pc.list_flatten(table[name]).to_numpy()
            for name in table.column_names
            if name.startswith("curve.")
        }
        return frame.assign(seed=table["seed"].to_numpy()[rows], **points)

    @cached_property
    def stops(self) -> pd.DataFrame:
        asked = [
            key for request in self.requests for keys in request["rules"].values() for key in keys
        ]
        stops = _frame(*self._gather("stops", ("rule_id", asked))[::-1])
        if stops.empty:
            return stops
        # Only a rule's code or file can differ under one label.
        clash = stops.groupby(["rule", "target"])["rule_id"].transform("nunique") > 1
        stops.loc[clash, "rule"] += " [" + stops.loc[clash, "rule_id"].str[:6] + "]"
        return stops.drop(columns="rule_id")

    @cached_property
    def stragglers(self) -> pd.DataFrame:
        parts = [part for part in self.parts if part.kind == "stragglers"]
        parts.sort(key=lambda p: (self._rank(p), len(p.about["seeds"]), p.about["seeds"]))
        frames = [
            _frame(self._keys([part], [0] * len(part.table)), part.table).assign(
                n_seeds=len(part.about["seeds"])
            )
            for part in {self._rank(part): part for part in parts}.values()
            if len(part.table)
        ]
        return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame()

    @cached_property
    def crossval(self) -> pd.DataFrame:
        if not any(part.kind == "folds" for part in self.parts):
            return pd.DataFrame()
        from screensim.simulator.study.folds import crossval_table

        return crossval_table(*self._gather("folds", ("variant", [])))

    @cached_property
    def reviews(self) -> pd.DataFrame:
        hidden = ("id", "name", "path", "read")
        rows = [
            keys | {name: v for name, v in self._reviews[key].items() if name not in hidden}
            for key, keys in self._review_keys.items()
        ]
        return pd.DataFrame(rows)

    @cached_property
    def problems(self) -> pd.DataFrame:
        rows = []
        for _, job, review, setup, kind, reason in self._problems:
            name = self._review_keys.get(review["id"] if review else "", {}).get(
                "review", job["name"]
            )
            rows.append((name, self._setup_keys[setup]["setup"], kind, reason))
        for path in self.damaged:
            reason = f"{path} is damaged. The command that made it makes it again."
            rows.append((path.parent.name.rpartition("-")[0], "", "failed", reason))
        return pd.DataFrame(sorted(rows), columns=["review", "setup", "kind", "reason"])

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table but `orders`, by name."""
        from screensim.simulator.summary.tables import summarise

        tables = {name: getattr(self, name) for name in TABLES}
        return tables | summarise(tables)

    @cached_property
    def asked(self) -> list[Asked]:
        """How each job of each command went."""
        return list(what_was_asked(self.parts))

    @cached_property
    def configs(self) -> dict[str, dict[str, Any]]:
        """Each setup's resolved settings, by its label."""
        return {
            self._setup_keys[key]["setup"]: setup["config"]
            | ({"features_made_from": setup["features"]} if setup["features"] else {})
            for key, setup in self._setups.items()
        }

    def figure(self, name: str, **options: Any) -> Any:
        """One of the report's figures, as a matplotlib Figure."""
        from screensim.plots.figures import figure

        return figure(self.tables, name, **options)

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name.startswith("_") or hasattr(Results, name) or name not in self.tables:
            return object.__getattribute__(self, name)
        return self.tables[name]

    def __repr__(self) -> str:
        from screensim.plots.terminal import terminal_summary

        return terminal_summary(self.tables)

    @cached_property
    def _problems(self) -> list[Asked]:
        return standing_problems(self.parts, self.asked)

    @cached_property
    def _setups(self) -> dict[str, Any]:
        """In the order that they were first asked for, as the first is the baseline."""
        done = {p.about["setup"]["id"]: p.about["setup"] for p in self.parts if "setup" in p.about}
        wanted = {*done, *(problem.setup for problem in self._problems)}
        asked = [setup for request in self.requests for setup in request["setups"]]
        return {setup["id"]: setup for setup in asked if setup["id"] in wanted} | done

    @cached_property
    def _setup_keys(self) -> dict[str, dict[str, Any]]:
        return labels.setup_keys(self._setups.values())

    @cached_property
    def _reviews(self) -> dict[str, Any]:
        records = [part.about["review"] for part in self.parts if "setup" in part.about]
        records += [one.review for one in self._problems if one.kind == "left out" and one.review]
        return {record["id"]: record for record in sorted(records, key=repr)}

    @cached_property
    def _review_keys(self) -> dict[str, dict[str, Any]]:
        cuts = self.requests[-1]["group_cuts"] if self.requests else GROUP_CUTS
        named = labels.review_keys(self._reviews.values())
        return {
            key: {"review": keys["review"]}
            | {"group": prevalence_group(self._reviews[key]["prevalence"], cuts)}
            | keys
            for key, keys in sorted(named.items(), key=lambda item: item[1]["review"])
        }

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {key: rank for rank, key in enumerate([*self._setups, *self._review_keys])}

    @cached_property
    def _replays(self) -> tuple[pa.Table, dict[str, Any]]:
        return self._gather("replays")

    def _rank(self, part: Part) -> tuple[int, int]:
        setup, review = part.about["setup"]["id"], part.about["review"]["id"]
        return self._positions[setup], self._positions[review]

    def _gather(
        self, kind: str, further: tuple[str, list[str]] | None = None
    ) -> tuple[pa.Table, dict[str, Any]]:
        """All rows of a kind and their keys, once each, by setup, review, seed and `further`."""
        parts = [part for part in self.parts if part.kind == kind]
        if not parts:
            return pa.table({}), {}
        table = pa.concat_tables([part.table for part in parts], promote_options="permissive")
        owner = np.repeat(np.arange(len(parts)), [len(part.table) for part in parts])
        ranks = [*np.array([self._rank(part) for part in parts])[owner].T, table["seed"].to_numpy()]
        if further:
            column, known = table[further[0]], further[1]
            in_order = pa.array([*known, *sorted(column.unique().to_pylist())])
            ranks.append(pc.index_in(column, in_order).to_numpy())
        rows = np.lexsort(ranks[::-1])
        rows = rows[np.diff(np.array(ranks)[:, rows], prepend=-1).any(axis=0)]
        return table.take(rows), self._keys(parts, owner[rows])

    def _keys(self, parts: Sequence[Part], owner: Any) -> dict[str, Any]:
        rows = [
            self._review_keys[part.about["review"]["id"]]
            | self._setup_keys[part.about["setup"]["id"]]
            for part in parts
        ]
        return {name: pd.Series([row[name] for row in rows]).array.take(owner) for name in rows[0]}


def _frame(keys: dict[str, Any], table: pa.Table) -> pd.DataFrame:
    columns = {name: table[name].to_numpy() for name in table.column_names}
    return pd.DataFrame(keys | columns, copy=False)
