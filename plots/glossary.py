"""What each column and metric is called, how its numbers are written, and what it means."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from screensim.metrics import CROSSVAL, METRICS, STOPPING_COST, metric

type Writer = Callable[[Any], str]
BLANK = "–"
# Okabe and Ito's colours, which stay distinct in every common kind of colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#222222")


def percent(value: float) -> str:
    return f"{value:z.1%}"


def percent_down(value: float) -> str:
    """Rounded down, so that a recall just short of its target never reads as reaching it."""
    return percent(math.floor(value * 1000 + 1e-9) / 1000)


def points(value: float) -> str:
    """A difference between two shares, in percentage points."""
    return f"{100 * value:z.1f} pp"


def decimal(value: float) -> str:
    return f"{value:z.3f}"


def count(value: float) -> str:
    """A number of things, or a mean of such numbers, which reads as 0 only if it is 0."""
    return f"{value:.2g}" if abs(value) < 1 else f"{value:,.1f}".removesuffix(".0")


def p_value(value: float) -> str:
    return "<0.001" if value < 0.001 else decimal(value)


def with_interval(write: Writer, value: Any, low: float = math.nan, high: float = math.nan) -> str:
    if value != value:
        return BLANK
    return write(value) if low != low else f"{write(value)} ({write(low)} to {write(high)})"


class Term(NamedTuple):
    label: str
    write: Writer = str
    meaning: str = ""

    @property
    def in_percent(self) -> bool:
        return self.write in (percent, percent_down)


def _terms(write: Writer, **entries: str) -> dict[str, Term]:
    """Terms from entries of the form "Label: meaning"."""
    parts = {key: entry.partition(": ") for key, entry in entries.items()}
    return {key: Term(label, write, meaning) for key, (label, _, meaning) in parts.items()}


_STOPPING = (
    _terms(
        percent_down,
        reliability="On target: Reliability, the share of replays that reach the target recall "
        "by the stop, with a 95% Clopper-Pearson interval in which each review is one trial.",
        fired="Fired: The share of replays in which the rule fired. In the others it read "
        "everything, and so was on target without having decided anything.",
        stop_recall="Recall: The mean share of all relevant records included by the stop.",
        worst_recall="Worst: The lowest recall at the stop in any one replay.",
    )
    | _terms(
        percent,
        stop_cost="Cost: The decisions made by the stop, samples included, as a mean share of a "
        "review's records.",
        pooled_cost="Pooled cost: Decisions made over all records, so large reviews weigh more.",
        overshoot="Overshoot: The share of the review screened after the target was reached. "
        "Negative where the rule stopped early.",
    )
    | _terms(
        "{:.4f}".format,
        loss_r="Loss r: CLEF's recall loss, (1 − recall)².",
        loss_e="Loss e: CLEF's effort loss, (100 × cost / (relevant records + 100))².",
        loss_er="Loss er: The sum of the two CLEF losses. Lower is better.",
    )
    | _terms("{:.4g}".format, target="Target")
)

_TESTS = _terms(
    decimal,
    ratio="Ratio: The geometric mean of the reviews' ratios of this setup to the baseline, with "
    "its 95% interval. 0.900 is 10% less. Blank where a score is not positive.",
    mean="Mean",
    baseline_mean="Baseline",
    difference="Difference: The mean of the reviews' differences from the baseline, with its "
    "95% interval. Shares differ by percentage points (pp).",
) | _terms(
    p_value,
    p_value="p: A two-sided paired t-test of the ratios' logarithms, each review being one pair. "
    "Where the ratio is blank, it tests the differences.",
    p_adjusted="Adjusted p: p after Benjamini-Hochberg over the setups of one group and metric.",
)

_COUNTS = (
    _terms(
        count,
        baseline_n_missed="Baseline missed",
        n_reviews="Reviews",
        n_stragglers="Stragglers",
        n_records="Records",
        n_relevant="Relevant",
        n_missing_abstracts="No abstract",
    )
    | _terms(percent, prevalence="Prevalence: The share of a review's records that are relevant.")
    | _terms(
        str,
        label_source="Labels from",
        data_hash="Hash: The start of the SHA-256 of the review's texts and labels as they were "
        "read. The same data give the same hash in any format.",
        record="Record: The row of the file, from 0.",
        oddity="What is odd",
    )
)

_STRAGGLERS = _terms(
    "{:,.0f}".format,
    median_position="Found at: The median over seeds of the records screened when it turns up.",
    extra_screened="Extra screening: The mean number of records screened between the previous "
    "relevant record and this one.",
) | _terms(
    percent,
    late_share="Late in: The share of seeds in which it comes late.",
    screened_at_100_without="Without stragglers: The share screened to 100% if the review's "
    "stragglers did not count. Hindsight, which no reviewer could achieve.",
)

TERMS = _STOPPING | _TESTS | _COUNTS | _STRAGGLERS
_WRITERS = {"share": percent, "recall": percent_down, "score": decimal, "count": count}

REPLAY_METRICS = ["loss", "wss_95", "screened_at_95", "screened_at_100"]  # The usual few.
CROSSVAL_METRICS = list(CROSSVAL)
GROUP_NAMES = {
    "low": "Low prevalence",
    "mid": "Mid prevalence",
    "high": "High prevalence",
    "all": "All reviews",
}


@cache
def term(key: str) -> Term:
    if key in METRICS or key.startswith(STOPPING_COST):
        _, label, meaning, unit, better = metric(key)
        direction = f" {better.capitalize()} is better." if better else ""
        return Term(label, _WRITERS[unit], meaning + direction)
    return TERMS.get(key) or Term(key.replace("_", " ").capitalize())


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
