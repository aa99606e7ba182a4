"""screensim stop: what each stopping rule says of a review in progress."""

import textwrap
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

from screensim.errors import ScreensimError
from screensim.simulator.cli.arguments import read_settings
from screensim.simulator.cli.calibrate import MethodConfig
from screensim.simulator.config.build import build
from screensim.simulator.config.compose import Settings
from screensim.simulator.replay.protocol import Start
from screensim.strategies.stopping.context import Provenance

if TYPE_CHECKING:
    from screensim.simulator.review import Review
    from screensim.simulator.stopping.advice import Advice
    from screensim.strategies.progress import Progress

_WIDTH = 100


@dataclass
class StopConfig(MethodConfig):
    order: str | None = None
    n_start: int | None = None  # The first records, picked by hand: those marked, or else 2.
    rules: Any = field(default_factory=dict)
    target: float | None = None  # For every rule, in place of its own.

    def __post_init__(self) -> None:
        if (self.n_start or 0) < 0:
            raise ScreensimError(f"n_start cannot be negative, but is {self.n_start}.")


def run(argv: list[str]) -> int:
    settings = read_settings("stop", StopConfig, argv)
    config = settings.config
    from screensim.simulator.reading.load import load_review
    from screensim.simulator.reading.recorded import decisions_so_far
    from screensim.simulator.stopping.advice import advise
    from screensim.simulator.stopping.score import at_targets, reads_model, stored_progress
    from screensim.simulator.study.run.progress import on_compiling

    built = [build(f"rules.{key}", node) for key, node in config.rules.items()]
    rules = at_targets(built, [] if config.target is None else [config.target])
    review = load_review(config.review, **asdict(config.read))
    review, rows, n_start, origin = decisions_so_far(review, config.order, config.n_start)
    progress = stored_progress(rows, review.labels[rows], None, len(review), n_start)
    provenance = Provenance()
    with on_compiling():
        if "method" in settings.names:
            provenance, progress = _with_method(settings, review, progress, reads_model(rules))
        answers = [advise(rule, review, progress, provenance) for rule in rules]
    print(_heading(review, progress, origin, provenance), _table(answers), sep="\n\n")
    return 0


def _with_method(
    settings: Settings, review: "Review", progress: "Progress", refit: bool
) -> tuple[Provenance, "Progress"]:
    from screensim.simulator.features.build import build_views
    from screensim.simulator.stopping.advice import with_model_sums
    from screensim.simulator.stopping.provenance import provenance_of
    from screensim.simulator.study.plan.setups import check_learner
    from screensim.strategies.learners.adapter import as_learner

    relevant = int(progress.n_found[progress.n_start])
    protocol = settings.config.protocol(start=Start(relevant, progress.n_start - relevant))
    extractor = build("features", settings.config.features)
    if refit:
        check_learner(protocol.learner)
        n, views = len(review) - review.n_unscreened, build_views(extractor, review)
        progress = with_model_sums(progress, n, as_learner(protocol.learner), views)
    return provenance_of(settings.names["method"], extractor, protocol, review), progress


def _heading(review: "Review", progress: "Progress", origin: str, provenance: Provenance) -> str:
    n = len(review) - review.n_unscreened
    run = n - max(int(progress.found_at[review.n_relevant]), progress.n_start)
    method = provenance.method or "not given (for ASReview 3's default model, add method=elas_u4)"
    lines = [
        f"{review.name}: {n:,} of {len(review):,} records screened ({n / len(review):.0%}), "
        f"{review.n_relevant:,} relevant, the last {run:,} irrelevant.",
        f"Order: {origin}.",
        f"Method: {method}.",
        *review.notes,
    ]
    return "\n".join(lines)


def _table(answers: list["Advice"]) -> str:
    rows = [("rule", "target", "says", "more in a row", "first fired", "note")]
    for one in answers:
        says = {True: "stop", False: "go on", None: "-"}[one.stop]
        more = "never" if one.never else "-" if one.more is None else f"{one.more:,}"
        first = f"{one.first_fired:,}" if one.first_fired else "-"
        rows.append((one.rule.label, f"{one.rule.target:g}", says, more, first, one.note))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for *cells, note in rows:
        columns = zip(cells, "<><>>", widths[:-1], strict=True)
        lead = "".join(f"{cell:{align}{width}}  " for cell, align, width in columns)
        wrapped = textwrap.wrap(note, max(_WIDTH - len(lead), 30))
        lines.append(lead + f"\n{' ' * len(lead)}".join(wrapped))
    lines += [
        "",
        '"more in a row" is how many further irrelevant records in a row would make the rule fire.',
        "Keep to the rule that you chose beforehand: taking whichever fires first voids its bound.",
    ]
    return "\n".join(lines)
