"""Rules made of other rules."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, ClassVar

from screensim.errors import ScreensimError
from screensim.strategies.plugins import overrides
from screensim.strategies.progress import Progress
from screensim.strategies.stopping.base import Rule, RuleState
from screensim.strategies.stopping.checks import Clauses
from screensim.strategies.stopping.context import RuleContext
from screensim.strategies.stopping.plugin import as_rule


@dataclass(frozen=True)
class _Combination(Rule):
    """Its parts take its own target."""

    rules: Sequence[Any]

    combine: ClassVar[Callable[[list[bool]], bool]]

    def __post_init__(self) -> None:
        super().__post_init__()
        given = self.rules.values() if isinstance(self.rules, Mapping) else self.rules
        parts = tuple(as_rule(rule) for rule in given)
        if not parts:
            raise ScreensimError(f"Stopping rule {self.key}: it needs at least one rule.")
        for part in parts:
            if part.target not in (Rule.target, self.target):
                raise ScreensimError(
                    f"Stopping rule {self.key}: {part.label} has the target {part.target}, and "
                    f"the combination {self.target}. Set the target on the combination."
                )
        settled = {
            "rules": tuple(replace(part, target=Rule.target) for part in parts),
            "parts": tuple(replace(part, target=self.target) for part in parts),
            "hindsight": any(part.hindsight for part in parts),
            "reads_model": any(part.reads_model for part in parts),
            "reads_scores": any(part.reads_scores for part in parts),
        }
        vars(self).update(settled)

    def _parts(self) -> tuple[Rule, ...]:
        return vars(self)["parts"]

    @property
    def compiled(self) -> bool:
        return not overrides(self, "start") and all(part.compiled for part in self._parts())

    def deciding_condition(self, context: RuleContext) -> None:
        """No one statistic stands for several rules."""

    def describe(self) -> str:
        return f"{self.kind}({', '.join(part.label for part in self._parts())})"

    def start(self, context: RuleContext) -> RuleState:
        if all(part.compiled for part in self._parts()):
            return super().start(context)
        return _CombinedState([part.start(context) for part in self._parts()], type(self).combine)


class AnyOf(_Combination):
    """Fires as soon as one of `rules` does.

    Parameters
    ----------
    rules : sequence
        Rules, or functions of what has been screened.
    target : float, default=0.95
        The recall target of the combination and of all its parts.
    name : str, optional
        Replaces the label in results.
    """

    key = "any"
    combine = any

    def clauses(self, context: RuleContext) -> Clauses:
        return [clause for part in self._parts() for clause in part.clauses(context)]


class AllOf(_Combination):
    """Fires when all of `rules` hold at the same record.

    Parameters
    ----------
    rules : sequence
        Rules, or functions of what has been screened.
    target : float, default=0.95
        The recall target of the combination and of all its parts.
    name : str, optional
        Replaces the label in results.
    """

    key = "all"
    combine = all

    def clauses(self, context: RuleContext) -> Clauses:
        choices = product(*(part.clauses(context) for part in self._parts()))
        return [[condition for clause in choice for condition in clause] for choice in choices]


@dataclass
class _CombinedState:
    states: list[RuleState]
    combine: Callable[[list[bool]], bool]

    def should_stop(self, progress: Progress, n: int) -> bool:
        return self.combine([state.should_stop(progress, n) for state in self.states])
