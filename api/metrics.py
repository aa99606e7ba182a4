"""What each metric is called and means, and which way is better.

Summaries, tests, figures and `objective` all go by these tables.
"""

from typing import Literal, NamedTuple

RECALL_SHARES = (5, 10, 25, 50)  # Per cent of the review.
INSIGHTS_SHARES = (10, 25, 50, 75, 90)
STOPPING_COST = "cost: "  # Starts the name of a metric such as "cost: knee at 0.95".

# A share is of the review, a recall is of its relevant records, and a score is a plain number.
Unit = Literal["share", "recall", "score", "count"]
Better = Literal["higher", "lower"] | None


class Metric(NamedTuple):
    name: str
    label: str
    meaning: str
    unit: Unit
    better: Better


def _metrics(unit: Unit, better: Better, **entries: str) -> dict[str, Metric]:
    """From entries of the form "Label: meaning"."""
    parts = {name: entry.partition(": ") for name, entry in entries.items()}
    return {
        name: Metric(name, label, text, unit, better) for name, (label, _, text) in parts.items()
    }


_SHOWN = _metrics(
    "recall",
    "higher",
    recall_shown="Recall shown: The share of the relevant records that were screened, even if "
    "the screener then excluded them.",
)

# The columns of runs.csv.
REPLAY = {
    **_metrics(
        "score",
        "lower",
        loss="Loss: The area between the ideal and the actual order's curve of relevant records "
        "shown, start records left out: 0 is ideal, 0.5 is random order.",
    ),
    **_metrics(
        "score",
        "higher",
        wss_95="WSS@95: Work saved over random order at 95% recall: the share left unscreened, "
        "less 0.05.",
        wss_100="WSS@100: The share left unscreened when the last relevant record is included.",
        tnr_95="TNR@95: The share of the irrelevant records still unscreened at 95% recall.",
        erf_10="ERF@10: Extra relevant records found: recall after 10% of the review, less that "
        "of random order, start records left out.",
    ),
    **_metrics(
        "share",
        "lower",
        screened_at_95="Screened to 95%: The share of the review screened when recall first "
        "reaches 95%, start records included.",
        screened_at_100="Screened to 100%: The share of the review screened when the last "
        "relevant record is included.",
        screened_at_100_batch="Screened to 100%, whole batch: The same, counting all of the "
        "batch that holds the last relevant record.",
        screened_at_95_shown="Screened to 95% shown: The share of the review screened when 95% "
        "of the relevant records have been shown, even if the screener excluded some.",
        share_screened="Screened in all: The share of the review that was screened in the end.",
        cost="Cost: The decisions made in the end, over the review's records. Each screener's "
        "decision counts, so two who read everything cost 200%.",
        cost_at_95="Cost to 95%: The cost when recall first reaches 95%.",
    ),
    **_metrics(
        "recall",
        "higher",
        **{
            f"recall_at_{share}": f"Recall at {share}%: The share of the relevant records "
            f"included once {share}% of the review is screened, start records included."
            for share in RECALL_SHARES
        },
        recall_at_end="Recall at the end: The share of the relevant records that end up included.",
    ),
    **_SHOWN,
    **_metrics(
        "count",
        "lower",
        atd="ATD: Average time to discovery: the mean number of records screened when a relevant "
        "one is shown, start records left out.",
        n_screened="Screened: The records screened in the end, as a mean per replay.",
        n_missed="Missed: Relevant records never screened, as a mean per replay.",
        n_wrongly_excluded="Wrongly excluded: Relevant records that the simulated screeners saw "
        "and marked irrelevant, as a mean per replay. Recall does not count them.",
        unconverged_fits="Unconverged fits: Fits that reached the solver's limit before its "
        "tolerance.",
    ),
    **_metrics("count", None, n_flagged="Flagged: Records that the pool filter flagged."),
    **_metrics(
        "score",
        "higher",
        insights_wss_95="Insights' WSS@95: WSS@95 as ASReview Insights gives it: without start "
        "records, and at the last relevant record that does not take recall past 95%.",
        insights_wss_100="Insights' WSS@100: WSS@100 as ASReview Insights gives it.",
    ),
    **_metrics(
        "recall",
        "higher",
        **{
            f"insights_recall_at_{share}": f"Insights' recall at {share}%: Recall after {share}% "
            "of the review as ASReview Insights gives it, without start records."
            for share in INSIGHTS_SHARES
        },
    ),
}

_RECALL = _metrics(
    "recall", "higher", recall="Recall: The share of the relevant records that are included."
)
_MODEL = {
    **_metrics(
        "recall",
        "higher",
        **{
            "yield": "Yield: The share of the relevant records that are included already or "
            "predicted relevant. Unlike recall, it trusts the model."
        },
    ),
    **_metrics(
        "share",
        "lower",
        burden="Burden: The share of the review that is labelled already or predicted relevant, "
        "so that someone must read it.",
    ),
    **_metrics(
        "score",
        "higher",
        utility="Utility: (19 × yield + 1 − burden) / 20. Screening everything scores 0.95.",
    ),
}

# The columns of the curves' tables.
CURVES = {
    **_RECALL,
    **_SHOWN,
    **_MODEL,
    **_metrics(
        "share",
        "lower",
        burden_at_95="Burden at 95% yield: The share of the review that is screened already, or "
        "must be read down the current model's ranking to reach 95% yield.",
    ),
}

CROSSVAL = {
    **_RECALL,
    **_metrics(
        "score",
        "higher",
        precision="Precision: The share of the records predicted relevant that are; 0 if none is.",
        f1="F1: The harmonic mean of precision and recall.",
        accuracy="Accuracy: The share of records predicted correctly.",
        auc="AUC: The area under the ROC curve: the chance that a relevant record outranks an "
        "irrelevant one.",
        auprc="AUPRC: The area under the precision-recall curve, as average precision.",
    ),
    **_metrics(
        "score",
        "lower",
        am_error="AM error: The mean of the two classes' error rates.",
        quadmean_error="QM error: The root mean square of the two classes' error rates.",
    ),
    **_MODEL,
    **_metrics(
        "score",
        "lower",
        auc_std="AUC SD: The standard deviation of AUC over a review's folds.",
        auprc_std="AUPRC SD: The standard deviation of AUPRC over a review's folds.",
    ),
}

METRICS = REPLAY | CURVES | CROSSVAL


def metric(name: str) -> Metric:
    """Any `metric` of the summary tables, a stopping rule's cost included."""
    if name.startswith(STOPPING_COST):
        meaning = "The cost when that rule stops. Read it beside the rule's reliability."
        return Metric(
            name, f"Cost of {name.removeprefix(STOPPING_COST)}", meaning, "share", "lower"
        )
    return METRICS[name]
