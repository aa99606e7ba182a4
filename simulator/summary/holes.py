"""The results that a study lacks, so that no summary hides them."""

import math
from collections import defaultdict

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
        asked: dict[str, dict[str, set[float]]] = defaultdict(lambda: defaultdict(set))
        columns = table["review"], table["setup"], asked_seeds(table)
        for review, setup, seed in zip(*(one.tolist() for one in columns), strict=True):
            asked[review][setup].add(seed)
        for review, by_setup in sorted(asked.items()):
            every = {seed for own in by_setup.values() for seed in own if seed >= 0}
            seeds = {
                setup: every if any(map(math.isnan, own)) else every & own
                for setup, own in by_setup.items()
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
