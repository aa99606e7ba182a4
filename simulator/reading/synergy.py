"""A SYNERGY folder: labels.csv, and the records as zipped OpenAlex works."""

import json
import zipfile
from pathlib import Path

import pandas as pd

from screensim.errors import ScreensimError
from screensim.simulator.reading.limits import check_size

ABSTRACT_KEYS = ("abstract_inverted_index", "abstract_inverted_index_cleaned")
DAMAGE = (ValueError, LookupError, TypeError, RuntimeError, zipfile.BadZipFile)


def read_synergy(folder: Path) -> pd.DataFrame:
    """The records in the order of labels.csv, with its columns."""
    try:
        table = pd.read_csv(folder / "labels.csv", dtype=object, na_filter=False)
        keys = [key.lower() for key in table["openalex_id"]]
        texts = _read_works(folder)
    except ScreensimError:
        raise
    except DAMAGE as error:
        raise ScreensimError(f"the SYNERGY folder is damaged ({error}).") from None
    if n_missing := sum(key not in texts for key in keys):
        raise ScreensimError(f"{n_missing} records of labels.csv are in no works_*.zip.")
    if n_unlisted := len(texts.keys() - set(keys)):
        raise ScreensimError(f"{n_unlisted} records of works_*.zip are not in labels.csv.")
    text = pd.DataFrame([texts[key] for key in keys], columns=["title", "abstract"], dtype=object)
    return pd.concat([table, text], axis=1)


def _read_works(folder: Path) -> dict[str, tuple[str, str]]:
    texts, size = {}, 0
    for path in sorted(folder.glob("works_*.zip")):
        with zipfile.ZipFile(path) as archive:
            for member in archive.infolist():
                check_size(size := size + member.file_size)
                for work in json.loads(archive.read(member)):
                    abstract = _uninvert(next(filter(None, map(work.get, ABSTRACT_KEYS)), {}))
                    texts[work["id"].lower()] = (work.get("title") or "", abstract)
    return texts


def _uninvert(index: dict[str, list[int]]) -> str:
    placed = sorted((place, word) for word, places in index.items() for place in places)
    return " ".join(word for _, word in placed)
