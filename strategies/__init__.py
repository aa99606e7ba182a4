"""What a user swaps: learners, queries, stopping rules and outlier filters. Knows arrays only."""

from importlib import import_module
from typing import Any

# Imported on first use, so that a command pays only for the strategies that it runs.
_MODULES = {
    "BalancedSVM": "learners.balanced",
    "Certainty": "queries",
    "Mixture": "queries",
    "Random": "queries",
    "Recorded": "queries",
    "Uncertainty": "queries",
    "PoolFilter": "outliers",
    "TrainingFilter": "outliers",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
