"""The keys `switch.*`, which name a second method and a rule as `method` and `stop` do."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from screensim.errors import ScreensimError
from screensim.simulator.config.compose import Composer, Settings
from screensim.simulator.config.overrides import literal


@dataclass
class SwitchConfig:
    method: str | None = None
    after: float | None = None  # Records screened, or a share of the review if below 1.
    rule: Any = None  # An option of `stop`.
    rule_settings: dict[str, Any] = field(default_factory=dict)  # Or switch.rule.KEY=VALUE.

    def __post_init__(self) -> None:
        n_moments = (self.after is not None) + (self.rule is not None)
        if n_moments > 1:
            raise ScreensimError("Give only one of switch.after and switch.rule.")
        if self.method is not None and not n_moments:
            raise ScreensimError("switch.method needs switch.after or switch.rule, to say when.")
        after = 1 if self.after is None else self.after
        if not (isinstance(after, int | float) and after > 0 and (after < 1 or after % 1 == 0)):
            raise ScreensimError(
                f"switch.after must be a number of records, or a share below 1, not {after!r}."
            )
        if self.rule_settings and not isinstance(self.rule, str):
            key = min(self.rule_settings)
            raise ScreensimError(f"switch.rule.{key} needs a rule's name in switch.rule.")

    @classmethod
    def from_keywords(cls, keywords: Mapping[str, Any]) -> SwitchConfig:
        if unknown := keywords.keys() - {one.name for one in fields(cls)}:
            raise ScreensimError(f"switch has no key '{min(unknown)}'.")
        return cls(**keywords)


def with_second_method(composer: Composer, settings: Settings) -> Settings:
    """`settings.second` is the method as its preset has it, with the rule as its `stop`."""
    switch = getattr(settings.config, "switch", None)
    if switch is None or switch.method is None:
        return settings
    plain = replace(composer, config_name=None) if composer.config_name != "simulate" else composer
    for key, name, group in (("method", switch.method, "method"), ("rule", switch.rule, "stop")):
        options = [option for option in plain.options(group) if option != "none"]
        if isinstance(name, str) and name not in options:
            raise ScreensimError(
                f"switch.{key} has no option '{name}'. Choose from {', '.join(options)}."
            )
    method = f"method={literal(switch.method)}"
    if not isinstance(switch.rule, str):
        return replace(settings, second=replace(plain.settings([method]).config, stop=switch.rule))
    own = [f"++stop.{key}={literal(value)}" for key, value in switch.rule_settings.items()]
    return replace(settings, second=plain.settings([method, f"stop={switch.rule}", *own]).config)


def require_second_method(sweep: list[Settings]) -> None:
    """In a sweep, a moment to switch is for the setups that have a method to switch to."""
    switches = [one.config.switch for one in sweep if hasattr(one.config, "switch")]
    if not any(one.method for one in switches) and any(one != SwitchConfig() for one in switches):
        raise ScreensimError("switch.after and switch.rule need switch.method.")
