import numpy as np
import pandas as pd
import pytest

from screensim.errors import ScreensimError
from screensim.plots.comparison import SHADES
from screensim.plots.figures import figure, files
from screensim.plots.sweeps import heatmap_chart, sweep_chart, trials_chart
from screensim.simulator.summary.tables import summarise


def swept(make_tables, keys):
    setups = pd.DataFrame(keys)
    setups["setup"] = [f"s{i}" for i in range(len(setups))]
    tables = {"runs": make_tables(list("abcd"), setups["setup"], 1)["runs"], "setups": setups}
    return tables | summarise(tables)


@pytest.fixture(scope="module")
def grid(make_tables):
    return swept(make_tables, {"learner.C": [1, 0.01, 0.1] * 2, "batch": [1] * 3 + [5] * 3})


def means(tables, metric, setups, column="mean"):
    rows = tables["method_summary"].query("group == 'all' and metric == @metric")
    return rows.set_index("setup").loc[setups, column].tolist()


def test_each_swept_number_has_a_file_and_two_have_a_heat_map(grid, make_tables):
    names = [name for name in files(grid) if name.startswith("sweep")]
    assert names == ["sweep_learner.C", "sweep_batch", "sweep_heatmap"]
    assert figure(grid, "sweep_learner.C", metrics=["loss"]).axes[0].get_xscale() == "log"
    words = swept(make_tables, {"query": ["random", "certainty"], "read": [True, False]})
    assert not [name for name in files(words) if name.startswith("sweep")]
    with pytest.raises(ScreensimError, match=r"They have: learner\.C; batch"):
        figure(grid, "sweep", key="C")


def test_a_line_joins_the_setups_that_differ_in_that_key_alone(grid):
    chart = sweep_chart(grid, "learner.C", ["loss"])
    assert [label for _, label in chart.legend[:2]] == ["batch=1", "batch=5"]
    assert len(chart.panels) == 4
    line, setups = chart.panels[-1].marks[1], ["s4", "s5", "s3"]
    assert line.x.tolist() == [0.01, 0.1, 1]
    assert line.y.tolist() == means(grid, "loss", setups)
    assert line.band[1].tolist() == means(grid, "loss", setups, "mean_high")


@pytest.mark.parametrize(("metric", "best"), [("loss", np.argmin), ("wss_95", np.argmax)])
def test_the_heat_maps_darkest_cell_is_the_best_setup(grid, metric, best):
    (panel,) = heatmap_chart(grid, metric=metric).panels
    cells, i = panel.marks[0], best(means(grid, metric, list(grid["setups"]["setup"])))
    assert cells.colours[i] == SHADES[0]
    named = dict(panel.x.ticks)[cells.x[i]], dict(panel.y.ticks)[cells.y[i]]
    assert tuple(map(float, named)) == tuple(grid["setups"].iloc[i, :2])


def test_a_search_is_drawn_as_dots_and_its_best_so_far(make_tables):
    tables = swept(make_tables, {"learner.C": [0.5, 0.02, 0.3, 0.07], "batch": [3, 9, 4, 7]})
    trials = {"trial": range(4), "objective": "wss_95", "value": [0.3, np.nan, 0.5, 0.4]}
    tables["trials"] = tables["setups"].assign(**trials)
    best, _ = trials_chart(tables).panels[0].marks
    assert best.y.tolist() == [0.3, 0.3, 0.3, 0.3, 0.5, 0.5, 0.5]
    assert "1 of the 4 trials gave no value." in trials_chart(tables).notes
    assert sweep_chart(tables, "batch").panels[0].marks[-1].kind == "points"
    assert figure(tables, "sweep_heatmap").get_suptitle().startswith("WSS@95")
