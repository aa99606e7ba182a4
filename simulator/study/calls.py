"""The study commands for Python: their keys as keywords, and objects for groups."""

import warnings
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from screensim.errors import ScreensimError
from screensim.simulator.config.compose import Composer
from screensim.simulator.config.keywords import expand_keywords
from screensim.simulator.config.schema import CrossvalConfig, ScoreConfig, SimulateConfig
from screensim.simulator.review import Review
from screensim.simulator.study.run.runner import Runner
from screensim.simulator.study.tables.results import Results

_composer = cache(Composer)  # It remembers what it has composed.


def simulate(review: Any = None, **keys: Any) -> Results:
    """Replay reviews with active learning. Nothing is written unless `out` is given.

    `review` is a `Review`, a DataFrame, anything that the command takes, or a list of those. The
    keywords are the command's keys, such as `method="elas_u4"`, `repeats=10` or
    `start={"records": [12, 40]}`. `features`, `learner`, `query`, `outliers`, `stop` and each of
    `rules` may be an option's name or an object. A list of methods, options or batches is a sweep.
    """
    return _call(_composer("simulate", SimulateConfig), review, keys)


def crossval(review: Any = None, **keys: Any) -> Results:
    """Repeated 2-fold cross-validation. It takes its arguments as `simulate` does."""
    return _call(_composer("crossval", CrossvalConfig), review, keys)


def score(review: Any = None, **keys: Any) -> Results:
    """Measure an order that was made elsewhere, and add it to the study in `out` if one is given.

    `order` is a column of positions or times, an .asreview file or a TREC run file. `scores` is
    instead a column in which higher comes first. `name` is the setup's label.
    """
    return _call(_composer("score", ScoreConfig), review, keys)


def _call(composer: Composer, review: Any, keys: dict[str, Any]) -> Results:
    sweep = expand_keywords(composer, {"review": review} | keys)
    out = Path(sweep[0].config.out) if sweep[0].config.out else None
    given = [_shown(review), *(f"{key}={value!r}" for key, value in keys.items())] if out else []
    typed = f"screensim.{composer.command}({', '.join(given)})"
    stragglers = bool(out or keys.get("report"))
    with Runner(composer, sweep[0], out, typed, stragglers=stragglers) as runner:
        plan = runner.run(sweep)
        results, _ = runner.finish()
    statuses = [one for one in results.statuses if one.plan == plan.id]
    problems = [f"{one.job['name']} {one.kind}: {one.reason}" for one in statuses if one.kind]
    if len(problems) == len(statuses):
        raise ScreensimError("\n".join(dict.fromkeys(problems)))
    if problems:
        warnings.warn("\n".join(dict.fromkeys(problems)), stacklevel=3)
    return results


def _shown(review: Any) -> str:
    if isinstance(review, list | tuple):
        return f"[{', '.join(map(_shown, review))}]"
    if isinstance(review, Review):
        return repr(review.origin)
    return "DataFrame" if isinstance(review, pd.DataFrame) else repr(review and str(review))
