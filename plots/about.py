"""How a study was run, in words for a reader who has only the page."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypedDict

from screensim.plots.notices import results_of
from screensim.plots.selecting import Tables

Config = Mapping[str, Any]


class About(TypedDict, total=False):
    title: str
    dates: list[str]
    commands: list[str]
    versions: dict[str, list[str]]
    configs: dict[str, dict[str, Any]]  # By setup.
    presets: dict[str, str]  # By method, what its preset says of itself.
    rules: dict[str, dict[str, Any]]  # By label.


class Described(NamedTuple):
    name: str
    words: str
    settings: str


PARTS = {
    "features": "Features",
    "learner": "Learner",
    "query": "Next records",
    "outliers": "Outliers",
    "stop": "Screening ends",
}
# What each built-in class does. Its settings are given beside this, under the names in quotes.
WORDS = {
    "Tfidf": "TF-IDF weights of the words in the title and abstract, and of word pairs if “pairs”.",
    "Words": "TF-IDF weights of the single words in the title and abstract.",
    "UniBi": "Raw counts of the words and word pairs in the title and abstract.",
    "StemsAndTopics": "Weighted word stems of the whole text and of the title alone, and topics "
    "found in the review itself.",
    "Lsa": "Latent semantic analysis: TF-IDF weights, reduced to a few dense dimensions.",
    "Word2Vec": "The mean of the word2vec vectors of a record's words, standardised.",
    "RelRankWord2Vec": "Two matrices: mean word2vec vectors, and counts of words and word pairs.",
    "RelRankLsa": "Two matrices: latent semantic analysis, and counts of words and word pairs.",
    "SentenceEmbeddings": "Embeddings of the title and abstract by a pretrained language model.",
    "LargeEmbeddings": "Embeddings of the title and abstract by a large pretrained language model.",
    "Combined": "Several kinds of features side by side, each with a weight.",
    "MatrixFile": "A matrix that was made elsewhere.",
    "BalancedSVM": "A linear support vector machine (SVM) with squared hinge loss, in which the "
    "relevant records are weighted up.",
    "CostSVM": "A linear support vector machine (SVM) with hinge loss, in which an error on a "
    "relevant record costs “J” times as much.",
    "PerfSVM": "A linear support vector machine (SVM) that optimises a loss of the whole training "
    "set, as SVMperf does.",
    "TransductiveSVM": "A linear support vector machine (SVM) that also guesses labels for the "
    "unscreened records, and trains on those.",
    "RelRank": "An ensemble that scores records by their ranks under three linear support vector "
    "machines.",
    "NaiveBayes": "Multinomial naive Bayes with balanced class weights.",
    "Logistic": "Logistic regression with an L2 penalty and balanced class weights.",
    "AutoTar": "Logistic regression that takes a fresh sample of unscreened records as irrelevant "
    "at each fit.",
    "Forest": "A random forest with balanced class weights.",
    "Certainty": "Those that the model finds most likely to be relevant.",
    "Uncertainty": "Those that the model is least sure of.",
    "Random": "At random, whatever the model says.",
    "Mixture": "By uncertainty or at random with the given chances, and otherwise the most likely "
    "to be relevant.",
    "Recorded": "In the order of a real screening.",
    "PoolFilter": "The “share” of records that the detector finds oddest is screened first, last "
    "or never.",
    "TrainingFilter": "Screened records that look atypical or mislabelled stay out of the fit.",
    "Ideal": "Stops the moment the target is reached, which no reviewer can know.",
    "FixedShare": "Stops after a fixed share of the review.",
    "ReviewHalf": "Stops after half of the review.",
    "Rule2399": "Stops after 2,399 records, and 1.2 more for each relevant one found.",
    "Consecutive": "Stops after “k” irrelevant records in a row, or a “share” of the review in a "
    "row if that is set.",
    "BatchPrecision": "Stops when each of the last batches had at most the given precision.",
    "Knee": "Stops once the recall curve has bent sharply, but not before “min_screened” records.",
    "Budget": "Stops after three quarters of the review, or sooner if the recall curve has bent "
    "and enough was found.",
    "Hypergeometric": "Stops when a hypergeometric test rejects, at the level “alpha”, that recall "
    "is below the target.",
    "BiasedUrn": "The hypergeometric test at the level “alpha”, assuming that a relevant record is "
    "“odds” times as likely to come next.",
    "RunLength": "Stops after a run of irrelevant records so long that the chance of missing the "
    "target is at most “alpha”, if the ranking is no worse than random.",
    "Calibrated": "Stops at a threshold that met the target on other reviews.",
    "PointProcess": "Stops when a curve fitted to the rate of finds puts recall at the target.",
    "Quant": "Stops when the model's own probabilities put recall at the target.",
    "QuantCI": "Stops when the model's own probabilities put recall at the target, with a margin "
    "of some standard deviations.",
    "TargetSet": "Stops when the order has passed every relevant record of a random sample.",
    "QBCB": "Stops when the order has passed enough of a random sample's relevant records to bound "
    "recall at the level “alpha”.",
    "Prevalence": "Stops when the target's share is found of the relevant records that a random "
    "sample predicts.",
    "SafePhase2": "The active-learning phase of the SAFE procedure, with one model.",
    "AnyOf": "Stops as soon as one of its rules does.",
    "AllOf": "Stops when all of its rules hold at once.",
    "Plugin": "The study's own rule.",
}
_PROTOCOL = (
    "Screening begins with the “start” records. The model is then refitted after each “batch” of "
    "records."
)
# Said only where the key has a value other than its default, which comes first.
_DESIGNS = {
    "start.each_relevant": (False, "There is a replay from each relevant record as the start."),
    "start.review": (None, "The model also trains on an earlier review, which no metric counts."),
    "start.scores": (None, "Prior scores rank until there is a model, and then inform it."),
    "switch.method": (None, "Another method takes over midway."),
    "lag": (0, "Each fit leaves out the latest “lag” labels."),
    "screeners": (1, "Each record is read by this many “screeners”, who err independently."),
    "miss_rate": (0, "A screener excludes a relevant record with the chance “miss_rate”."),
    "false_alarm_rate": (0, "A screener includes an irrelevant record with “false_alarm_rate”."),
}


def methods(tables: Tables, about: About) -> Iterator[tuple[str, str, list[Described]]]:
    """Each method's name, what its preset is, and its parts."""
    configs = about.get("configs", {})
    by_method: dict[str, list[Config]] = defaultdict(list)
    for results in results_of(tables):
        for method, setup in results[["method", "setup"]].drop_duplicates().to_numpy():
            by_method[method] += [configs[setup]] if setup in configs else []
    for method, own in by_method.items():
        preset = about.get("presets", {}).get(method, "").replace("The paper's", "Saha et al.'s")
        if not all(own):
            yield method, "An order that was made elsewhere, and only scored here.", []
        elif own:
            yield method, preset.replace("`", ""), list(_parts(own))


