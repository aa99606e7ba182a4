"""How to read a review: the keywords of `load_review`, and the config keys `read.*`."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any

from screensim.errors import ScreensimError

POLICIES = {"include": 1, "exclude": 0, "unscreened": -1}
CHOICES: dict[str, tuple[Any, ...]] = {
    "stage": ("final", "abstract"),
    "disagreement": tuple(POLICIES),
    "maybe": tuple(POLICIES),
    "duplicates": ("keep", "merge"),
    "others": ("irrelevant", "unscreened", None),
    "join": (True, False),
}


def listed(value: Any) -> list[str]:
    """An option that takes one value or several, as text."""
    if value is None:
        return []
    values = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    return ["" if one is None else str(one) for one in values]


@dataclass
class ReadOptions:
    title: str | None = None  # Column names, for when they cannot be told.
    abstract: str | None = None
    label: Any = None  # A column, or a list of screeners' columns. "none" reads no labels.
    relevant: Any = None  # Each of these three is a list of the label column's values.
    irrelevant: Any = None
    skip: Any = None
    others: str | None = None  # What every other value means.
    stage: str = "final"
    disagreement: str = "include"  # Including a doubtful record is what is safe for recall.
    maybe: str = "include"
    duplicates: str = "keep"
    join: bool = False
    included: Any = None  # Each of these three is a path, a glob or a list of them.
    excluded: Any = None
    excluded_full_text: Any = None
    sheet: Any = None  # Of the review. With join, it may be a list.
    included_sheet: str | None = None
    excluded_sheet: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        for key, choices in CHOICES.items():
            if (value := getattr(self, key)) not in choices:
                named = ", ".join(str(choice).lower() for choice in choices if choice is not None)
                raise ScreensimError(f"read.{key} is {value!r}; choose from {named}.")
        try:
            "a".encode(self.encoding or "utf-8")
        except LookupError:
            raise ScreensimError(f"read.encoding={self.encoding} is not an encoding.") from None
        self._refuse_clashes()

    def _refuse_clashes(self) -> None:
        """An option that another would leave without effect is an error."""
        lists = (self.relevant, self.irrelevant, self.skip)
        values = [value for one in lists for value in {v.strip().casefold() for v in listed(one)}]
        if twice := [value for value in values if values.count(value) > 1]:
            raise ScreensimError(
                f"{twice[0]!r} is in two of read.relevant, read.irrelevant and read.skip."
            )
        if self.without_labels and self.maps_values:
            raise ScreensimError("read.label=none leaves no values for read.relevant and the like.")
        if self.labels_by_file and (self.maps_values or (self.label and not self.without_labels)):
            raise ScreensimError(
                "Labels come from files (read.included, read.excluded) or from a column"
                " (read.label, read.relevant and the like), not from both."
            )
        for key in ("included", "excluded"):
            if getattr(self, f"{key}_sheet") is not None and not getattr(self, key):
                raise ScreensimError(f"read.{key}_sheet needs its workbook in read.{key}.")
        if len(listed(self.sheet)) > 1 and not self.join:
            raise ScreensimError("Several sheets are one review only with read.join=true.")

    def refuse_sheet(self) -> None:
        if self.sheet is not None:
            raise ScreensimError(f"it is no workbook, so it has no sheet {self.sheet!r}.")

    @classmethod
    def from_keywords(cls, keywords: dict[str, Any]) -> ReadOptions:
        known = [field.name for field in fields(cls)]
        if unknown := keywords.keys() - known:
            raise ScreensimError(
                f"read.{min(unknown)} is no option. There are: {', '.join(known)}."
            )
        return cls(**keywords)

    @property
    def labels_by_file(self) -> bool:
        return bool(self.included or self.excluded or self.excluded_full_text)

    @property
    def without_labels(self) -> bool:
        return listed(self.label) in (["none"], [""])

    @property
    def maps_values(self) -> bool:
        return any(map(listed, (self.relevant, self.irrelevant, self.skip, self.others)))
