"""Advice in words: for the terminal, the page and for a methods section."""

import math
import textwrap
from importlib.metadata import version
from typing import Any

from screensim.simulator.stopping.advice import Advice, Answer

_WIDTH = 100
_FOOTNOTES = [
    '"more in a row" is how many further irrelevant records in a row would make the rule fire.',
    "Keep to the rule that you chose beforehand: taking whichever fires first voids its bound.",
]


def _counts(advice: Advice) -> str:
    review, n = advice.so_far.review, advice.n_screened
    return (
        f"{n:,} of {len(review):,} records screened ({n / len(review):.0%}), "
        f"{review.n_relevant:,} relevant, the last {advice.run:,} irrelevant."
    )


def _circumstances(advice: Advice) -> list[str]:
    method = advice.provenance.method or (
        f"{advice.tool}, which we do not know"
        if advice.tool
        else "not given (for ASReview 3's default model, add method=elas_u4)"
    )
    lines = [f"Order: {advice.so_far.description}.", f"Method: {method}."]
    if sample := advice.sample:
        lines.append(f"Sample: {len(sample.records):,} records, {sample.labels.sum():,} relevant.")
    return [*lines, *advice.so_far.review.notes]


def _verdict(advice: Advice) -> str:
    if not (one := advice.leading):
        return "No rule can judge this review."
    rule = f'By the rule "{one.rule.label}", at a recall target of {_percent(one.rule.target)}'
    if one.stop and not one.rule.recommended:
        return f"{rule}: it fires. But it bounds no risk, so do not stop on it alone."
    if one.stop:
        return f"{rule}: you may stop."
    if one.more:
        return f"{rule}: go on. It would fire after {one.more:,} more irrelevant records in a row."
    return f"{rule}: go on."


def _outlook(advice: Advice) -> str:
    if not (left := advice.forecast):
        return f"No forecast of the relevant records left: {advice.no_forecast}."
    one = advice.leading
    differs = one and one.rule.recommended and one.stop != (left.recall_bound >= one.rule.target)
    return (
        f"Relevant records left: about {left.expected:,.1f}, and at most {left.upper:,} with 95% "
        f"confidence, so recall is at least {_percent_down(left.recall_bound)}."
    ) + " The forecast is a guide: only the rule is made to decide when to stop." * bool(differs)


def _cells(one: Answer) -> dict[str, str]:
    return {
        "rule": one.rule.label,
        "target": f"{one.rule.target:g}",
        "says": "-" if one.stop is None else one.says,
        "more in a row": "never" if one.never else "-" if one.more is None else f"{one.more:,}",
        "first fired": f"{one.first_fired:,}" if one.first_fired else "-",
        "note": one.note,
    }


def _evidence(one: Answer) -> str:
    if not one.statistic:
        return ""
    name, value, needs, threshold = one.statistic
    # As many digits as it takes to tell the two apart.
    digits = next((d for d in range(3, 9) if _number(value, d) != _number(threshold, d)), 3)
    return f"{name} {_number(value, digits)}; it must be {needs} {_number(threshold, digits)}"


def terminal_text(advice: Advice) -> str:
    heading = [f"{advice.so_far.review.name}: {_counts(advice)}", *_circumstances(advice)]
    summary = [textwrap.fill(line, _WIDTH) for line in (_verdict(advice), _outlook(advice))]
    parts = (heading, summary, _table(advice.answers), _FOOTNOTES)
    return "\n\n".join("\n".join(lines) for lines in parts if lines)


def page_texts(advice: Advice) -> dict[str, Any]:
    rows = [
        _cells(one)
        | {"evidence": _evidence(one), "settings": one.settings, "leading": one is advice.leading}
        for one in advice.answers
    ]
    return {
        "name": advice.so_far.review.name,
        "counts": _counts(advice),
        "stop": advice.leading and advice.leading.stop and advice.leading.rule.recommended,
        "verdict": _verdict(advice),
        "outlook": _outlook(advice),
        "rows": rows,
        "footnotes": _FOOTNOTES,
        "methods": methods_paragraph(advice),
        "circumstances": _circumstances(advice),
    }


def _table(answers: list[Answer]) -> list[str]:
    if not answers:
        return []
    rows = [tuple(_cells(answers[0])), *(tuple(_cells(one).values()) for one in answers)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for *firsts, note in rows:
        columns = zip(firsts, "<><>>", widths[:-1], strict=True)
        lead = "".join(f"{cell:{align}{width}}  " for cell, align, width in columns)
        wrapped = textwrap.wrap(note, max(_WIDTH - len(lead), 30))
        lines.append(lead + f"\n{' ' * len(lead)}".join(wrapped))
    return lines


def methods_paragraph(advice: Advice) -> str:
    review, n, n_start = advice.so_far.review, advice.n_screened, advice.so_far.n_start
    method = advice.provenance.method and f"the method {advice.provenance.method}"
    ranker = " with ".join(filter(None, [advice.tool, method]))
    sentences = [
        f"We screened {n:,} of {len(review):,} records ({n / len(review):.1%})"
        f"{ranker and f' in the order given by {ranker}'}, and judged {review.n_relevant:,} "
        f"relevant. The last {advice.run:,} were irrelevant."
    ]
    if n_start:
        sentences.append(
            f"Of those screened, {n_start:,} were treated as prior knowledge and not as drawn from "
            "the ranking."
        )
    if sample := advice.sample:
        sentences.append(
            f"Separately, we screened a random sample of {len(sample.records):,} records, of which "
            f"{sample.labels.sum():,} were relevant."
        )
    if one := advice.leading:
        source = one.rule.citation or f"screensim {version('screensim')}"
        sentences += [
            f'The stopping rule "{one.rule.label}" ({source}), at a recall target of '
            f"{_percent(one.rule.target)}, {'was' if one.stop else 'was NOT yet'} met"
            f"{_evidence(one) and f' ({_evidence(one)})'}.",
            one.basis,
        ]
    else:
        sentences.append("No stopping rule could be applied.")
    if left := advice.forecast:
        sentences.append(
            f"From the order of the decisions, the number of relevant records among the "
            f"{len(review) - n:,} unscreened was forecast at {left.expected:,.1f} (95% upper bound "
            f"{left.upper:,}), which puts recall at {_percent_down(left.recall_bound)} or more."
        )
    sentences.append(
        "Recall refers to the records that the search retrieved, and takes our decisions as "
        f"correct. The calculations were made with screensim {version('screensim')}."
    )
    return " ".join(sentences)


def _number(value: float, digits: int) -> str:
    if value == round(value):
        return f"{value:,.0f}"
    if 1e-9 < value < 1e-4:  # Python would write 5.7e-05.
        return f"{value:.{digits - 1 - math.floor(math.log10(value))}f}"
    return f"{value:.{digits}g}"


def _percent(share: float) -> str:
    return f"{100 * share:g}%"


def _percent_down(share: float) -> str:
    return f"{math.floor(100 * share + 1e-9)}%"
