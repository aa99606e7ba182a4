"""Choices that the terminal, the figures and the report must make alike."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from screensim.errors import ScreensimError
from screensim.metrics import CROSSVAL, STOPPING_COST, metric
from screensim.plots.glossary import GROUP_NAMES, REPLAY_METRICS, plural

type Tables = Mapping[str, pd.DataFrame]
USUAL_TARGET = 0.95
RELIABLE_RULES = ("hypergeometric", "calibrated")
SELDOM = 0.5  # A rule that fires in fewer replays than this mostly reads everything.
# The most setups that a figure shows by itself, and how many it shows of a study with more.
AS_CURVES, AS_ROWS = (6, 5), (24, 10)


def filled(tables: Tables) -> Tables:
    return {name: table for name, table in tables.items() if len(table)}


def groups_of(table: pd.DataFrame) -> list[str]:
    """The groups in `table`, without "all" where that repeats the only one."""
    present = set(table["group"].unique())
    if len(present) == 2:
        present.discard("all")
    return [group for group in GROUP_NAMES if group in present]


def rows_with(table: pd.DataFrame, column: str, values: Sequence[object]) -> pd.DataFrame:
    """The rows whose `column` holds one of `values`, all of which must be there."""
    known = table[column].unique().tolist()
    for value in values:
        if value not in known:
            choices = "; ".join(map(str, known))
            raise ScreensimError(f"These results have no {column} {value!r}. They have: {choices}.")
    return table[table[column].isin(values)]


def split(
    table: pd.DataFrame, keys: list[str], columns: Sequence[str]
) -> dict[Any, dict[str, Any]]:
    """Arrays of `columns` for each value of `keys`, which is far quicker than frames."""
    arrays = {name: table[name].to_numpy() for name in columns}
    places = table.groupby(keys, observed=True, sort=False).indices
    return {key: {name: one[at] for name, one in arrays.items()} for key, at in places.items()}


def compared(tables: Tables, table: pd.DataFrame) -> pd.DataFrame:
    """The rows of the reviews, and of the seeds if it has them, that the summaries cover."""
    keys = [key for key in ("review", "setup", "seed") if key in table]
    covered = pd.MultiIndex.from_frame(tables["compared_replays"][keys])
    return table[pd.MultiIndex.from_frame(table[keys]).isin(covered)]


def group_name(tables: Tables, group: str) -> str:
    """With its prevalence cut-offs."""
    if group == "all" or "groups" not in tables:
        return GROUP_NAMES[group]
    cuts = tables["groups"].set_index("group")
    low, high = (f"{100 * cuts.at[group, end]:g}%" for end in ("prevalence_from", "prevalence_to"))
    span = {"low": f"<{high}", "mid": f"{low[:-1]}–{high}", "high": f"≥{low}"}[group]
    return f"{GROUP_NAMES[group]} ({span})"


def group_titles(tables: Tables, summary: pd.DataFrame) -> dict[str, str]:
    """The title of each group's panel, or the review's name where the study has only one."""
    sizes = summary.groupby("group")["n_reviews"].max()
    if sizes.max() == 1 and len(names := tables["review_scores"]["review"].unique()) == 1:
        return dict.fromkeys(groups_of(summary), names[0])
    reviews = {group: plural(sizes[group], "review") for group in groups_of(summary)}
    return {
        group: f"All {text}" if group == "all" else f"{group_name(tables, group)}\n{text}"
        for group, text in reviews.items()
    }


def headline_metric(tables: Tables, crossval: bool = False) -> str:
    """What a search aimed at. Else 95% recall, or the last relevant record for outlier filters.

    Another stands in if that is blank for every setup.
    """
    crossval = crossval or "runs" not in tables
    if "trials" in tables:
        objective = tables["trials"]["objective"].iloc[-1]
        if (objective in CROSSVAL) == crossval:
            return str(objective)
    if crossval:
        return "auc"
    filters = "outliers" in tables["runs"] and tables["runs"]["outliers"].nunique() > 1
    usual = ["screened_at_100" if filters else "screened_at_95", "loss", "recall_at_end"]
    known = tables["method_summary"].query("group == 'all' and mean == mean")["metric"].unique()
    return next((name for name in usual if name in known), usual[0])


def best_first(tables: Tables, name: str) -> list[str]:
    """The setups by their mean of a metric over all reviews, with blanks last."""
    summary = tables["method_summary"]
    rows = summary[(summary["metric"] == name) & (summary["group"] == "all")]
    rising = metric(name).better != "higher"
    return list(rows.sort_values("mean", ascending=rising, kind="stable")["setup"])


def shown_setups(
    tables: Tables, table: pd.DataFrame, asked: Sequence[str], limits: tuple[int, int]
) -> tuple[list[str], list[str]]:
    """Those asked for, or else all of `table` or its baseline and best few, and a note of that."""
    if asked:
        rows_with(table, "setup", asked)
        return list(asked), []
    setups = list(table["setup"].unique())
    if len(setups) <= limits[0]:
        return setups, []
    name = headline_metric(tables, "metric" in table and table["metric"].iloc[0] in CROSSVAL)
    best = [one for one in best_first(tables, name) if one in setups[1:]][: limits[1] - 1]
    note = (
        f"Of {len(setups)} setups, this shows the baseline and the {len(best)} best others by "
        f"their mean of “{metric(name).label}”. The best of many are flattered by that choice."
    )
    return [setups[0], *best], [note]


def ranked(tables: Tables, metrics: Sequence[str]) -> list[str]:
    """Those of `metrics` on which setups could be tested, in some group at least."""
    if "rank_groups" not in tables:
        return []
    tested = set(tables["rank_groups"].dropna(subset="rank_group")["metric"])
    return [name for name in metrics if name in tested]


def main_target(stops: pd.DataFrame) -> float:
    """The target that summaries start from, among those of the first setup."""
    targets = stops.loc[stops["setup"] == stops["setup"].iloc[0], "target"].unique()
    return USUAL_TARGET if USUAL_TARGET in targets else float(targets.max())


def target_of(tables: Tables) -> float:
    return main_target(tables["stop_summary"]) if "stop_summary" in tables else USUAL_TARGET


def shortfall_metrics(tables: Tables) -> list[str]:
    """Shown beside the effort whenever relevant records were lost, or read twice."""
    runs = tables["runs"]
    shown = ["share_screened", "n_missed"] * bool(runs["n_missed"].any())
    if runs["n_wrongly_excluded"].any():
        shown += ["n_wrongly_excluded", "recall_at_end", "recall_shown"]
    if "cost" in runs and (runs["cost"] > runs["share_screened"] + 1e-9).any():
        shown.append("cost_at_95")
    return [name for name in shown if name in runs]


def replay_metrics(tables: Tables) -> list[str]:
    """The metrics by which setups are compared.

    The costs of other stopping rules are left to the CSV files: a rule that misses looks cheap.
    """
    if "stop_summary" not in tables:
        return REPLAY_METRICS
    known = tables["method_summary"].dropna(subset="mean")["metric"].unique()
    rules = tuple(STOPPING_COST + rule for rule in RELIABLE_RULES)
    target = f" {main_target(tables['stop_summary']):g}"
    return REPLAY_METRICS + [n for n in known if n.startswith(rules) and n.endswith(target)]


def rule_labels(summary: pd.DataFrame) -> pd.Series:
    """Rules' names, marked where the result is better than a reviewer can expect."""
    labels = summary["rule"].astype(str)
    labels = labels.mask(
        summary["hindsight"] & ~labels.str.contains("hindsight"), labels + " (hindsight)"
    )
    return labels.mask(summary["n_in_sample"] > 0, labels + " (in sample)")
