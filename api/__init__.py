"""Fast simulation of active learning for abstract screening."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from screensim.errors import ScreensimError
    from screensim.simulator.cli.calibrate import calibrate
    from screensim.simulator.cli.rate import rate
    from screensim.simulator.cli.stop import stop
    from screensim.simulator.features import similar_words
    from screensim.simulator.reading.load import load_review
    from screensim.simulator.reading.synthetic import synthetic_review
    from screensim.simulator.replay.contract import check_strategy
    from screensim.simulator.review import Review
    from screensim.simulator.stopping.forecast import forecast
    from screensim.simulator.study.calls import crossval, score, simulate
    from screensim.simulator.study.tables.results import Results, load_results

__all__ = [
    "Results",
    "Review",
    "ScreensimError",
    "calibrate",
    "check_strategy",
    "crossval",
    "forecast",
    "load_results",
    "load_review",
    "rate",
    "score",
    "similar_words",
    "simulate",
    "stop",
    "synthetic_review",
]

# Imported on first use, as the command line imports this package too.
_MODULES = {
    "Results": "simulator.study.tables.results",
    "Review": "simulator.review",
    "ScreensimError": "errors",
    "calibrate": "simulator.cli.calibrate",
    "check_strategy": "simulator.replay.contract",
    "crossval": "simulator.study.calls",
    "forecast": "simulator.stopping.forecast",
    "load_results": "simulator.study.tables.results",
    "load_review": "simulator.reading.load",
    "rate": "simulator.cli.rate",
    "score": "simulator.study.calls",
    "similar_words": "simulator.features",
    "simulate": "simulator.study.calls",
    "stop": "simulator.cli.stop",
    "synthetic_review": "simulator.reading.synthetic",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
