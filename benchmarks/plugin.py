"""How much longer a replay takes if a user's learner calls BalancedSVM.

python benchmarks/plugin.py [--shared FOLDER]
"""

import argparse
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from replay import our_replays, with_features

from screensim.simulator.reading.sources import find_reviews
from screensim.strategies import BalancedSVM


class Wrapper:
    def fit(self, X: Any, y: Any) -> None:
        self.model = BalancedSVM().fit(X, y)

    def decision_function(self, X: Any) -> Any:
        return self.model.decision_function(X)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    reviews = with_features(find_reviews(parser.parse_args().shared / "more-reviews"), "elas_u4")
    ratios = []
    for review, matrix in reviews:
        direct, wrapped = (
            min(our_replays(review, matrix, 1, learner=learner)[0] for _ in range(2))
            for learner in (BalancedSVM(), Wrapper())
        )
        ratios.append(wrapped / direct)
        print(f"{review.name}, {len(review):,} records: {ratios[-1]:.1f} times", flush=True)
    print(f"Geometric mean: {geometric_mean(ratios):.1f}")
