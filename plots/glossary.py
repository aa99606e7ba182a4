"""What each column and metric is called, how its numbers are written, and what it means."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

STOPPING_COST = "cost: "  # Starts the name of a metric such as "cost: knee at 0.95".
# Okabe and Ito's colours, which stay distinct in every common kind of colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#222222")


def percent(value: float) -> str:
    return f"{value:z.1%}"


def percent_down(value: float) -> str:
    """Rounded down, so that a recall just short of its target never reads as reaching it."""
    return percent(math.floor(value * 1000 + 1e-9) / 1000)


def decimal(value: float) -> str:
    return f"{value:z.3f}"


def count(value: float) -> str:
    """A number of things, or a mean of such numbers, which reads as 0 only if it is 0."""
    return f"{value:.2g}" if abs(value) < 1 else f"{value:,.1f}".removesuffix(".0")


def p_value(value: float) -> str:
    return "<0.001" if value < 0.001 else decimal(value)


class Term(NamedTuple):
    label: str
    write: Callable[[Any], str] = str
    meaning: str = ""


def _terms(write: Callable[[Any], str], **entries: str) -> dict[str, Term]:
    """Terms from entries of the form "Label: meaning"."""
    parts = {key: entry.partition(": ") for key, entry in entries.items()}
    return {key: Term(label, write, meaning) for key, (label, _, meaning) in parts.items()}


_REPLAY = _terms(
    percent,
    screened_at_95="Screened to 95%: The share of the review screened when recall first "
    "reaches 95%, start records included. Lower is better.",
    screened_at_100="Screened to 100%: The share of the review screened when the last "
    "relevant record is found. Lower is better.",
    share_screened="Screened in all: The share of the review screened when the replay ended.",
    prevalence="Prevalence: The share of a review's records that are relevant.",
) | _terms(
    decimal,
    loss="Loss: The area between the ideal and the actual recall curve, start records left out: "
    "0 is ideal, 0.5 is random order.",
    wss_95="WSS@95: Work saved over random order at 95% recall: the share left unscreened, "
    "less 0.05. Higher is better.",
)

_CLASSIFIER = _terms(
    decimal,
    recall="Recall: The share of the relevant records that were found.",
    precision="Precision: The share of the records predicted relevant that are; 0 if none is.",
    f1="F1: The harmonic mean of precision and recall.",
    accuracy="Accuracy: The share of records predicted correctly.",
    auc="AUC: The area under the ROC curve: the chance that a relevant record outranks an "
    "irrelevant one.",
    auprc="AUPRC: The area under the precision-recall curve, as average precision.",
    am_error="AM error: The mean of the two classes' error rates. Lower is better.",
    quadmean_error="QM error: The root mean square of the two classes' error rates. "
    "Lower is better.",
    burden="Burden: The share of the review that is labelled already or predicted relevant, so "
    "that someone must read it. Lower is better.",
    utility="Utility: (19 × yield + 1 − burden) / 20. Screening everything scores 0.95.",
    auc_std="AUC SD: The standard deviation of AUC over a review's folds. Lower is steadier.",
    auprc_std="AUPRC SD: The standard deviation of AUPRC over a review's folds.",
    **{
        "yield": "Yield: The share of the relevant records that are labelled already or "
        "predicted relevant. Unlike recall, it trusts the model."
    },
)

_STOPPING = (
    _terms(
        percent_down,
        reliability="On target: Reliability, the share of replays that reach the target recall "
        "by the stop, with a 95% Clopper-Pearson interval in which each review is one trial.",
        stop_recall="Recall: The mean share of all relevant records found by the stop.",
        worst_recall="Worst: The lowest recall at the stop in any one replay.",
    )
    | _terms(
        percent,
        cost="Cost: The mean share of a review screened by the stop, samples included.",
        pooled_cost="Pooled cost: Records screened over all records, so large reviews weigh more.",
        overshoot="Overshoot: The share of the review screened after the target was reached. "
        "Negative where the rule stopped early.",
        fired="Fired: The share of replays in which the rule fired before the records ran out.",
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
    ratio="Ratio: The mean of the reviews' ratios of this setup to the baseline, with its 95% "
    "interval. 0.900 is 10% less.",
    mean="Mean",
    baseline_mean="Baseline",
    difference="Difference: The mean of the reviews' differences from the baseline, with its "
    "95% interval. Shares differ by percentage points.",
) | _terms(
    p_value,
    p_value="p: A two-sided paired t-test of the differences, each review being one pair.",
    p_adjusted="Adjusted p: p after Benjamini-Hochberg over the setups of one group and metric.",
)

_COUNTS = _terms(
    count,
    n_missed="Missed: Relevant records never screened, as a mean per replay.",
    n_wrongly_excluded="Wrongly excluded: Relevant records that the simulated screener saw and "
    "marked irrelevant, as a mean per replay. Recall counts them as found.",
    baseline_n_missed="Baseline missed",
    n_reviews="Reviews",
    n_stragglers="Stragglers",
    n_records="Records",
    n_relevant="Relevant",
    n_missing_abstracts="No abstract",
    unconverged_fits="Unconverged fits",
) | _terms(
    str,
    label_source="Labels from",
    group="Group: The prevalence group. By default low is under 6.5% relevant, "
    "and high is from 13.25%.",
    record="Record: The row of the file, from 0.",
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

TERMS = (
    _REPLAY
    | _CLASSIFIER
    | _STOPPING
    | _TESTS
    | _COUNTS
    | _STRAGGLERS
    | _terms(str, oddity="What is odd")
)

REPLAY_METRICS = ["loss", "wss_95", "screened_at_95", "screened_at_100"]
CROSSVAL_METRICS = [
    *("precision", "recall", "f1", "accuracy", "auc", "auprc", "am_error", "quadmean_error"),
    *("yield", "burden", "utility", "auc_std", "auprc_std"),
]
RULES = _terms(
    str,
    ideal="ideal: Stops the moment the target is reached.",
    consecutive="consecutive: Stops after a fixed number of irrelevant records in a row.",
    knee="knee: Stops once the recall curve has bent sharply.",
    budget="budget: The knee rule, with a limit on reading set by the relevant records found.",
    hypergeometric="hypergeometric: Stops when a test rejects that recall is below the target.",
    run_length="run_length: Stops after a run of irrelevant records long enough to bound the "
    "chance of missing the target.",
    calibrated="calibrated: Stops at a threshold that met the target on other reviews.",
)
GROUP_NAMES = {
    "low": "Low prevalence",
    "mid": "Mid prevalence",
    "high": "High prevalence",
    "all": "All reviews",
}


def term(key: str) -> Term:
    if key.startswith(STOPPING_COST):
        meaning = "The share screened when that rule stops. Read it beside the rule's reliability."
        return Term(f"Cost of {key.removeprefix(STOPPING_COST)}", percent, meaning)
    return TERMS.get(key) or Term(key.replace("_", " ").capitalize())


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
