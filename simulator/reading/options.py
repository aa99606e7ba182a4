"""How to read a review: the keywords of `load_review`, and the config keys `read.*`."""

from dataclasses import dataclass, fields
from typing import Any

from screensim.errors import ScreensimError

POLICIES = {"include": 1, "exclude": 0, "unscreened": -1}
CHOICES = {
    "stage": ("final", "abstract"),
    "disagreement": tuple(POLICIES),
    "maybe": tuple(POLICIES),
    "duplicates": ("keep", "merge"),
}


@dataclass
class ReadOptions:
    title: str | None = None  # Column names, for when they cannot be told.
    abstract: str | None = None
    label: str | None = None  # "none" reads the file without labels.
    stage: str = "final"
    disagreement: str = "include"  # Including a doubtful record is what is safe for recall.
    maybe: str = "include"
    duplicates: str = "keep"
    included: Any = None  # Each of these three is a path, a glob or a list of them.
    excluded: Any = None
    excluded_full_text: Any = None
    sheet: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        for key, choices in CHOICES.items():
            if (value := getattr(self, key)) not in choices:
                raise ScreensimError(f"read.{key} is {value!r}; choose from {', '.join(choices)}.")
        try:
            "a".encode(self.encoding or "utf-8")
        except LookupError:
            raise ScreensimError(f"read.encoding={self.encoding} is not an encoding.") from None

    @classmethod
    def from_keywords(cls, keywords: dict[str, Any]) -> "ReadOptions":
        known = [field.name for field in fields(cls)]
        if unknown := keywords.keys() - known:
            raise ScreensimError(
                f"read.{min(unknown)} is no option. There are: {', '.join(known)}."
            )
        return cls(**keywords)

    @property
    def labels_by_file(self) -> bool:
        return bool(self.included or self.excluded or self.excluded_full_text)
