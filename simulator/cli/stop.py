"""screensim stop: what the stopping rules and the forecast say of a review in progress."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hydra.errors import MissingConfigException

from screensim.errors import ScreensimError
from screensim.simulator.cli.arguments import read_settings
from screensim.simulator.cli.calibrate import MethodConfig
from screensim.simulator.config.build import build
from screensim.simulator.config.compose import Composer, Settings
from screensim.simulator.config.keywords import keyword_settings
from screensim.simulator.replay.protocol import Start

if TYPE_CHECKING:
    from screensim.simulator.review import Review
    from screensim.simulator.stopping.advice import Advice

_TABLE, _PAGE = "advice.csv", "advice.html"


@dataclass
class StopConfig(MethodConfig):
    order: str | None = None
    n_start: int | None = None  # The first records, picked by hand: those marked, or else 2.
    sample: str | None = None  # A column or a file with the decisions on a random sample.
    tool: str = ""  # The screening tool's name, for the methods paragraph.
    rules: Any = field(default_factory=dict)
    target: float | None = None  # For every rule, in place of its own.
    out: str | None = None

    def __post_init__(self) -> None:
        if (self.n_start or 0) < 0:
            raise ScreensimError(f"n_start cannot be negative, but is {self.n_start}.")


def run(argv: list[str]) -> int:
    def settings(method_as: str) -> Settings:
        renamed = [
            text.replace("method=", f"{method_as}=", text.startswith("method=")) for text in argv
        ]
        return read_settings("stop", StopConfig, renamed)

    chosen = _with_any_method(settings)
    print(_advise(chosen))
    if out := chosen.config.out:
        print(f"\nWrote {Path(out, _TABLE)} and {Path(out, _PAGE)}")
    return 0


def stop(review: Any, **keys: Any) -> Advice:
    """Ask the stopping rules and the forecast about a review in progress.

    Parameters
    ----------
    review : path, DataFrame or Review
        Every record of the review, the unscreened ones too.
    order : str, optional
        A column of positions or times, a project file with the same titles, or "rows" if the
        screened records come first, in order. Among ties, relevant records are taken as last. It
        may be left out where the file records its order. Times are ISO 8601, Unix times, serial
        days, or dates whose order is the same with the day or the month first.
    n_start : int, optional
        How many of the first records were picked by hand: those that the file marks, or else 2.
    method : str, optional
        The preset that made the order. Without it, `calibrated` assumes a weak ranker. The Quant
        rules and a calibration of your own need it. A name that is no preset is taken as `tool`.
    features, learner, query, outliers, batch, batch_growth, lag : optional
        As in `simulate`, if yours were not the method's defaults.
    rules : list, default=["qbcb", "calibrated", "hypergeometric", "run_length"]
        Names or objects. The first that can answer leads. A rule other than these four is marked
        "not recommended", and `ideal` gives no answer.
    target : float, optional
        One recall target for all the rules, in place of their own 0.95.
    sample : str, optional
        For `qbcb`: a column with the decisions on a random sample, blank elsewhere, or a file of
        the sampled records with their labels, matched by title. It is refused if the order holds
        far more of it than chance would give (p < 0.0001).
    tool : str, optional
        The screening tool's name, for the methods paragraph.
    read : dict, optional
        How files are read: the options of `load_review`.
    out : path, optional
        A folder for advice.csv and advice.html. It replaces only those of an earlier call, and only
        if they are unedited. Without it, nothing is written.

    Returns
    -------
    Advice
        `forecast` is a `Forecast` or None, `methods` is a paragraph for a methods section, and
        `table` is advice.csv, with a row for each rule. In it, `says` is "stop", "go on", or "no
        answer" with the reason in `note`; `leading` marks the rule to follow; `more_in_a_row` is
        how many further irrelevant records in a row would make it fire; `first_fired` is the first
        record at which it fired, even if a later find undid that; and `statistic_name`,
        `statistic`, `needs` and `threshold` give its test, such as p-value, 0.03, under, 0.05.

    Notes
    -----
    The rules' bounds hold only for draws, which are decisions made one at a time. Start records
    are not draws. Nor is a run of one screener's decisions at more than one a second, as from an
    import or a bulk exclusion: a clock that counts seconds shows that from 3 decisions, and one
    that counts minutes from 65. Copies that one click labelled count as one record. The other
    non-draws are put before the draws, so that they never lengthen a run of irrelevant records,
    but a relevant one keeps its place and ends the run.
    """

    def settings(method_as: str) -> Settings:
        given = {method_as if key == "method" else key: value for key, value in keys.items()}
        return keyword_settings(Composer("stop", StopConfig), {"review": review} | given)

    return _advise(_with_any_method(settings))


def _with_any_method(settings: Callable[[str], Settings]) -> Settings:
    """A method that we have no preset for, such as a tool's own, is no more than a name."""
    try:
        return settings("method")
    except ScreensimError as error:
        cause = error.__cause__
        if isinstance(cause, MissingConfigException) and "method/" in str(cause.missing_cfg_file):
            return settings("tool")
        raise


def one_review(config: Any) -> Review:
    from screensim.simulator.reading.load import load_review
    from screensim.simulator.review import Review

    if config.review is None:
        raise ScreensimError("review needs a value.")
    if not isinstance(config.review, Review):
        return load_review(config.review, **asdict(config.read))
    if config.read != type(config.read)():
        raise ScreensimError("read is for a file or a DataFrame, and this review is already read.")
    return config.review


def _advise(settings: Settings) -> Advice:
    from screensim.simulator.reading.recorded import decisions_so_far
    from screensim.simulator.stopping.advice import advise, with_model_sums
    from screensim.simulator.stopping.provenance import provenance_of
    from screensim.simulator.stopping.sample import read_sample
    from screensim.simulator.stopping.score import at_targets, reads_model, stored_progress
    from screensim.simulator.study.plan.setups import check_learner
    from screensim.simulator.study.run.progress import on_compiling

    config, method = settings.config, settings.names.get("method", "")
    built = [build(f"rules.{key}", node) for key, node in config.rules.items()]
    rules = at_targets(built, [] if config.target is None else [config.target])
    so_far = decisions_so_far(one_review(config), config.order, config.n_start)
    review, rows, n_start, _ = so_far
    sample = read_sample(review, config.sample) if config.sample else None
    progress = stored_progress(rows, review.labels[rows], None, len(review), n_start)
    protocol = config.protocol(start=Start(records=review.rows[rows[:n_start]].tolist()))
    extractor = build("features", config.features)
    provenance = provenance_of(method, extractor, protocol, review)
    with on_compiling():
        if not method:
            provenance = replace(provenance, settings=None)
        elif reads_model(rules):
            check_learner(protocol.learner)
            progress = with_model_sums(progress, len(rows), protocol.learner, extractor, review)
        advice = advise(rules, so_far, progress, provenance, config.tool, sample)
        if config.out:
            _write(advice, Path(config.out).expanduser())
    return advice


def _write(advice: Advice, out: Path) -> None:
    from screensim.plots.advice import advice_page
    from screensim.simulator.spreadsheet import write_csv
    from screensim.simulator.stopping.wording import page_texts
    from screensim.simulator.study.store.outputs import Outputs

    page = advice_page(advice.curve, len(advice.so_far.review), page_texts(advice))
    outputs = Outputs(out)
    outputs.require_free([_TABLE, _PAGE])
    with outputs.writing() as scratch:
        write_csv(advice.table, scratch / _TABLE)
        (scratch / _PAGE).write_text(page, encoding="utf-8", errors="replace")
