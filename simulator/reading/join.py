"""Several files or sheets as one review, as a search of several databases leaves them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from screensim.simulator.reading import limits
from screensim.simulator.review import Review


def join_reviews(parts: Sequence[Review]) -> Review:
    """The parts' records, one after another, under the first part's name."""
    if len(parts) == 1:
        return parts[0]
    tables = [_kept_apart(part.table, number) for number, part in enumerate(parts)]
    limits.check_shape(sum(map(len, parts)), len({name for table in tables for name in table}))
    holders: dict[str, list[str]] = {}
    for part in parts:
        for note in part.notes:
            holders.setdefault(note, []).append(Path(part.source).name)
    titles, abstracts = zip(*(part.text_columns for part in parts), strict=True)
    return replace(
        parts[0],
        titles=[title for part in parts for title in part.titles],
        abstracts=[abstract for part in parts for abstract in part.abstracts],
        labels=np.concatenate([part.labels for part in parts]),
        table=pd.concat(tables, ignore_index=True).fillna(""),
        label_source=_each_once([part.label_source for part in parts]),
        notes=tuple(
            note if len(names) == len(parts) else f"{', '.join(names)}: {note}"
            for note, names in holders.items()
        ),
        synthetic=any(part.synthetic for part in parts),
        text_columns=(_each_once(titles), _each_once(abstracts)),
        abstracts_restricted=any(part.abstracts_restricted for part in parts),
    )


def _kept_apart(table: pd.DataFrame, number: int) -> pd.DataFrame:
    """ASReview's positions and groups mean nothing outside their own project. Its times do."""
    if "asreview_group_id" in table:
        groups = table["asreview_group_id"]
        table = table.assign(asreview_group_id=groups.where(groups == "", f"{number}:" + groups))
    return table.drop(columns="asreview_position", errors="ignore")


def _each_once(names: Sequence[str]) -> str:
    return ", ".join(dict.fromkeys(filter(None, names)))
