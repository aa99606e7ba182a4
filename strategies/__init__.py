"""What a user swaps: learners, queries, stopping rules and outlier filters. Knows arrays only."""

from importlib import import_module
from typing import Any

# Imported on first use, so that a command pays only for the strategies that it runs.
_MODULES = {
    "AutoTar": "learners.logistic",
    "Balanced": "learners.adapter",
    "BalancedSVM": "learners.balanced",
    "CostSVM": "learners.cost",
    "Forest": "learners.forest",
    "Logistic": "learners.logistic",
    "NaiveBayes": "learners.naive_bayes",
    "PerfSVM": "learners.perf",
    "RelRank": "learners.relrank",
    "TransductiveSVM": "learners.transductive",
    "Certainty": "queries",
    "Mixture": "queries",
    "Random": "queries",
    "Recorded": "queries",
    "Uncertainty": "queries",
    "PoolFilter": "outliers",
    "TrainingFilter": "outliers",
    "Ideal": "stopping.rules",
    "FixedShare": "stopping.rules",
    "ReviewHalf": "stopping.rules",
    "Rule2399": "stopping.rules",
    "Consecutive": "stopping.rules",
    "BatchPrecision": "stopping.rules",
    "Knee": "stopping.rules",
    "Budget": "stopping.rules",
    "Hypergeometric": "stopping.rules",
    "BiasedUrn": "stopping.rules",
    "RunLength": "stopping.rules",
    "PointProcess": "stopping.point_process",
    "Quant": "stopping.rules",
    "QuantCI": "stopping.rules",
    "TargetSet": "stopping.sampling",
    "QBCB": "stopping.sampling",
    "Prevalence": "stopping.sampling",
    "SafePhase2": "stopping.sampling",
    "Calibrated": "stopping.calibrated",
    "AllOf": "stopping.combined",
    "AnyOf": "stopping.combined",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
