"""Synthetic result tables, made without the simulator so that their shape can be chosen."""

import math

import numpy as np
import pandas as pd
import pytest

from screensim.plots.glossary import CROSSVAL_METRICS

RULES = {"ideal": 0.0, "consecutive": -0.05, "hypergeometric": 0.4, "calibrated": 0.15}


def one_replay(keys, n, n_relevant, skill, rng):
    labels = np.arange(n) < n_relevant
    found = np.cumsum(labels[np.argsort(-(skill * labels + rng.normal(size=n)))])
    at = np.flatnonzero(np.diff(found, prepend=0)) + 1
    at_95 = at[math.ceil(0.95 * n_relevant) - 1]
    run = keys | {
        "n_records": n,
        "n_relevant": n_relevant,
        "n_screened": n,
        "n_missed": 0,
        "n_wrongly_excluded": 0,
        "screened_at_95": at_95 / n,
        "screened_at_100": at[-1] / n,
        "screened_at_100_batch": at[-1] / n,
        "wss_95": 0.95 - at_95 / n,
        "loss": (at.mean() - (n_relevant + 1) / 2) / (n - n_relevant),
        "unconverged_fits": 0,
    }
    points = np.unique(np.arange(1, 201) * n // 200).clip(1)
    recall, burden = found[points - 1] / n_relevant, 0.1 + 0.9 * points / n
    curve = {"n_screened": points, "recall": recall, "yield": recall**0.5, "burden": burden}
    curve["utility"] = (19 * curve["yield"] + 1 - burden) / 20
    stops = []
    for rule, margin in RULES.items():
        stop = int(np.clip(at_95 + margin * n * rng.uniform(-0.2, 2), 1, n))
        recall = found[stop - 1] / n_relevant
        loss_r, loss_e = (1 - recall) ** 2, (100 * stop / n / (n_relevant + 100)) ** 2
        stops.append(
            keys
            | {"rule": rule, "target": 0.95, "stopped_at": stop, "recall": recall, "cost": stop / n}
            | {"on_target": stop >= at_95, "fired": stop < n, "note": "", "n_records": n}
            | {"overshoot": (stop - at_95) / n, "hindsight": rule == "ideal", "in_sample": False}
            | {"share_screened": stop / n}
            | {"loss_r": loss_r, "loss_e": loss_e, "loss_er": loss_r + loss_e}
        )
    return run, pd.DataFrame(keys | curve), stops


def make_tables(reviews=("a", "b", "c", "d", "e", "f"), setups=("m7", "m21"), seeds=2):
    rng = np.random.default_rng(0)
    rows = {name: [] for name in ("reviews", "runs", "stops", "crossval", "stragglers")}
    curves = []
    for i, review in enumerate(reviews):
        n, prevalence = 200 + 37 * i, (0.04, 0.1, 0.2)[i % 3]
        n_relevant = round(n * prevalence)
        which = {"review": review, "group": ("low", "mid", "high")[i % 3]}
        rows["reviews"].append(
            which
            | {"n_records": n, "n_relevant": n_relevant, "prevalence": n_relevant / n}
            | {"n_missing_abstracts": 1, "label_source": "label", "synthetic": True}
            | {"data_hash": f"{i:x}" * 64}
        )
        for j, setup in enumerate(setups):
            keys = which | {"method": setup, "outliers": "none", "setup": setup}
            skill = 1.4 + 1.2 * j / len(setups)
            for seed in range(seeds):
                run, curve, stops = one_replay(keys | {"seed": seed}, n, n_relevant, skill, rng)
                rows["runs"].append(run)
                rows["stops"] += stops
                curves.append(curve)
            rows["crossval"] += [
                keys
                | {"metric": metric, "mean": skill / 4 + rng.normal(0, 0.02)}
                | {"std": rng.uniform(0, 0.1), "unconverged_fits": 0, "repeats": seeds}
                for metric in CROSSVAL_METRICS[:11]
            ]
            last = run["screened_at_100"]
            rows["stragglers"].append(
                {"review": review, "setup": setup, "record": 3, "title": f"A study of {review}"}
                | {"median_position": last * n, "late_share": 1.0, "extra_screened": last * n / 2}
                | {"oddity": "no abstract", "screened_at_100": last}
                | {"screened_at_100_without": last / 2}
            )
    tables = {name: pd.DataFrame(table) for name, table in rows.items()}
    replays = tables["runs"][["review", "group", "method", "setup", "seed", "n_relevant"]]
    tables["forecasts"] = replays.merge(pd.Series([0.2, 0.5, 0.8], name="share_screened"), "cross")
    tables["forecasts"][["left", "expected", "upper", "held"]] = 2, 2.5, 6, True
    categories = dict.fromkeys(["review", "group", "method", "setup"], "category")
    return tables | {"curves": pd.concat(curves, ignore_index=True).astype(categories)}


@pytest.fixture(name="make_tables", scope="session")
def make_tables_fixture():
    return make_tables
