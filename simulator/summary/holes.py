"""The results that a study lacks, so that no summary hides them."""

import pandas as pd

from screensim.simulator.summary.averaging import asked_seeds

COLUMNS = ["review", "setup", "kind", "reason"]


def find_holes(
    results: list[pd.DataFrame], problems: pd.DataFrame | None, copies: dict[str, str]
) -> pd.DataFrame:
    """The jobs that were left out or failed, and every other gap in reviews × setups × seeds."""
    holes = [] if problems is None else problems[COLUMNS].to_numpy().tolist()
    explained = {(review, setup) for review, setup, _, _ in holes}
    for table in results:
        setups = sorted(table["setup"].unique())
        for review, rows in table.assign(seed=asked_seeds(table)).groupby("review"):
            every = set(rows.loc[rows["seed"] >= 0, "seed"])
            seeds = {
                setup: every & set(own) if own.notna().all() else every
                for setup, own in rows.groupby("setup")["seed"]
            }
            shared = set.intersection(*seeds.values())
            for setup in (setup for setup in setups if (review, setup) not in explained):
                if review in copies:
                    reason = f"Its records and labels are nearly those of {copies[review]}."
                    holes.append([review, setup, "counted once", reason])
                elif setup not in seeds:
                    holes.append([review, setup, "not run", "Only other setups have a result."])
                elif seeds[setup] != every:
                    reason = (
                        f"It has {len(seeds[setup])} of the {len(every)} seeds that were run. "
                        f"Setups are compared on the {len(shared)} that they share."
                    )
                    holes.append([review, setup, "fewer seeds", reason])
    return pd.DataFrame(holes, columns=COLUMNS)
