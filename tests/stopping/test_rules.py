import math
from fractions import Fraction

import buscarpy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, optimize, special, stats

from screensim.errors import ScreensimError
from screensim.simulator.replay.rules import rule_context
from screensim.strategies.stopping import rules, sampling, urn
from screensim.strategies.stopping.combined import AllOf, AnyOf
from screensim.strategies.stopping.conditions import slope_ratio
from screensim.strategies.stopping.model_sums import summarise_model
from screensim.strategies.stopping.point_process import PointProcess, expected_remainder


@st.composite
def thinning_labels(draw):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    size, decay = draw(st.integers(5, 160)), draw(st.sampled_from([3, 10, 30, 1000]))
    labels = rng.random(size) < draw(st.floats(0.1, 1)) * np.exp(-np.arange(size) / decay)
    labels[rng.integers(size // 2)] = True
    return labels.astype(int)


def p_value(order, n, target=0.95, odds=1):
    progress, size = order.progress(n), len(order.labels)
    found = int(progress.n_found[n])
    missing = urn.fewest_missing(found, *map(float, rules.Ideal(target=target).fraction))
    shared = (progress.found_at, found, n, order.n_start, size - n, missing)
    if odds == 1:
        return urn.hypergeometric_p(*shared, urn.log_factorials(size), 1.0)
    return urn.biased_p(*shared, float(odds))


@pytest.mark.parametrize(
    ("rule", "size", "expected"),
    [
        (rules.Ideal(), 1000, 240),
        (rules.ReviewHalf(), 1000, 500),
        (rules.ReviewHalf(), 1001, 500),
        (rules.FixedShare(share=0.07), 1000, 70),
        (rules.Rule2399(), 1000, None),
        (rules.Rule2399(), 4000, 2458),
        (rules.Consecutive(), 1000, 230),
        (rules.Consecutive(share=0.07), 1000, 310),
        (rules.BatchPrecision(size=20), 1000, 160),
        (rules.BatchPrecision(size=20, batches=2), 1000, 220),
        (rules.Knee(), 4000, 1805),
        (rules.Budget(), 1000, 218),
        (rules.Hypergeometric(), 1000, 833),
        (rules.RunLength(), 1000, 903),
        (AnyOf([rules.RunLength(), rules.ReviewHalf()]), 1000, 500),
        (AllOf([rules.Consecutive(), rules.FixedShare(share=0.25)]), 1000, 290),
    ],
    ids=lambda value: getattr(value, "label", None),
)
def test_known_stops(known_order, rule, size, expected):
    order = known_order(size)
    assert order.stop(rule) == order.live_stop(rule) == expected


def test_known_slope_ratio(known_order):
    assert slope_ratio(known_order().progress().found_at, 48, 400) == pytest.approx(25.185185)


@pytest.mark.parametrize(
    ("n", "plain", "biased"),
    [
        (100, 0.9834986720, 0.9514655719),
        (400, 0.7177973883, 0.3039607845),
        (699, 0.0901740459, 0.0007701000),
        (700, 0.2378443932, 0.0022351237),
        (900, 0.0115474804, 1.402883e-07),
    ],
)
def test_known_p_values(known_order, n, plain, biased):
    assert p_value(known_order(), n) == pytest.approx(plain, abs=1e-9)
    assert p_value(known_order(), n, odds=3) == pytest.approx(biased, abs=1e-9)


@given(thinning_labels(), st.sampled_from([0.5, 0.8, 0.95]), st.sampled_from([1, 2, 5]))
def test_p_values_are_buscarpys(order_of, labels, target, odds):
    for n in np.linspace(1, len(labels) - 1, 4).astype(int):
        theirs = buscarpy.calculate_h0(labels[:n], len(labels), recall_target=target, bias=odds)
        expected = 0 if math.isnan(theirs) else theirs
        assert p_value(order_of(labels), int(n), target, odds) == pytest.approx(expected, abs=1e-9)


def test_p_values_are_buscarpys_on_a_long_order(order_of):
    labels = (np.random.default_rng(0).random(20_000) < 0.9 * 0.999 ** np.arange(20_000)) * 1
    for n in (500, 3000, 4500, 6000):
        expected = buscarpy.calculate_h0(labels[:n], len(labels))
        assert p_value(order_of(labels), n) == pytest.approx(expected, abs=1e-9)


def test_the_target_is_an_exact_fraction():
    assert urn.fewest_missing(33, *map(float, rules.Ideal(target=0.55).fraction)) == 28
    assert rules.Ideal(target=0.55).n_needed(100) == 55


def plain_definition(name, labels, n, n_start, target):
    """Whether a rule holds after n records, written from its definition without shortcuts."""
    size, seen = len(labels), labels[:n]
    r, gains, left = int(seen.sum()), np.cumsum(seen), len(labels) - n
    run = n - max([n_start, *(np.flatnonzero(seen) + 1)])
    missing = math.floor(r / Fraction(str(target))) + 1 - r
    ratio = 0
    if r and n > 1:
        i = 1 + int(np.argmax(n * gains[:-1] - np.arange(1, n) * r))
        ratio = Fraction(int(gains[i - 1]) * (n - i), i * (r - int(gains[i - 1]) + 1))
    if name == "hypergeometric":
        draws = np.arange(1, n - n_start + 1)
        hits = np.cumsum(seen[n_start:][::-1])
        chances = stats.hypergeom.cdf(hits, left + draws, missing + hits, draws)
        return missing > left or chances.min(initial=1) < 0.0501
    share = left / max(left + run, 1)
    return {
        "budget": n >= 0.75 * size or (ratio >= 6 and n * r >= 10 * size),
        "knee": ratio >= 156 - min(r, 150),
        "run_length": missing > left or share**missing <= 0.05 * (1 - share),
        "consecutive": run >= 6,
    }[name]


@given(thinning_labels(), st.integers(0, 3), st.sampled_from([0.55, 0.9, 1.0]), st.data())
def test_stops_follow_the_plain_definitions(order_of, labels, n_start, target, data):
    parts = [
        rules.Budget(),
        rules.Knee(min_screened=0),
        rules.Hypergeometric(alpha=0.0501),
        rules.RunLength(),
        rules.Consecutive(k=6),
    ]
    chosen = data.draw(st.lists(st.sampled_from(parts), min_size=1, max_size=2))
    kind, combine = data.draw(st.sampled_from([(AnyOf, any), (AllOf, all)]))
    holding = (
        n
        for n in range(max(n_start, 1), len(labels) + 1)
        if combine(plain_definition(part.key, labels, n, n_start, target) for part in chosen)
    )
    assert order_of(labels, n_start).stop(kind(chosen, target=target)) == next(holding, None)


@given(thinning_labels(), st.integers(0, 3))
def test_live_and_scored_stops_are_the_same_record(order_of, labels, n_start):
    order = order_of(labels, n_start)
    every = [
        rules.Ideal(),
        rules.Consecutive(k=5, min_found=1),
        rules.BatchPrecision(size=7, batches=2, precision=0.15),
        rules.Budget(),
        rules.Hypergeometric(target=0.7),
        rules.BiasedUrn(odds=4),
        AllOf([rules.BatchPrecision(size=5), AnyOf([rules.RunLength(), rules.Budget()])]),
        AllOf([rules.Consecutive(k=4), lambda seen: len(seen.labels) % 5 == 0]),
    ]
    scored = [row["stopped_at"] if row["fired"] else None for row in order.score(every)]
    assert scored == [order.live_stop(rule) for rule in every]


@given(thinning_labels())
def test_the_biased_urn_stops_at_the_first_small_p(order_of, labels):
    order = order_of(labels, n_start=2)
    small = (n for n in range(2, len(labels) + 1) if p_value(order, n, 0.8, 3) < 0.0501)
    assert order.stop(rules.BiasedUrn(target=0.8, odds=3, alpha=0.0501)) == next(small)


def test_run_length_keeps_its_promise_on_random_orders(order_of):
    rng, labels = np.random.default_rng(0), np.arange(500) < 21
    rows = [order_of(rng.permutation(labels)).score([rules.RunLength()])[0] for _ in range(1500)]
    assert 0.01 < np.mean([not row["on_target"] for row in rows]) < 0.05


def test_quant_on_known_probabilities(known_order):
    chances = np.exp(-np.arange(1000) / 50)
    spread = chances * (1 - chances)
    model_sums = np.full((1001, 4), np.nan)
    for n in range(20, 1001, 20):
        model_sums[n] = chances[:n].sum(), chances.sum(), spread[:n].sum(), spread.sum()
    asked = [rules.Quant(), rules.QuantCI(target=0.8), rules.Quant(target=0.1)]
    rows = known_order().score(asked, model_sums=model_sums)
    assert [(row["stopped_at"], row["fired"]) for row in rows] == [
        (160, True),
        (1000, False),
        (60, True),  # Not before the third round.
    ]


@pytest.mark.parametrize("noise", [0.0, 1.0])
def test_model_summary_is_platts(noise):
    rng = np.random.default_rng(1)
    scores = rng.normal(-1, 1, 400).astype(np.float32)
    signs = np.where(scores + noise * rng.normal(size=400) > 0, 1, -1).astype(np.int8)
    signs[150:] = 0
    high, low = 1 - 1 / ((signs > 0).sum() + 2), 1 / ((signs < 0).sum() + 2)
    wanted, x = np.where(signs[:150] > 0, high, low), scores.astype(float)

    def loss(line):
        logits = line[0] * x[:150] + line[1]
        return np.sum(np.logaddexp(0, logits) - wanted * logits)

    slope, offset = optimize.minimize(loss, [0, 0]).x
    q, out = special.expit(slope * x + offset), np.empty(4)
    summarise_model(signs, scores, out)
    spread = q * (1 - q)
    assert out == pytest.approx([q[:150].sum(), q.sum(), spread[:150].sum(), spread.sum()], 1e-3)


@pytest.mark.parametrize(
    ("rate", "curve"),
    [
        ("exponential", lambda x: 0.8 * np.exp(-x / 1500)),
        ("hyperbolic", lambda x: 0.8 * (1 + 0.5 * 0.001 * x) ** -2),
    ],
)
def test_point_process_recovers_a_known_rate(rate, curve):
    labels = np.diff(np.floor(np.cumsum(curve(np.arange(4001)))))
    expected = integrate.quad(curve, 4000, 10_000)[0]
    assert expected_remainder(labels, 10_000, rate) == pytest.approx(expected, rel=0.05)


@pytest.mark.parametrize("rate", ["exponential", "power_law", "hyperbolic"])
def test_point_process_fires_at_a_check(known_order, rate):
    order, rule = known_order(), PointProcess(rate=rate, target=0.7)
    stop = order.stop(rule)
    assert stop % 25 == 0
    assert stop == order.live_stop(rule)
    found = order.labels[:stop].sum()
    unfound = stats.poisson.ppf(0.95, expected_remainder(order.labels[:stop], 1000, rate))
    assert found >= 0.7 * (found + unfound)


@pytest.mark.parametrize(
    ("target", "relevant", "counts"),
    [
        (0.95, None, (59, 59)),
        (0.95, 58, (58, 59)),
        (0.95, 93, (93, 92)),
        (0.95, 124, (124, 122)),
        (0.8, None, (14, 14)),
        (0.8, 22, (22, 21)),
        (0.8, 30, (30, 28)),
        (0.8, 50, (50, 45)),
    ],
)
def test_qbcb_sample_sizes(target, relevant, counts):
    rule = sampling.QBCB(target=target, relevant=relevant)
    assert (rule.n_sampled, rule.n_to_pass(rule.n_sampled)) == counts


def test_qbcb_keeps_its_promise_for_any_order(order_of):
    labels, rule = np.arange(600) % 3 == 0, sampling.QBCB(target=0.8, relevant=22)
    rows = [order_of(labels, seed=seed).score([rule])[0] for seed in range(400)]
    assert 0.95 <= np.mean([row["on_target"] for row in rows]) < 1


def test_a_sample_is_paid_for(known_order):
    order, rule = known_order(seed=3), sampling.TargetSet()
    sample = rule_context(rule, order.by_row, 0, 3, order.provenance).draw(0, 10).records
    assert order.by_row[sample].sum() == 10
    assert order.by_row[sample[-1]] == 1
    passed = np.flatnonzero(np.isin(order.rows, sample) & (order.labels == 1))[-1] + 1
    read = list({*sample, *order.rows[:passed]})
    row = order.score([rule])[0]
    assert order.live_stop(rule) == passed
    assert (row["stopped_at"], row["n_found"]) == (len(read), order.by_row[read].sum())


def test_too_few_relevant_records_to_sample_cost_everything(known_order):
    row = known_order().score([sampling.QBCB()])[0]
    assert (row["cost"], row["recall"], row["fired"]) == (1, 1, False)


def test_safe_waits_for_all_four_conditions(known_order):
    order = known_order(seed=1)
    assert order.live_stop(sampling.SafePhase2(sample_share=1)) == 230
    assert order.live_stop(sampling.SafePhase2(sample_share=1, k=5, min_share=0)) == 100
    assert order.live_stop(sampling.SafePhase2(sample_share=1, min_share=0.5)) == 500
    assert order.live_stop(sampling.SafePhase2(key_records=[int(order.rows[699])])) == 750
    assert order.live_stop(sampling.Prevalence(sample_share=1)) == 240


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: rules.Hypergeometric(target=95), "target must be a number from"),
        (lambda: rules.Hypergeometric(target="high"), "target"),
        (lambda: rules.Hypergeometric(alpha=0), "alpha"),
        (lambda: rules.Consecutive(k=2.5), "k must be a whole number"),
        (lambda: rules.BiasedUrn(odds=math.inf), "odds"),
        (lambda: PointProcess(rate="linear"), "rate must be one of"),
        (lambda: sampling.SafePhase2(key_records=[-1]), "key_records"),
        (lambda: AnyOf([]), "at least one"),
        (lambda: AnyOf([rules.RunLength(target=0.8)]), "target on the combination"),
        (lambda: AnyOf([rules.Knee]), "not a stopping rule"),
    ],
)
def test_impossible_settings_are_refused(build, cause):
    with pytest.raises(ScreensimError, match=cause):
        build()
