"""Every option in conf/ passes the contract check, so a new one cannot be forgotten."""

import pytest

from screensim import check_strategy, load_review, simulate, synthetic_review
from screensim.simulator.config.build import build
from screensim.simulator.config.compose import Composer
from screensim.simulator.config.schema import SimulateConfig
from screensim.simulator.features.stems import StemsAndTopics

COMPOSER = Composer("simulate", SimulateConfig)
OPTIONS = ["method=default", "method=elas_u4"] + [
    f"{group}={option}"
    for group in ("learner", "query", "outliers")
    for option in COMPOSER.options(group)
    if option not in ("custom", "none")
]
ALSO = {"learner=naive_bayes": ["features=words"], "learner=forest": ["learner.n_estimators=2"]}
# ASReview 3.0.8's loss under elas_u4, from the same start records.
ASREVIEW = [
    ("ACEInhibitors", [34, 1635], 0.04891),
    ("ADHD", [17, 549], 0.06791),
    ("Antihistamines", [13, 203], 0.23435),
    ("AtypicalAntipsychotics", [124, 766], 0.17401),
    ("BetaBlockers", [35, 1335], 0.08134),
    ("CalciumChannelBlockers", [85, 812], 0.13488),
    ("Estrogens", [68, 263], 0.16720),
    ("NSAIDS", [34, 265], 0.04815),
    ("Opiods", [12, 1225], 0.10630),
    ("OralHypoglycemics", [115, 369], 0.22732),
    ("ProtonPumpInhibitors", [43, 867], 0.12773),
    ("SkeletalMuscleRelaxants", [7, 1049], 0.29180),
    ("Triptans", [20, 436], 0.11058),
    ("UrinaryIncontinence", [34, 222], 0.12390),
]


@pytest.mark.parametrize("option", OPTIONS)
def test_no_built_in_peeks(option):
    config = COMPOSER.settings([option, *ALSO.get(option, [])]).config
    groups = ("features", "learner", "query", "outliers")
    parts = {group: build(group, getattr(config, group)) for group in groups}
    assert check_strategy(synthetic_review(80, 0.2), **parts) is None


RULES = sorted(set(COMPOSER.options("stop")) - {"custom", "none", "ideal"})


@pytest.mark.parametrize("option", RULES)
def test_no_rule_peeks(option):
    rule = build("stop", COMPOSER.settings([f"stop={option}"]).config.stop)
    assert check_strategy(synthetic_review(250, 0.2), stop=rule) is None


def test_the_hindsight_rule_is_caught():
    with pytest.raises(AssertionError, match="peeks"):
        check_strategy(stop=build("stop", COMPOSER.option("stop", "ideal")))


@pytest.mark.parametrize(("name", "start", "loss"), ASREVIEW)
def test_the_loss_is_asreviews(shared, name, start, loss):
    review = load_review(shared / "reviews" / f"Cohen_2006_{name}.csv.gz")
    runs = simulate(review, method="elas_u4", start={"records": start}).runs
    assert runs["loss"].iloc[0] == pytest.approx(loss, abs=0.0005)


def test_default_features_weigh_three_unit_blocks(review):
    X = StemsAndTopics().extract(review.titles, review.abstracts)
    assert X.power(2).sum(axis=1) == pytest.approx(1, abs=1e-5)
    titles = ["Screening records", "screened RECORD", "Other things", "more of them"]
    X = StemsAndTopics(text=0, title=1, topics=0).extract(titles, ["a b", "cc", "dd", ""])
    assert (X @ X.T).toarray()[0] == pytest.approx([1, 1, 0, 0])


@pytest.mark.parametrize("titles", [["", "", ""], ["same words"] * 5, ["aa bb", "aa cc", "bb cc"]])
def test_default_features_survive_degenerate_texts(titles):
    X = StemsAndTopics().extract(titles, [""] * len(titles))
    assert X.shape[0] == len(titles)
    assert (X.power(2).sum(axis=1) <= 1.0001).all()
