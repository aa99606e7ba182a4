"""crossval.csv, from each seed's folds."""

import numpy as np
import pandas as pd

from screensim.simulator.crossval.metrics import METRICS
from screensim.simulator.crossval.run import Repeat, summarise_repeats


def crossval_table(folds: pd.DataFrame) -> pd.DataFrame:
    """Each metric's mean and deviation. `folds` has a row for each seed and star level."""
    folds = folds.reset_index(drop=True)
    seeds, variants, unconverged = (
        folds[n].tolist() for n in ("seed", "variant", "unconverged_fits")
    )
    values = np.stack([np.stack(folds[name].to_numpy()) for name in METRICS], axis=-1)
    frames = []
    for rows in folds.groupby(["setup", "review"], sort=False).indices.values():
        repeats: dict[int, Repeat] = {}
        for row in rows:
            repeat = repeats.setdefault(seeds[row], Repeat({}, unconverged[row]))
            repeat.values[variants[row]] = values[row]
        summary = summarise_repeats(list(repeats.values())).assign(repeats=len(repeats))
        frames.append(summary.set_axis([rows[0]] * len(summary)))
    summaries = pd.concat(frames).sort_index(kind="stable")
    keys = folds.drop(columns=["seed", "variant", "unconverged_fits", *METRICS])
    result = pd.concat([keys.loc[summaries.index], summaries], axis=1).reset_index(drop=True)
    # RelRank's lowest star level cuts at 0 as every method does, so it keeps the method's name.
    variant = result.pop("variant")
    lowest = variant.groupby(result["setup"]).transform("first")
    result.loc[variant != lowest, "method"] += ", " + variant
    result.loc[variant != "", "setup"] += ", " + variant
    return result
