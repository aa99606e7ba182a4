import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from screensim.errors import ScreensimError, UnsuitableReview
from screensim.simulator.crossval.fits import FoldFits
from screensim.simulator.crossval.folds import check_crossval, training_signs
from screensim.simulator.crossval.metrics import METRICS, measure
from screensim.simulator.crossval.run import fold_metrics, summarise_repeats
from screensim.simulator.review import Review
from screensim.strategies import BalancedSVM, CostSVM, PerfSVM, RelRank, TransductiveSVM
from screensim.strategies.space import FeatureViews

seeds = st.integers(0, 10_000)


def cross_validate(review, views, learner, seed, repeats):
    seeds = range(seed, seed + repeats)
    return summarise_repeats([fold_metrics(review, [(views, learner)], s)[0] for s in seeds])


def review_of(labels):
    return Review("small", [""] * len(labels), [""] * len(labels), np.array(labels, np.int8))


@given(seeds, st.integers(2, 20), st.integers(2, 60), st.sampled_from([0.0, 2.0, 9.0]))
def test_metrics_match_scikit_learn(seed, n_relevant, n_irrelevant, cut):
    labels = np.repeat(np.int8([1, 0]), [n_relevant, n_irrelevant])
    signs = training_signs(labels, seed)[0]
    scores = (np.random.default_rng(seed).integers(-4, 4, len(labels)) + labels).astype(np.float32)
    test, read = signs == 0, (signs != 0) | (scores >= cut)
    y, accepted = labels[test], scores[test] >= cut
    errors = 1 - metrics.recall_score(y, accepted, average=None)
    expected = {
        "recall": metrics.recall_score(y, accepted),
        "precision": metrics.precision_score(y, accepted, zero_division=0),
        "f1": metrics.f1_score(y, accepted),
        "accuracy": metrics.accuracy_score(y, accepted),
        "auc": metrics.roc_auc_score(y, scores[test]),
        "auprc": metrics.average_precision_score(y, scores[test]),
        "am_error": 1 - metrics.balanced_accuracy_score(y, accepted),
        "quadmean_error": np.sqrt(np.mean(errors**2)),
        "burden": read.mean(),
        "yield": read[labels == 1].mean(),
        "utility": (19 * read[labels == 1].mean() + 1 - read.mean()) / 20,
    }
    values = measure(scores, labels == 1, signs, cut)
    assert dict(zip(METRICS, values, strict=True)) == pytest.approx(expected)


@given(seeds, st.integers(2, 20), st.integers(2, 60))
def test_folds_are_stratified_halves(seed, n_relevant, n_irrelevant):
    labels = np.repeat(np.int8([1, 0]), [n_relevant, n_irrelevant])
    one, other = training_signs(labels, seed)
    assert np.array_equal(one + other, 2 * labels - 1)
    assert not np.any(one * other)
    for kind in ([1], [-1], [1, -1]):
        assert abs(np.isin(one, kind).sum() - np.isin(other, kind).sum()) <= 1


def test_sharing_fits_changes_no_result(make_counts, monkeypatch):
    X, truth = make_counts(0)
    review, vectors = review_of(truth > 0), X[:, :30].toarray()
    terms, dense = FeatureViews(X), FeatureViews(vectors)
    methods = [
        (terms, PerfSVM(fit_intercept=False)),
        (terms, PerfSVM()),
        (terms, CostSVM()),
        (terms, CostSVM(J=1)),
        (dense, PerfSVM()),
        (dense, CostSVM()),
        (FeatureViews(vectors.copy(), X.copy()), RelRank()),
    ]
    expected = []
    for views, learner in methods:
        signs, scores = training_signs(review.labels, 3)[1], np.empty(len(truth), np.float32)
        learner.start(views).refit(signs, scores)
        expected.append(measure(scores, truth > 0, signs))

    fitted, run = [], FoldFits._run
    monkeypatch.setattr(FoldFits, "_run", lambda *args: fitted.append(1) or run(*args))
    repeats = fold_metrics(review, methods, seed=3)
    assert len(fitted) == 2 * 5
    assert np.array_equal([next(iter(r.values.values()))[1] for r in repeats], expected)


@pytest.mark.parametrize(
    "learner",
    [BalancedSVM(), CostSVM(), PerfSVM("kld"), TransductiveSVM(), RelRank(), LogisticRegression()],
    ids=repr,
)
def test_labels_unrelated_to_the_features_score_at_chance(learner, make_counts):
    aucs = []
    for seed in range(6):
        review = review_of(np.arange(200) < 60)  # Sorted by label, too.
        table = cross_validate(review, FeatureViews(make_counts(seed, n=200)[0]), learner, 0, 2)
        aucs.append(table.query("metric == 'auc'")["mean"].iloc[0])
    assert np.mean(aucs) == pytest.approx(0.5, abs=0.06)


def test_summary_of_relrank(make_counts):
    X, truth = make_counts(0)
    review, views = review_of(truth > 0), FeatureViews(X)
    table = cross_validate(review, views, RelRank(), seed=5, repeats=3)
    means = table.pivot(index="variant", columns="metric", values="mean")
    assert list(means.index) == ["3+ stars", "4+ stars", "5 stars"]
    assert (np.diff(means["burden"]) < 0).all()
    assert means["auc"].nunique() == 1
    folds = np.concatenate(
        [fold_metrics(review, [(views, RelRank())], s)[0].values["5 stars"] for s in (5, 6, 7)]
    )
    rows = table[table["variant"] == "5 stars"]
    assert rows["mean"].to_numpy() == pytest.approx(folds.mean(axis=0))
    assert rows["std"].to_numpy() == pytest.approx(folds.std(axis=0, ddof=1))
    assert not table["unconverged_fits"].any()


def test_unconverged_fits_are_counted(make_counts):
    X, truth = make_counts(0)
    table = cross_validate(review_of(truth > 0), FeatureViews(X), CostSVM(max_steps=1), 0, 3)
    assert (table["unconverged_fits"] == 6).all()


@pytest.mark.parametrize(
    ("labels", "error", "cause"),
    [
        ([1, 0, 0, 0], UnsuitableReview, "1 relevant"),
        ([1, 1, 1, 0], UnsuitableReview, "1 irrelevant"),
        ([0, 0, 0, 0], ScreensimError, "no relevant"),
        ([1, 1, 0, 0, -1], ScreensimError, "unscreened"),
    ],
)
def test_reviews_that_cannot_be_halved(labels, error, cause):
    with pytest.raises(error, match=f"small: .*{cause}") as caught:
        check_crossval(review_of(labels))
    assert caught.type is error