def _parts(configs: Sequence[Config]) -> Iterator[Described]:
    for group, name in PARTS.items():
        by_class = defaultdict(list)
        for part in filter(None, (config.get(group) for config in configs)):
            by_class[part.get("_target_")].append(part)
        for alike in by_class.values():
            yield Described(name, _words(alike[0]), settings(*alike))
    rest = [{key: one[key] for key in one if key not in PARTS} for one in configs]
    if any("batch" in one for one in rest):
        used = [item for one in rest for item in _flat(one) if item[0] in _DESIGNS]
        words = [_DESIGNS[key][1] for key, value in used if value != _DESIGNS[key][0]]
        yield Described("Protocol", " ".join(dict.fromkeys([_PROTOCOL, *words])), settings(*rest))


def rules(about: About) -> list[Described]:
    """A rule's targets are in the tables."""
    return [
        Described(label, _words(config), settings({**config, "target": None, "name": None}))
        for label, config in about.get("rules", {}).items()
    ]


def _words(config: Config) -> str:
    module, _, name = str(config.get("_target_", "")).rpartition(".")
    if module.startswith("screensim."):
        return WORDS.get(name, f"screensim's {name}.")
    return f"The plug-in {module}.{name}." if name else ""


def settings(*configs: Config) -> str:
    """Every setting that has a value, and its values where `configs` differ."""
    values: dict[str, dict[str, None]] = defaultdict(dict)
    for config in configs:
        for key, value in _flat(config):
            values[key][f"{value:.12g}" if isinstance(value, float) else str(value)] = None
    return "; ".join(
        f"{key} = {' or '.join(own) if len(own) <= 10 else f'{len(own)} values'}"
        for key, own in values.items()
        if key != "_target_" and list(own) != ["None"]
    )


def _flat(config: Config, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in config.items():
        if isinstance(value, list) and any(isinstance(one, Mapping) for one in value):
            value = dict(enumerate(value))
        if isinstance(value, Mapping):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def install_line(tables: Tables, about: About) -> str:
    """For a clone of screensim: the extras that the study used, and the libraries as they were."""
    used = repr(about.get("configs")) + repr(about.get("commands"))
    needed = {"optuna": "trials" in tables, "semantic": "Embeddings" in used}
    needed |= {"slurm": "submitit" in used, "synergy": "synergy:" in used}
    extras = ",".join(name for name, holds in needed.items() if holds)
    pins = [
        f"{name}=={versions[-1]}"
        for name, versions in about.get("versions", {}).items()
        if name not in ("python", "screensim", "gensim")
    ]
    line = " ".join(["pip install", f'".[{extras}]"' if extras else ".", *pins])
    return f"{line}\npython build_gensim.py" if "Word2Vec" in used else line
