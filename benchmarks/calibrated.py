"""Makes the shipped calibration, and judges it with each source of reviews held out in turn.

python benchmarks/calibrated.py [--write] [--cache FOLDER] [FOLDERS OF REVIEWS]

The first run replays every review, which takes about 15 minutes of one core. After a method or its
solver has changed, give a new --cache and add --write.

The forecast's coefficients are fitted by maximum likelihood at every 5% of the replays. Each review
counts once. `default` and `elas_u4` have weight 1, `elas_u3` and `m7` 0.5, and `noisy` 0.25.

The named methods have 5 seeds of 8 protocols, and `elas_u4` two more protocols with no name given.
`m7` has 2 seeds of the six protocols with batches, and `logistic` of three. `random` and `noisy`
are synthetic rankers of the real labels, with 21 seeds of three starts. `noisy` sorts by normal
noise, shifted by 0.5, 1 or 1.5 for relevant records. A start of 5 or 10 leaves out the reviews with
no more relevant records than that.

The tables are optimistic. The regression's terms were fixed on the Cohen and CLEF reviews, among 33
forms and weightings and 5 ways to make a score, starting from a form that had been tried on all but
the new fields. That rule used the forecast's chance alone, with an alpha of 5% in each protocol.
Held out it was on target in 98.3% of replays, but at a target of 0.95 `default` and `elas_u4` read
0.88 and 0.91 of what the hypergeometric test reads. Three things were then chosen with all six
sources in view: the lead in the score and its powers (among 15 scores), an alpha of 5% over all
protocols and 7% in each (among 2 ways), and a bound of their own for random orders (among 8
variants).
"""

import argparse
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from orders import PROTOCOLS, SYNTHETIC, Order, orders_of, parts_of
from scipy.optimize import minimize
from scipy.special import betainc, digamma, gammaln

from screensim.simulator.review import GROUP_CUTS, GROUPS, prevalence_group
from screensim.simulator.stopping.conformal import conformal_threshold, lowest_early_risk
from screensim.simulator.stopping.forecast import forecasts_at
from screensim.simulator.stopping.provenance import describe_method
from screensim.simulator.stopping.score import first_stop, stored_progress
from screensim.strategies.stopping.base import as_fraction, n_needed
from screensim.strategies.stopping.calibrated import risk_clauses
from screensim.strategies.stopping.checks import Clauses, Condition, build_checks
from screensim.strategies.stopping.conditions import Kind
from screensim.strategies.stopping.left import finds_so_far, is_too_early, predictors
from screensim.strategies.stopping.shipped import ANY_METHOD, SHIPPED, Shipped

ALPHA, PROTOCOL_ALPHA = 0.05, 0.07
TARGETS = [0.8, 0.85, 0.9, 0.95, 1.0]
SHOWN = [0.8, 0.9, 0.95, 1.0]
_ALL = list(PROTOCOLS)
USUAL = _ALL[:8]  # The others take the threshold of any method.
PLAN = {  # Each ranker's protocols and seeds.
    "default": (USUAL, 5),
    "elas_u4": (_ALL, 5),
    "elas_u5": (USUAL, 5),
    "elas_u3": (USUAL, 5),
    "logistic": (USUAL[2:5], 2),
    "m7": (USUAL[2:], 2),  # It is slow to refit after every record.
    "random": ([USUAL[0], USUAL[3], USUAL[4]], 21),
    "noisy": ([USUAL[0], USUAL[3], USUAL[4]], 21),
}
SVMS = ("default", "elas_u4", "elas_u5")
NAMED = (*SVMS, "elas_u3")
# In fitting the forecast. The others take no part: a random order has a bound of its own.
WEIGHTS = {"default": 1, "elas_u4": 1, "elas_u3": 0.5, "m7": 0.5, "noisy": 0.25}
SOURCES = {
    "Cohen": ("Cohen_",),
    "CLEF": ("CLEF",),
    "New fields": ("Ames", "Dimitrov", "Hall_", "James", "Manchini", "SE_RL4SE", "Visual", "WFSR"),
    "Campbell": ("Bog_", "Dalgaard_", "Filges_"),
    "Software engineering": ("SE_", "Kitchenham_"),
    "The rest": ("",),
}
CHOSE_THE_FORM = ("Cohen", "CLEF")
TERMS = [f"term_{k}" for k in range(5)]


