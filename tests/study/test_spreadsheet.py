import numpy as np
import pandas as pd
import pytest

from screensim.simulator import spreadsheet

ODD = [0.0, -0.0, 1.0, np.nan, np.inf, -np.inf, 1e-4, 9.9e-5, 1e9 + 0.5, 1e16, 5e-324, -2.5]
TEXTS = ["", None, "a,b", 'say "x"', "two\nlines", "cr\r", "=1+1", "-1.5", " @me", "plain"]


@pytest.mark.parametrize("last", ["ascii", "é"])
def test_the_bytes_are_those_of_pandas(tmp_path, monkeypatch, last):
    monkeypatch.setattr(spreadsheet, "_ROWS_AT_ONCE", 700)
    rng, n = np.random.default_rng(0), 2000
    texts = [*np.resize(np.array(TEXTS, object), n - 1), last]
    table = pd.DataFrame(
        {
            "any size": rng.normal(size=n) * 10.0 ** rng.integers(-12, 20, n),
            "share": rng.integers(0, 300, n) / 299,
            "odd": np.resize(ODD, n),
            "blank": np.nan,
            "single": rng.random(n, np.float32),
            "count": rng.integers(-5, 5, n),
            "rank": pd.array([1, None] * (n // 2), "Int64"),
            "flag": rng.random(n) < 0.5,
            "=text, quoted": texts,
            "category": pd.Categorical(texts),
            "mixed": np.resize(np.array([True, 1, 1.0, None, np.nan, "-x", 0.1], object), n),
        }
    )
    spreadsheet.write_csv(table, tmp_path / "table.csv")
    formulas = {text: f"'{text}" for text in ("=1+1", " @me", "-x", "=text, quoted")}
    for name in ("=text, quoted", "category", "mixed"):
        table[name] = pd.Series([formulas.get(cell, cell) for cell in table[name]], dtype=object)
    expected = table.rename(columns=formulas).to_csv(index=False, lineterminator="\r\n")
    encoding = "utf-8" if last == "ascii" else "utf-8-sig"
    assert (tmp_path / "table.csv").read_bytes() == expected.encode(encoding)
