import math

import numpy as np
import pytest

from screensim.errors import ScreensimError
from screensim.simulator.stopping.score import (
    at_targets,
    check_rules,
    score_rules,
    stored_progress,
)
from screensim.strategies.stopping.combined import AnyOf
from screensim.strategies.stopping.context import Provenance
from screensim.strategies.stopping.rules import (
    Consecutive,
    Hypergeometric,
    Ideal,
    Quant,
    Rule2399,
    RunLength,
)
from screensim.strategies.stopping.sampling import TargetSet


def stops(rows):
    return [None if math.isnan(row["stopped_at"]) else row["stopped_at"] for row in rows]


def long_run(screened):
    return len(screened.labels) > 400 and not screened.labels[-100:].any()


def test_measures(known_order):
    row = known_order().score([Consecutive()])[0]
    expected = {
        "recall": 46 / 49,
        "cost": 0.23,
        "ideal_at": 240,
        "overshoot": -0.01,
        "excess_cost": -10 / 760,
        "loss_r": (3 / 49) ** 2,
        "loss_e": 0.01 * (230 / 149) ** 2,
    }
    assert {name: row[name] for name in expected} == pytest.approx(expected)
    assert (row["rule"], row["on_target"], row["hindsight"]) == ("consecutive", False, False)


def test_the_ideal_is_marked_as_hindsight_even_in_a_combination(known_order):
    rows = known_order().score([Ideal(), AnyOf([Ideal(), Consecutive()])])
    assert [(row["hindsight"], row["note"]) for row in rows] == [(True, "hindsight")] * 2


def test_several_targets(known_order):
    asked = at_targets([Ideal(), AnyOf([Ideal()])], [0.8, 1.0])
    assert stops(known_order().score(asked)) == [60, 700, 60, 700]
    assert at_targets([Ideal(target=0.5)], []) == [Ideal(target=0.5)]


def test_labels_tell_rules_apart():
    rules = check_rules([Consecutive(), Consecutive(k=200), Consecutive(), long_run])
    assert [rule.label for rule in rules] == ["consecutive", "consecutive(k=200)", "long_run"]
    with pytest.raises(ScreensimError, match="both called mine"):
        check_rules([Consecutive(name="mine"), RunLength(name="mine")])


def test_an_order_that_ends_at_the_last_relevant_scores_as_a_whole_one(known_order):
    rules = [Hypergeometric(), Rule2399(), Consecutive(k=290), lambda seen: len(seen.labels) > 800]
    short = known_order(until="last_relevant")
    assert short.score(rules, 700) == known_order().score(rules)


def test_what_the_rest_of_the_order_would_decide_is_blank(known_order):
    short = known_order(until="last_relevant")
    rows = short.score([lambda seen: seen.scores[-1] < -0.9, Quant()], 700)
    assert stops(rows) == [None, None]
    assert all(row["on_target"] is None and row["note"] for row in rows)
    alarms = known_order(until="last_relevant", false_alarms=True)
    assert stops(alarms.score([Consecutive(), Hypergeometric()], 700)) == [230, None]


@pytest.mark.parametrize("ended_at", [400, 800])
def test_rules_that_outlast_a_live_stop_are_blank(known_order, ended_at):
    order = known_order(until="end", live_stop=True)
    assert stops(order.score([Consecutive(), Hypergeometric()], ended_at)) == [230, None]


def test_records_that_a_filter_keeps_out_count_as_missed(known_order):
    order = known_order(until="end")
    for row in order.score([Hypergeometric(), Ideal(target=1)], 600, n_skipped=400):
        assert (row["stopped_at"], row["fired"], row["recall"]) == (600, False, 48 / 49)
    early = known_order(until="last_relevant")
    assert stops(early.score([Hypergeometric()], 330, n_skipped=400)) == [600]


def test_rules_see_the_screeners_labels_and_recall_counts_those_included(known_order):
    order = known_order()
    given = order.labels.copy()
    given[139] = 0
    progress = stored_progress(order.rows, given, None, 1000, 0)
    rules = [Consecutive(), Ideal(), TargetSet()]
    rows = score_rules(rules, progress, 1000, order.by_row, 0, Provenance(mistakes=True))
    assert stops(rows) == [160, 330, None]
    assert (rows[0]["n_found"], rows[0]["recall_shown"]) == (44, 45 / 49)


def test_a_users_rule_cannot_reach_a_later_label(known_order):
    def pry(screened):
        n = len(screened.labels)
        assert (screened.labels.base[n:] == -1).all()
        assert (screened.rows.base[n:] == -1).all()
        assert np.isnan(screened.scores.base[n:]).all()
        assert not screened.labels.flags.writeable
        return n == 900

    assert known_order().stop(pry) == 900


def test_a_users_rule_starts_each_replay_afresh(known_order):
    class Countdown:
        target, left = 0.5, 10

        def should_stop(self, screened):
            self.left -= 1
            return self.left == 0

    rule = Countdown()
    rows = known_order().score([rule]) + known_order().score([rule])
    assert [(r["rule"], r["target"], r["stopped_at"]) for r in rows] == [("Countdown", 0.5, 10)] * 2


def test_a_users_rule_must_answer_yes_or_no(known_order):
    with pytest.raises(ScreensimError, match="not a bool"):
        known_order().stop(lambda screened: None)