def describe_orders(orders: list[Order]) -> pd.DataFrame:
    table = pd.DataFrame(orders).assign(order=orders)
    table["n_relevant"] = table["finds"].map(len)
    table["source"] = [
        next(source for source, starts in SOURCES.items() if name.startswith(starts))
        for name in table["review"]
    ]
    shares = table["n_relevant"] / table["n_records"]
    table["group"] = [prevalence_group(share, GROUP_CUTS) for share in shares]
    n_orders = table.groupby(["review", "method"])["method"].transform("size")
    return table.assign(weight=table["method"].map(WEIGHTS).fillna(0) / n_orders)


def points_of(table: pd.DataFrame) -> pd.DataFrame:
    """The forecast's predictors and the truth, at every 5% of each order."""
    rows = []
    for index, one in table.loc[table["weight"] > 0, "order"].items():
        found_at = np.append(0, one.finds)
        for percent in range(5, 100, 5):
            n = percent * one.n_records // 100
            found = int(one.finds.searchsorted(n, "right"))
            finds = finds_so_far(found_at, found, n, one.n_start, one.n_records)
            if not is_too_early(finds):
                rows.append((index, percent, len(one.finds) - found, *predictors(finds)))
    points = pd.DataFrame(rows, columns=["order", "percent", "left", *TERMS])
    return points.join(table[["review", "source", "weight"]], on="order")


