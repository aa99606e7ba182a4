"""`simulate` and `crossval` for Python: the commands' keys as keywords, and objects for groups."""

import operator
import os
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import asdict, is_dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from screensim.errors import ScreensimError
from screensim.simulator.config.compose import GROUPS, Composer, Settings
from screensim.simulator.config.overrides import literal
from screensim.simulator.config.schema import CrossvalConfig, SimulateConfig
from screensim.simulator.reading.load import load_review
from screensim.simulator.replay.protocol import Start
from screensim.simulator.review import Review
from screensim.simulator.study.outputs import write_outputs
from screensim.simulator.study.results import Results
from screensim.simulator.study.study import Request, plan_study, run_study


def simulate(review: Any = None, **keys: Any) -> Results:
    """Replay reviews with active learning. Nothing is written unless `out` is given.

    `review` is a `Review`, a DataFrame, anything that the command takes, or a list of those. The
    keywords are the command's keys, such as `method="elas_u4"`, `repeats=10` or
    `start={"records": [12, 40]}`. `features`, `learner`, `query`, `outliers`, `stop` and each of
    `rules` may be an option's name or an object. A list of methods, options or batches is a sweep.
    """
    return _call(Composer("simulate", SimulateConfig), review, keys)


def crossval(review: Any = None, **keys: Any) -> Results:
    """Repeated 2-fold cross-validation. It takes its arguments as `simulate` does."""
    return _call(Composer("crossval", CrossvalConfig), review, keys)


def _call(composer: Composer, review: Any, keys: dict[str, Any]) -> Results:
    sweep = [_settings(composer, review, one) for one in _expand(keys)]
    config = sweep[0].config
    out = Path(config.out) if config.out else None
    given = [_shown(review), *(f"{key}={value!r}" for key, value in keys.items())] if out else []
    typed = f"screensim.{composer.command}({', '.join(given)})"
    stragglers = bool(out or keys.get("report"))
    request = Request(composer.command, sweep, typed, bool(out), stragglers, from_python=True)
    plan = plan_study(request)
    store = run_study(request, plan, out)
    results = write_outputs(out, config.report)[0] if out else Results(store.parts)
    asked = [one for one in results.asked if one.request == plan.request]
    problems = [f"{one.job['name']} {one.kind}: {one.reason}" for one in asked if one.kind]
    if len(problems) == len(asked):
        raise ScreensimError("\n".join(dict.fromkeys(problems)))
    if problems:
        warnings.warn("\n".join(dict.fromkeys(problems)), stacklevel=3)
    return results


def _expand(keys: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for key in ("method", *GROUPS, "batch", "batch_growth", "miss_rate", "false_alarm_rate"):
        if isinstance(keys.get(key), list | tuple):
            if not keys[key]:
                raise ScreensimError(f"{key} is an empty list.")
            for value in keys[key]:
                yield from _expand(keys | {key: value})
            return
    yield keys


def _settings(composer: Composer, review: Any, keys: dict[str, Any]) -> Settings:
    """What varies from call to call is set after composing, which is slow but cached."""
    direct: dict[str, Any] = {}
    overrides, names = [], {}
    for key, value in keys.items():
        if key in ("seed", "repeats", "workers") and hasattr(value, "__index__"):
            direct[key] = operator.index(value)
        elif key == "out":
            direct[key] = value and str(Path(value).expanduser())
        elif key == "start" and isinstance(value, Mapping | Start):
            direct[key] = value
        elif key == "experiment":
            overrides.append(f"+experiment={composer.command}/{value}")
        elif key == "rules":
            rules = list(value) if isinstance(value, list | tuple) else [value]
            overrides.append(f"rules={literal([r for r in rules if isinstance(r, str)])}")
            direct[key] = {str(i): r for i, r in enumerate(rules) if not isinstance(r, str)}
        elif key in GROUPS and not isinstance(value, str | Mapping | None):
            direct[key], names[key] = value, getattr(value, "__name__", type(value).__name__)
        elif key in GROUPS and isinstance(value, Mapping) and "_target_" in value:
            direct[key], names[key] = dict(value), "custom"
        elif key in GROUPS and value is None:
            overrides += [f"{key}=none"] if key in ("outliers", "stop") else []
        else:
            overrides += _overrides(key, value)
    settings = composer.settings(overrides)
    if strays := direct.keys() - vars(settings.config).keys():
        raise ScreensimError(f"{composer.command} has no key '{min(strays)}'.")
    if "rules" in direct:
        direct["rules"] = settings.config.rules | direct["rules"]
    if isinstance(direct.get("start"), Mapping):
        direct["start"] = composer.updated(settings.config.start, direct["start"])
    if review is not None:
        reviews = review if isinstance(review, list | tuple) else [review]
        direct["review"] = [_review(one, settings.config.read) for one in reviews]
    replaced = "".join(f"+{names[group]}" for group in ("features", "learner") if group in names)
    names = settings.names | names | {"method": settings.names["method"] + replaced}
    return replace(settings, config=replace(settings.config, **direct), names=names)


def _overrides(key: str, value: Any) -> list[str]:
    if is_dataclass(value) and not isinstance(value, type):
        value = asdict(value)
    if isinstance(value, Mapping):
        return [text for name, one in value.items() for text in _overrides(f"{key}.{name}", one)]
    return [f"{key}={literal(value)}"]


def _review(given: Any, read: Any) -> str | Review:
    if isinstance(given, pd.DataFrame):
        return load_review(given, **asdict(read))
    if not isinstance(given, Review | str | os.PathLike):
        raise ScreensimError(f"review must be a Review, DataFrame or path, not {given!r}.")
    return given if isinstance(given, Review) else os.fspath(given)


def _shown(review: Any) -> str:
    if isinstance(review, list | tuple):
        return f"[{', '.join(map(_shown, review))}]"
    if isinstance(review, Review):
        return repr(review.origin)
    return "DataFrame" if isinstance(review, pd.DataFrame) else repr(review and str(review))
