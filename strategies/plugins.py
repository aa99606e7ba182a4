"""Telling screensim's own strategies from a user's."""

from typing import Any


def is_built_in(thing: Any) -> bool:
    """Whether screensim defines this class, function or object's class. A subclass is not ours."""
    return (getattr(thing, "__module__", None) or "").startswith("screensim.")


def overrides(thing: Any, *methods: str) -> bool:
    """Whether any of these methods of `thing` is a user's."""
    return any(hasattr(thing, name) and not is_built_in(getattr(thing, name)) for name in methods)
