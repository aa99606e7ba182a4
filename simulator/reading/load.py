"""Reading one review."""

from pathlib import Path
from typing import Any

import pandas as pd

from screensim.simulator.reading.sources import find_reviews, review_name, split_source
from screensim.simulator.reading.synergy import read_synergy
from screensim.simulator.review import Review


def load_review(source: Any, **options: Any) -> Review:
    if isinstance(source, pd.DataFrame):
        table, source = source.fillna("").astype(str), "dataframe"
    else:
        (source,) = find_reviews(source)
        collection, name = split_source(source)
        if collection == "demo":
            from screensim.simulator.reading.synthetic import demo_review

            return demo_review(name)
        path = Path(source)
        table = (
            read_synergy(path)
            if path.is_dir()
            else pd.read_csv(path, dtype=object, na_filter=False)
        )
    column = next(c for c in ("label_included", "included", "label") if c in table)
    labels = pd.to_numeric(table[column]).fillna(-1).to_numpy("int8")
    titles, abstracts = ([text.strip() for text in table[c]] for c in ("title", "abstract"))
    return Review(review_name(source), titles, abstracts, labels, source, table, column)
