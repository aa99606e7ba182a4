"""Building the designs that settings name: an earlier review to learn from, a second method."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from screensim.errors import ScreensimError
from screensim.simulator.config.build import build
from screensim.simulator.config.compose import Settings
from screensim.simulator.describe import describe
from screensim.simulator.reading.load import load_review
from screensim.simulator.replay.protocol import Switch
from screensim.simulator.review import Review
from screensim.strategies.learners.adapter import Balanced
from screensim.strategies.stopping.plugin import as_rule

# These name other files, or parts of the review's own, so they say nothing of an earlier one.
_OF_ONE_REVIEW = ("join", "included", "excluded", "sheet")


def earlier_review(config: Any) -> Review | None:
    """The screened records of `start.review`, read as the study's reviews are."""
    if not hasattr(config, "start") or config.start.review is None:
        return None
    read = {k: v for k, v in asdict(config.read).items() if not k.startswith(_OF_ONE_REVIEW)}
    try:
        review = load_review(Path(config.start.review).expanduser(), **read)
    except ScreensimError as error:
        raise ScreensimError(f"start.review: {error}") from error
    if not review.n_relevant:
        raise ScreensimError(
            f"start.review: {review.origin} has no relevant record. {review.label_advice}".strip()
        )
    kept = np.flatnonzero(review.labels >= 0)
    return replace(
        review,
        titles=[review.titles[i] for i in kept],
        abstracts=[review.abstracts[i] for i in kept],
        labels=review.labels[kept],
        table=review.table.iloc[kept],
    )


def build_switch(settings: Settings) -> Switch | None:
    if (second := settings.second) is None:
        return None
    learner, rule = build("learner", second.learner), build("switch.rule", second.stop)
    return Switch(
        build("features", second.features),
        learner if second.balance is None else Balanced(learner, second.balance),
        settings.config.switch.after,
        None if rule is None else as_rule(rule),
    )


def shown_switch(settings: Settings, switch: Switch | None) -> dict[str, Any]:
    """For the setup's label and columns."""
    if switch is None:
        return {"method": None, "after": None, "rule": None}
    after = switch.after and (int(switch.after) if switch.after >= 1 else switch.after)
    rule = switch.rule and switch.rule.label
    if switch.rule and switch.rule.target != 0.95:
        rule += f" at {describe(switch.rule.target)}"
    return {"method": settings.config.switch.method, "after": after, "rule": rule}
