"""What a reader must know before trusting a study's numbers."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from screensim.plots.glossary import plural
from screensim.plots.selecting import Tables

HOLES = {
    "failed": "failed",
    "left out": "left out",
    "not run": "not run",
    "fewer seeds": "run without some of the other setups' seeds",
    "counted once": "not compared, as a near copy of another review",
}


class Notice(NamedTuple):
    text: str
    serious: bool = True


def synthetic_label(tables: Tables) -> str:
    if "reviews" not in tables or not tables["reviews"]["synthetic"].any():
        return ""
    return "Synthetic reviews" if tables["reviews"]["synthetic"].all() else "Some synthetic reviews"


def results_of(tables: Tables) -> list[pd.DataFrame]:
    return [tables[name] for name in ("runs", "crossval") if name in tables]


def reviews_with_results(tables: Tables) -> set[str]:
    return {review for table in results_of(tables) for review in table["review"].unique()}


def unconverged(tables: Tables) -> pd.DataFrame:
    """The number of fits that did not converge, for each review and setup that has any."""
    counts = []
    for table in results_of(tables):
        # Cross-validation repeats its count on each metric's row.
        total = "max" if "metric" in table else "sum"
        jobs = table.groupby(["review", "setup"], observed=True, sort=False)
        counts.append(jobs["unconverged_fits"].agg(total).reset_index())
    return pd.concat(counts).query("unconverged_fits > 0") if counts else pd.DataFrame()


def notices(tables: Tables) -> Iterator[Notice]:
    if "holes" in tables:
        for kind, holes in tables["holes"].groupby("kind", sort=False):
            jobs, reviews = plural(len(holes), "job"), plural(holes["review"].nunique(), "review")
            yield Notice(f"{jobs} {HOLES[kind]}, on {reviews}: {_some(holes['review'])}.")
    for results in results_of(tables):
        yield from _coverage(results)
    if len(fits := unconverged(tables)):
        yield Notice(
            f"{plural(int(fits['unconverged_fits'].sum()), 'fit')} did not converge, so "
            f"results are approximate for {_some(fits['setup'])}."
        )
    if "runs" in tables and len(short := tables["runs"].query("n_missed > 0")):
        yield Notice(
            f"{plural(len(short), 'replay')} of {len(tables['runs']):,} ended with relevant "
            f"records unfound ({_some(short['setup'])}). A mean that needs a recall which some "
            "replay never reached is blank."
        )
    if "runs" in tables and len(wrong := tables["runs"].query("n_wrongly_excluded > 0")):
        yield Notice(
            f"The simulated screener excluded relevant records in {plural(len(wrong), 'replay')}. "
            "Recall counts only those that were included, and recall shown counts the others too."
        )
    if label := synthetic_label(tables):
        yield Notice(f"{label}: generated data, which says nothing about real screening.", False)
    if "reviews" in tables:
        used = tables["reviews"]["review"].isin(reviews_with_results(tables))
        if missing := int(tables["reviews"].loc[used, "n_missing_abstracts"].sum()):
            yield Notice(f"{plural(missing, 'record')} without an abstract stayed in.", False)


def figure_note(tables: Tables) -> str:
    """The notices that must travel with a figure when it is copied out of its study."""
    notes = [f"{label}."] if (label := synthetic_label(tables)) else []
    notes += [notice.text for results in results_of(tables) for notice in _coverage(results)]
    if "holes" in tables and (failed := int((tables["holes"]["kind"] == "failed").sum())):
        notes.append(f"{plural(failed, 'job')} failed.")
    return " ".join(notes)


def _coverage(results: pd.DataFrame) -> Iterator[Notice]:
    n_setups = results["setup"].nunique()
    keys = [key for key in ("review", "seed") if key in results]
    setups = results.groupby(keys, observed=True)["setup"].nunique()
    most = setups.groupby("review", observed=True).max()
    partial = most.index[most < n_setups].to_series()
    if len(partial) == len(most):
        yield Notice(
            "No review has results for every setup on one seed. Each setup is summarised over "
            "its own results, so setups cannot be compared, and no test is made."
        )
    elif len(partial):
        yield Notice(
            f"Means and tests cover the {len(most) - len(partial)} of {len(most)} reviews "
            f"that have results for every setup on the same seeds, and so not {_some(partial)}."
        )


def _some(names: pd.Series, limit: int = 3) -> str:
    distinct = [str(name) for name in names.unique()]
    more = f" and {len(distinct) - limit} more" if len(distinct) > limit else ""
    return "; ".join(distinct[:limit]) + more