def means_and_shapes(coefficients: np.ndarray, terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    log_mean = coefficients[0] + terms @ coefficients[1:6]
    return np.exp(log_mean), np.exp(coefficients[6] + coefficients[7] * terms[:, 0])


def fit_forecast(points: pd.DataFrame) -> np.ndarray:
    """Weighted maximum likelihood."""
    terms, left = points[TERMS].to_numpy(), points["left"].to_numpy()
    weights = points["weight"].to_numpy() / points["weight"].sum()
    design = np.column_stack([np.ones(len(terms)), terms])

    def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        mean, shape = means_and_shapes(coefficients, terms)
        log_p = np.log(shape / (shape + mean))
        fit = gammaln(left + shape) - gammaln(shape) + shape * log_p
        fit += left * np.log(mean / (shape + mean))
        by_mean = shape * (left - mean) / (shape + mean)
        by_shape = shape * (digamma(left + shape) - digamma(shape) + log_p) - by_mean
        slope = [(weights * by_mean) @ design, (weights * by_shape) @ design[:, :2]]
        return -weights @ fit, -np.concatenate(slope)

    fitted = minimize(loss, np.zeros(8), jac=True, method="BFGS").x.round(3)
    # The rule is found by bisection, which needs a risk that falls until the next find.
    assert fitted[1] >= fitted[7] >= 0
    assert min(fitted[4], fitted[5]) >= 0
    return fitted


def fit_bound(coefficients: np.ndarray, points: pd.DataFrame) -> float:
    """The bound fails where the model gave so many being left no more than this chance."""
    points = points[points["percent"].between(20, 80)]
    mean, shape = means_and_shapes(coefficients, points[TERMS].to_numpy())
    left, odds = points["left"].to_numpy(), mean / (mean + shape)
    chances = np.where(left > 0, betainc(np.maximum(left, 1), shape, odds), 1)
    return conformal_threshold(chances, points["review"], ALPHA, points["weight"].to_numpy())


def early_risk(one: Order, coefficients: np.ndarray, target: float) -> float:
    met_at = one.finds[n_needed(len(one.finds), target) - 1]
    return lowest_early_risk(coefficients, one.finds, met_at, one.n_start, one.n_records, target)


def fit_thresholds(coefficients: np.ndarray, table: pd.DataFrame) -> dict[str, list[float]]:
    """A ranker must keep to ALPHA over its protocols together, and to PROTOCOL_ALPHA in each."""

    def threshold(orders: pd.DataFrame, target: float) -> float:
        risks = orders.assign(
            risk=[early_risk(one, coefficients, target) for one in orders["order"]]
        )
        parts = [(risks, ALPHA), *((part, PROTOCOL_ALPHA) for _, part in risks.groupby("protocol"))]
        return min(conformal_threshold(p["risk"].to_numpy(), p["review"], a) for p, a in parts)

    own = {
        key: [threshold(orders, target) for target in TARGETS]
        for key, orders in table.groupby(["method", table["protocol"].isin(USUAL)])
    }
    chosen = {method: own[method, True] for method in NAMED}
    chosen[ANY_METHOD] = np.min(list(own.values()), axis=0)
    # So that a higher target never stops earlier.
    return {method: np.minimum.accumulate(row).tolist() for method, row in chosen.items()}


def calibrate(table: pd.DataFrame, points: pd.DataFrame) -> Shipped:
    coefficients = fit_forecast(points)
    return Shipped(
        coefficients=coefficients.tolist(),
        bound_risk=fit_bound(coefficients, points),
        alpha=ALPHA,
        targets=TARGETS,
        thresholds=fit_thresholds(coefficients, table),
        methods={method: describe_method(*parts_of(method)) for method in NAMED},
        smallest_review=int(table["n_records"].min()),
        largest_review=int(table["n_records"].max()),
        reviews=sorted(set(table["review_id"])),
    )


def stops_of(one: Order, made: Shipped) -> Iterator[dict]:
    """The rule with the method named, where it has a threshold, and with no method given."""
    labels = np.zeros(one.n_records, np.int8)
    labels[one.finds - 1] = 1
    size = one.n_records
    progress = stored_progress(np.arange(size), labels, None, size, one.n_start)

    def stop(clauses: Clauses) -> int:
        return min(first_stop(build_checks([clauses], size), progress, 0, size), size)

    named = [one.method] * (one.method in NAMED and one.protocol in USUAL)
    for target in SHOWN:
        peer = stop([[Condition(Kind.HYPERGEOMETRIC, (*as_fraction(target), ALPHA, 1))]])
        for method in [*named, ANY_METHOD]:
            n = stop(risk_clauses(made.coefficients, target, made.threshold(method, target)))
            yield {
                "named": method != ANY_METHOD,
                "target": target,
                "on_target": progress.n_found[n] >= n_needed(len(one.finds), target),
                "recall": progress.n_found[n] / len(one.finds),
                "cost": n / size,
                "peer": peer / size,
            }


def bounds_of(one: Order, made: Shipped) -> pd.DataFrame:
    points = np.arange(20, 81, 5) * one.n_records // 100
    found, expected, upper, _ = forecasts_at(one.finds, points, one.n_records, one.n_start, made)
    untold = forecasts_at(one.finds, points, one.n_records, 0, made)[2]
    total = len(one.finds)
    left = total - found
    shares = {"excess": upper - left, "left": left, "expected": expected}
    held = {"held": upper >= left, "held_untold": untold >= left}
    return pd.DataFrame(held | {name: count / total for name, count in shares.items()})


def held_out(table: pd.DataFrame, points: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Every stop and forecast, by a calibration that never saw the review's source."""
    stops, bounds = [], {}
    for source, part in table.groupby("source"):
        made = calibrate(table[table["source"] != source], points[points["source"] != source])
        for index, one in part["order"].items():
            stops += [row | {"order": index} for row in stops_of(one, made)]
            bounds[index] = bounds_of(one, made)
    keys = table[["review", "source", "group", "method", "protocol"]]
    forecasts = pd.concat(bounds, names=["order"]).reset_index("order")
    return pd.DataFrame(stops).join(keys, on="order"), forecasts.join(keys, on="order")


def down(share: float) -> str:
    return f"{np.floor(share * 1000 + 1e-9) / 10:.1f}%"


def print_table(head: list[str], rows: list[list[str]]) -> None:
    for cells in (head, ["---", *["--:"] * (len(head) - 1)], *rows):
        print("|", " | ".join(cells), "|")
    print()


def print_stops(title: str, parts: dict[str, pd.DataFrame]) -> None:
    def cell(stops: pd.DataFrame) -> str:
        cost = stops["cost"].mean()
        return (
            f"{down(stops['on_target'].mean())} at {cost:.2f} ({cost / stops['peer'].mean():.2f})"
        )

    rows = [
        [name, str(part["review"].nunique()), *(cell(one) for _, one in part.groupby("target"))]
        for name, part in parts.items()
    ]
    print_table([title, "Reviews", *(f"Target {target:g}" for target in SHOWN)], rows)


def print_bounds(parts: dict[str, pd.DataFrame]) -> None:
    rows = [
        [
            name,
            *(down(part[held].mean()) for held in ("held", "held_untold")),
            f"{part['excess'].median():.1%}",
            *(f"{part[share].mean():.1%}" for share in ("left", "expected")),
        ]
        for name, part in parts.items()
    ]
    head = ["Orders", "Bound held", "Without `n_start`", "Median excess", "Left", "Expected"]
    print_table(head, rows)


def split(table: pd.DataFrame, column: str, values: object, form: str = "{}") -> dict:
    parts = {form.format(value): table[table[column] == value] for value in values}
    return {name: part for name, part in parts.items() if len(part)}


def by_reviews(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    fresh = {"The four that did not choose the form": table[~table["source"].isin(CHOSE_THE_FORM)]}
    groups = split(table, "group", GROUPS, "Prevalence {}")
    return groups | split(table, "source", SOURCES) | fresh


def report(stops: pd.DataFrame, bounds: pd.DataFrame) -> None:
    named, unnamed = stops[stops["named"]], stops[~stops["named"]]
    svms = named[named["method"].isin(SVMS)]
    print("On target, at the mean share read (and that over the hypergeometric test's)\n")
    methods = split(named, "method", NAMED, "`{}`, named")
    print_stops("Ranker", methods | split(unnamed, "method", PLAN, "`{}`"))
    print_stops("The three SVM presets, named", split(svms, "protocol", USUAL) | by_reviews(svms))
    print_stops(
        "All rankers, not named", split(unnamed, "protocol", PROTOCOLS) | by_reviews(unnamed)
    )
    cells = stops.groupby(["named", "method", "protocol", "target"])
    cells = cells[["on_target", "cost", "peer"]].mean().eval("ratio = cost / peer")
    overall = (down(part["on_target"].mean()) for part in (named, unnamed))
    print("On target over all: {} named, and {} not.".format(*overall))
    print(f"The worst of {len(cells)} cells:")
    print(cells.nsmallest(8, "on_target").round(3).to_string(), end="\n\n")
    dearest = cells.query("named and target < 1 and method in @SVMS").nlargest(8, "ratio")
    print("The dearest cells of the named SVMs:", dearest.round(3).to_string(), sep="\n")
    worst = svms.groupby("target")["recall"].min().round(3).to_dict()
    print(f"\nThe named SVMs' worst recall, by target: {worst}\n")
    of_svms = bounds[bounds["method"].isin(SVMS)]
    of_svms = {f"SVMs: {name}": part for name, part in by_reviews(of_svms).items()}
    learnt = {"All that learn": bounds[~bounds["method"].isin(SYNTHETIC)]}
    print_bounds(learnt | split(bounds, "method", PLAN, "`{}`") | of_svms)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    usual = [Path("../shared/reviews"), Path("../shared/more-reviews")]
    parser.add_argument("folders", type=Path, nargs="*", default=usual)
    parser.add_argument(
        "--cache", type=Path, default=Path(tempfile.gettempdir(), "screensim-orders")
    )
    parser.add_argument("--write", action="store_true", help="replace the shipped calibration")
    options = parser.parse_args()
    table = describe_orders(list(orders_of(options.folders, PLAN, options.cache)))
    points = points_of(table)
    made = calibrate(table, points)
    if options.write:
        SHIPPED.write_text(made.to_json(), encoding="utf-8")
    same = "is" if SHIPPED.read_text(encoding="utf-8") == made.to_json() else "is NOT"
    print(f"{len(table):,} orders of {len(made.reviews)} reviews. This {same} the shipped one:")
    print(replace(made, reviews=[], methods={}).to_json())
    report(*held_out(table, points))


if __name__ == "__main__":
    main()
