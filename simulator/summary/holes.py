"""The results that a study lacks, so that no summary hides them."""

import pandas as pd

COLUMNS = ["review", "setup", "kind", "reason"]


def find_holes(results: list[pd.DataFrame], problems: pd.DataFrame | None) -> pd.DataFrame:
    """The jobs that were left out or failed, and every other gap in reviews × setups × seeds."""
    holes = [] if problems is None else problems[COLUMNS].to_numpy().tolist()
    explained = {(review, setup) for review, setup, _, _ in holes}
    for table in results:
        jobs = table.groupby(["review", "setup"])
        counts = (jobs["repeats"].max() if "metric" in table else jobs.size()).unstack(fill_value=0)
        for review, row in zip(counts.index, counts.to_numpy(), strict=True):
            for setup, count in zip(counts.columns, row, strict=True):
                if (review, setup) in explained:
                    continue
                if count == 0:
                    holes.append([review, setup, "not run", "Only other setups have a result."])
                elif count < row.max():
                    reason = f"{count} seeds, where another setup has {row.max()}."
                    holes.append([review, setup, "fewer seeds", reason])
    return pd.DataFrame(holes, columns=COLUMNS)
