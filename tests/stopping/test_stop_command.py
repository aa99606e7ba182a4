import re

import numpy as np
import pandas as pd
import pytest

from screensim import simulate
from screensim.simulator.cli.main import main
from screensim.simulator.config.compose import Composer
from screensim.simulator.config.schema import SimulateConfig
from screensim.simulator.reading.synthetic import synthetic_review

NAMES = [name for name in Composer("simulate", SimulateConfig).options("rules") if name != "custom"]


@pytest.fixture
def ask(tmp_path, capsys):
    def run(table, *keys):
        table.to_csv(tmp_path / "in progress.csv", index=False)
        status = main(["stop", f"review={tmp_path / 'in progress.csv'}", *keys])
        printed = capsys.readouterr()
        if status:
            return printed.err
        rows = [re.split(r" {2,}", line) for line in printed.out.splitlines()]
        return {row[0]: row[2:] for row in rows if len(row) == 6}

    return run


@pytest.fixture
def table(known_order):
    """The known order, screened as far as record 750."""
    labels = known_order().labels.astype(str).astype(object)
    labels[750:] = ""
    frame = pd.DataFrame({"title": [f"Record {k}" for k in range(1000)], "label": labels})
    return frame.assign(abstract="Text", turn=[*range(750), *[""] * 250])


def test_each_rule_says_how_much_more_it_needs(ask, table):
    rules = "rules=[consecutive,knee,hypergeometric,run_length]"
    said = ask(table, "order=rows", "n_start=0", rules)
    assert said["hypergeometric"][:3] == ["go on", "83", "-"]
    assert said["run_length"][:3] == ["go on", "153", "-"]
    assert said["consecutive"][:3] == ["stop", "0", "230"]
    assert said["knee"][:2] == ["go on", "never"]
    assert said["consecutive"][3].startswith("not recommended")
    assert list(said)[1] == "hypergeometric"


def test_a_column_of_numbers_or_asreviews_times_gives_the_order(ask, table):
    expected = ask(table, "order=rows")
    assert ask(table.sample(frac=1, random_state=0), "order=Turn") == expected
    times = pd.date_range("2024-01-31 23:00", periods=750, freq="37s").astype(str)
    export = table.assign(asreview_time=[*times, *[""] * 250]).sort_values("label")
    assert ask(export) == expected


def test_ties_never_lengthen_the_run(ask, table):
    days = table.assign(turn=[*(np.arange(750) // 90), *[""] * 250])
    assert ask(days, "order=turn", "rules=[consecutive]")["consecutive"][:2] == ["go on", "20"]


@pytest.mark.parametrize(
    ("change", "keys", "cause"),
    [
        (lambda t: t, [], "does not say in which order"),
        (lambda t: t, ["order=when"], "no column is called 'when'"),
        (lambda t: t, ["order=label"], "gives no order"),
        (lambda t: t, ["order=title"], "a number or an ISO time"),
        (lambda t: t.sample(frac=1, random_state=0), ["order=rows"], "not in screening order"),
        (lambda t: t.sort_values("label", ascending=False), ["order=rows"], "sorted by label"),
        (lambda t: t[:750], ["order=rows"], "need the unscreened records"),
        (lambda t: t.assign(label=""), ["order=rows"], "no record has been screened"),
    ],
)
def test_a_file_that_gives_no_order_is_refused(ask, table, change, keys, cause):
    message = ask(change(table), *keys)
    assert cause in message
    assert "in progress.csv" in message


def test_every_rule_stops_a_replay_where_it_is_scored_and_where_the_command_says(ask):
    review, keys = synthetic_review(400, 0.15, seed=5), {"method": "elas_u4", "workers": 1}
    results = simulate(review, rules=NAMES, **keys)
    stops = results.stops.set_index(results.stops["rule"].str.replace(r"\(.*", "", regex=True))
    assert sorted(stops.index) == NAMES
    sampled = ["prevalence", "qbcb", "safe_phase2", "target_set"]
    for name in NAMES:
        live = simulate(review, stop=name, rules=[], **keys)
        assert live.stops["stopped_at"].item() == stops.loc[name, "stopped_at"], name
        assert name in sampled or live.runs["n_screened"].item() == stops.loc[name, "stopped_at"]

    order = np.asarray(results.orders["order"].item())
    for name in ("calibrated", "hypergeometric", "quant"):
        n = int(stops.loc[name, "stopped_at"])
        table = review.table.iloc[order].copy()
        table.iloc[n:, table.columns.get_loc("label_included")] = ""
        said = ask(table, "order=rows", "method=elas_u4", f"rules=[{name},ideal,qbcb]")
        assert said[name][0] == "stop"
        assert said["ideal"][0] == said["qbcb"][0] == "-"
