"""A study's stored parts as tables."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import deepcopy
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from screensim.arrays import Ints
from screensim.errors import ScreensimError
from screensim.simulator.review import GROUP_CUTS, prevalence_group
from screensim.simulator.study.store.copies import originals
from screensim.simulator.study.store.merging import merged
from screensim.simulator.study.store.migration import with_stops_remeasured
from screensim.simulator.study.store.parts import (
    Part,
    ResultHeader,
    ReviewRecord,
    SetupRecord,
    plans_in,
    result_parts,
    trials_in,
)
from screensim.simulator.study.store.store import FolderStore
from screensim.simulator.study.tables import labels
from screensim.simulator.study.tables.frames import columns_of, frame, spread
from screensim.simulator.study.tables.keys import with_keys
from screensim.simulator.study.tables.problems import Status, standing_problems, statuses
from screensim.simulator.study.tables.rows import Rows, gather
from screensim.simulator.summary.discovery import discovery_times

TABLES = (
    *("runs", "stops", "forecasts", "reviews", "discovery", "stragglers"),
    *("crossval", "trials", "problems"),
)
REPLAYS_AT_ONCE = 600  # Of curves and orders, to spare memory.


def load_results(*folders: str | os.PathLike[str]) -> Results:
    """The study in a folder, or several studies as one."""
    return read_results(*(FolderStore(Path(folder).expanduser()) for folder in folders))


def read_results(*stores: FolderStore) -> Results:
    parts: list[Part] = []
    damaged = []
    for store in stores:
        found = with_stops_remeasured(store.read())
        if not (found or store.damaged):
            raise ScreensimError(f"{store.out} holds no study: there are no results in its store/.")
        parts = merged(parts, found)
        damaged += store.damaged
    return Results(parts, damaged)


class Results:
    """A study's tables as pandas DataFrames, each made when it is first used.

    `runs`, `stops`, `curves`, `forecasts`, `orders`, `reviews`, `discovery`, `stragglers`,
    `crossval`, `trials` and `problems`, and those derived from them, such as `group_curves`.
    """

    def __init__(self, parts: Sequence[Part], damaged: Sequence[Path] = ()) -> None:
        self.parts, self.damaged = parts, damaged
        self.plans = plans_in(parts)

    @cached_property
    def runs(self) -> pd.DataFrame:
        names = self._replays.table.column_names
        return self._frame(self._replays, [name for name in names if "." not in name])

    @cached_property
    def orders(self) -> pd.DataFrame:
        """Each replay's rows of the review as they were screened, and their true labels."""
        orders = self._frame(self._replays, ["seed", "replay.order", "replay.labels"])
        return orders.rename(columns=lambda name: name.removeprefix("replay."))

    @cached_property
    def curves(self) -> pd.DataFrame:
        return self._curves(slice(None)) if len(self._replays.table) else pd.DataFrame()

    def curves_in_pieces(self) -> Iterator[pd.DataFrame]:
        """`curves`, for a few replays at a time."""
        if len(self._replays.table) > REPLAYS_AT_ONCE:
            for first in range(0, len(self._replays.table), REPLAYS_AT_ONCE):
                yield self._curves(slice(first, first + REPLAYS_AT_ONCE))
        elif len(self._replays.table):
            yield self.curves

    @cached_property
    def forecasts(self) -> pd.DataFrame:
        from screensim.simulator.summary.forecast import STORED, forecast_table

        if not len(self._replays.table):
            return pd.DataFrame()
        return forecast_table(self._frame(self._replays, STORED), self.configs)

    @cached_property
    def stops(self) -> pd.DataFrame:
        asked = [key for plan in self.plans for keys in plan["rules"].values() for key in keys]
        rows = self._gather("stops", "rule_id", asked)
        if not len(table := rows.table):
            return pd.DataFrame()
        stops = self._frame(rows, [name for name in table.column_names if name != "rule_id"])
        labels_and_targets = zip(
            table["rule"].to_pylist(), table["target"].to_pylist(), strict=True
        )
        if len(set(table["rule_id"].to_pylist())) > len(set(labels_and_targets)):
            # Within a release, only a rule's code or file can differ under one label.
            releases = {
                self._setup_keys[k]["setup"]: s["screensim"] for k, s in self._setups.items()
            }
            ids = pd.Series(table["rule_id"].to_numpy())
            alike = ids.groupby([stops["rule"], stops["target"], stops["setup"].map(releases)])
            clash = alike.transform("nunique") > 1
            stops.loc[clash, "rule"] += " [" + ids[clash].str[:6] + "]"
        return stops

    @cached_property
    def discovery(self) -> pd.DataFrame:
        """Each relevant record's time to discovery, over a setup's replays."""
        table, parts, owners, _ = self._replays
        if not len(table):
            return pd.DataFrame()
        titles = {
            (part.folder, part.header["columns"]): part.table
            for part in result_parts(self.parts, "titles")
        }
        orders, relevant = (self.orders[name].to_numpy() for name in ("order", "labels"))
        n_starts, sizes = (table[name].to_numpy() for name in ("replay.n_start", "n_records"))
        firsts, blocks, texts = [], [], []
        for rows in self.orders.groupby(["review", "setup"], sort=False).indices.values():
            part = parts[owners[rows[0]]]
            if (job := (part.folder, part.header["columns"])) in titles:
                block = {"record": titles[job]["record"].to_numpy()}
                texts += titles[job]["title"].chunks
            else:  # Format 1 kept no titles.
                shown = np.unique(np.concatenate([orders[i][relevant[i] == 1] for i in rows]))
                block = {"record": shown}
                texts.append(pa.array([""] * len(shown), pa.string()))
            block |= discovery_times(block["record"], orders[rows], n_starts[rows], sizes[rows[0]])
            blocks.append(block)
            firsts += [rows[0]] * len(block["record"])
        places = np.argsort(firsts, kind="stable")
        times = {name: np.concatenate([one[name] for one in blocks])[places] for name in blocks[0]}
        named = pa.table({"record": times["record"], "title": pa.chunked_array(texts).take(places)})
        return frame(self._keys(parts, owners[np.sort(firsts)]) | columns_of(named) | times)

    @cached_property
    def stragglers(self) -> pd.DataFrame:
        parts = result_parts(self.parts, "stragglers")
        parts.sort(key=lambda p: (self._rank(p), len(p.header["seeds"]), p.header["seeds"]))
        parts = [p for p in {self._rank(part): part for part in parts}.values() if len(p.table)]
        if not parts:
            return pd.DataFrame()
        rows = Rows.of(parts)
        n_seeds = np.array([len(part.header["seeds"]) for part in parts])[rows.owners]
        return self._frame(rows).assign(n_seeds=n_seeds)

    @cached_property
    def crossval(self) -> pd.DataFrame:
        if self._folds.empty:
            return pd.DataFrame()
        from screensim.simulator.crossval.table import crossval_table

        return crossval_table(self._folds)

    @cached_property
    def trials(self) -> pd.DataFrame:
        """A sweeper's trials in the order that they were made, with the values that it chose."""
        rows = [
            {"trial": number, "setup": self._setup_keys.get(trial["setup"], {}).get("setup")}
            | trial["parameters"]
            | {"objective": trial["objective"], "value": trial["value"]}
            for number, trial in enumerate(trials_in(self.parts))
        ]
        return pd.DataFrame(rows).astype({"value": float}) if rows else pd.DataFrame()

    @cached_property
    def reviews(self) -> pd.DataFrame:
        hidden = ("id", "name", "path", "read", "titles_hash")
        marks = {part.folder: part.table for part in self.parts if part.kind == "review"}
        copied = originals({key: marks[key] for key in self._reviews if key in marks})
        aliases = defaultdict(set)
        for record in self._review_records:
            aliases[record["id"]].add(record["name"])
        rows = []
        for key, keys in self._review_keys.items():
            record = self._reviews[key]
            row = keys | {name: value for name, value in record.items() if name not in hidden}
            if others := sorted(aliases[key] - {record["name"]}):
                same = f"Counted once, with the same records and labels: {', '.join(others)}."
                row["notes"] = f"{record['notes']} {same}".strip()
            original = self._review_keys[copied[key]]["review"] if key in copied else ""
            rows.append(row | {"copy_of": original})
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
            review = self._review_keys.get(path.parent.name, {}).get("review", path.parent.name)
            rows.append((review, "", "failed", reason))
        return pd.DataFrame(sorted(rows), columns=["review", "setup", "kind", "reason"])

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table but `orders`, by name."""
        return self.light_tables | {"curves": self.curves}

    @cached_property
    def light_tables(self) -> dict[str, pd.DataFrame]:
        """`tables` without `curves`, which is by far the largest."""
        from screensim.simulator.summary.tables import summarise

        tables = {name: getattr(self, name) for name in TABLES}
        tables |= summarise(tables | {"folds": self._folds}, self.curves_in_pieces())
        keys = [key for own in self._setup_keys.values() for key in own]
        return with_keys(tables, keys, self._group_cuts)

    @cached_property
    def statuses(self) -> list[Status]:
        """How each job of each command went."""
        return list(statuses(self.parts))

    @cached_property
    def configs(self) -> dict[str, dict[str, Any]]:
        """Each setup's resolved settings, by its label, which replays and folds may share."""
        configs: dict[str, dict[str, Any]] = defaultdict(dict)
        for key, setup in self._setups.items():
            made_from = {"features_made_from": setup["features"]} if setup["features"] else {}
            configs[self._setup_keys[key]["setup"]] |= deepcopy(setup["config"]) | made_from
        return dict(configs)

    def figure(self, name: str, **options: Any) -> Any:
        """One of the report's figures, as a matplotlib Figure."""
        from screensim.plots.figures import figure

        return figure(self.tables, name, **options)

    def table(self, name: str = "means", form: str = "text", **options: Any) -> Any:
        """A table for a paper: a DataFrame of "text" or "numbers", or "latex" or "html" source."""
        from screensim.plots.paper import table

        return table(self.light_tables, name, form, **options)

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name.startswith("_") or hasattr(Results, name) or name not in self.light_tables:
            return object.__getattribute__(self, name)
        return self.light_tables[name]

    def __repr__(self) -> str:
        from screensim.plots.terminal import terminal_summary

        return terminal_summary(self.light_tables)

    @cached_property
    def _problems(self) -> list[Status]:
        return standing_problems(self.parts, self.statuses)

    @cached_property
    def _setups(self) -> dict[str, SetupRecord]:
        """In the order that they were first asked for, as the first is the baseline."""
        done = {part.owner: part.header["setup"] for part in self._results}
        wanted = {*done, *(problem.setup for problem in self._problems)}
        setups: dict[str, SetupRecord] = {}
        for setup in [*(setup for plan in self.plans for setup in plan["setups"]), *done.values()]:
            if setup["id"] in wanted:
                setups.setdefault(setup["id"], setup)
        return setups

    @cached_property
    def _setup_keys(self) -> dict[str, dict[str, Any]]:
        return labels.setup_keys(self._setups.values())

    @cached_property
    def _results(self) -> list[Part[ResultHeader]]:
        return result_parts(self.parts, "replays", "stops", "stragglers", "folds")

    @cached_property
    def _review_records(self) -> list[ReviewRecord]:
        """Of the reviews that have results or were left out, as each job read them."""
        stored = [part.header["review"] for part in self._results]
        stored.sort(key=lambda record: (record["id"], record["name"], record["source"]))
        left_out = [one.review for one in self._problems if one.kind == "left out" and one.review]
        known = {record["id"] for record in [*stored, *left_out]}
        read = [one.review for one in self.statuses if one.review and one.review["id"] in known]
        return [*read, *stored]

    @cached_property
    def _reviews(self) -> dict[str, ReviewRecord]:
        """Each under the name that it was first given."""
        reviews: dict[str, ReviewRecord] = {}
        for record in self._review_records:
            reviews.setdefault(record["id"], record)
        return reviews

    @cached_property
    def _group_cuts(self) -> Sequence[float]:
        return self.plans[-1]["group_cuts"] if self.plans else GROUP_CUTS

    @cached_property
    def _review_keys(self) -> dict[str, dict[str, Any]]:
        named = labels.review_keys(self._reviews.values())
        return {
            key: {"review": keys["review"]}
            | {"group": prevalence_group(self._reviews[key]["prevalence"], self._group_cuts)}
            | keys
            for key, keys in sorted(named.items(), key=lambda item: item[1]["review"])
        }

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {key: rank for rank, key in enumerate([*self._setups, *self._review_keys])}

    @cached_property
    def _replays(self) -> Rows:
        return self._gather("replays")

    @cached_property
    def _folds(self) -> pd.DataFrame:
        return self._frame(self._gather("folds", "variant"))

    def _rank(self, part: Part) -> tuple[int, int]:
        return self._positions[part.owner], self._positions[part.folder]

    def _gather(self, kind: str, further: str = "", known: Sequence[str] = ()) -> Rows:
        parts = result_parts(self.parts, kind)
        return gather(parts, list(map(self._rank, parts)), further, known)

    def _curves(self, replays: slice) -> pd.DataFrame:
        table, parts, owners, _ = self._replays.with_curves(replays)
        points = {
            name.removeprefix("curve."): _flat(table[name])
            for name in table.column_names
            if name.startswith("curve.")
        }
        lengths = pc.list_value_length(table["curve.recall"]).to_numpy()
        keys = self._keys(parts, owners.repeat(lengths), categories=True)
        return frame(keys | {"seed": table["seed"].to_numpy().repeat(lengths)} | points)

    def _keys(
        self, parts: Sequence[Part], owners: Ints, categories: bool = False
    ) -> dict[str, Any]:
        """The columns that say which review and setup each row is of."""
        rows = [self._review_keys[part.folder] | self._setup_keys[part.owner] for part in parts]
        names = dict.fromkeys([*max(rows, key=len), *(name for row in rows for name in row)])
        return {name: spread([row.get(name) for row in rows], owners, categories) for name in names}

    def _frame(self, rows: Rows, names: Sequence[str] | None = None) -> pd.DataFrame:
        if not len(rows.table):
            return pd.DataFrame()
        table = rows.table if names is None else rows.table.select(names)
        return frame(self._keys(rows.parts, rows.owners) | columns_of(table))


def _flat(lists: pa.ChunkedArray) -> np.ndarray:
    return np.concatenate([chunk.flatten().to_numpy() for chunk in lists.chunks])
