"""What a built-in rule is told when it starts. It holds no label that has not been screened."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from screensim.arrays import Flags, Ints, Labels
from screensim.errors import ScreensimError


class RuleDoesNotApply(ScreensimError):
    """A sound rule that cannot judge this replay. When scored, its row is blank with the reason."""


class Sample(NamedTuple):
    """Records that were screened at random."""

    records: Ints
    labels: Labels


@dataclass(frozen=True)
class Provenance:
    """Which review an order is of, and how it was made."""

    method: str = ""
    settings: Mapping[str, str] | None = None  # All that shapes the order; None if unknown.
    outside_family: str = ""  # Why the shipped calibration does not hold, if it does not.
    follows_method: bool = True  # False if chance or another tool did much of the ordering.
    review_id: str = ""
    merged_rows: Ints | None = field(default=None, repr=False)  # The record of each file row.
    mistakes: bool = False
    false_alarms: bool = False
    screeners: int = 1
    until: str = ""
    live_stop: bool = False
    in_progress: bool = False
    sample: Sample | None = None  # The reviewer's own, in a review in progress.


@dataclass
class RuleContext:
    n_records: int
    n_start: int
    provenance: Provenance
    sampler: Callable[[int, int], Sample]  # For `draw` alone, which charges for it.
    relevant: Flags | None = None  # Given only to a rule that is marked as hindsight.
    # The rule fills in the rest.
    sample: Sample | None = None
    in_sample: bool = False  # Whether the rule was fitted on this very review.
    caveat: str = ""  # Why to trust the rule less on this review.
    fitted: str = ""  # What the rule chose for this review, beyond its settings.

    def draw(self, at_least: int, n_relevant: int) -> Sample:
        """Screen at random until both counts are reached. Combined rules share one sample."""
        drawn = self.sampler(at_least, n_relevant)
        if self.sample is None or len(drawn.records) > len(self.sample.records):
            self.sample = drawn
        return drawn
