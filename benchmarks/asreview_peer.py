"""One ASReview replay, run by ASReview's own Python for the other benchmarks.

Reads a folder with X.npz, labels.npy and start.npy; prints CPU seconds, steps and loss as JSON.
"""

import json
import sys
import time
from pathlib import Path

import asreview
import numpy as np
from asreview.learner import ActiveLearningCycleData
from asreview.metrics import loss
from asreview.models.models import get_ai_config
from scipy import sparse

CLASSIFIERS = {
    "logistic": {"classifier": "logistic"},
    "converged": {"classifier": "logistic", "classifier_param": {"tol": 1e-7, "max_iter": 1000}},
    "forest": {"classifier": "rf"},
}

folder, limit, model = Path(sys.argv[1]), int(sys.argv[2]) or None, sys.argv[3]
if model in CLASSIFIERS:
    settings = ActiveLearningCycleData(querier="max", balancer="balanced", **CLASSIFIERS[model])
else:
    settings = get_ai_config(model)["value"]
    settings.feature_extractor = None  # Ready-made, so asreview-dory is not needed.
labels, start = np.load(folder / "labels.npy").astype(int), np.load(folder / "start.npy")
cycle = asreview.ActiveLearningCycle.from_meta(settings)
matrix = sparse.csr_matrix(sparse.load_npz(folder / "X.npz"), dtype=np.float64)
simulation = asreview.Simulate(
    matrix, labels, cycle, stopper=limit, skip_transform=True, print_progress=False
)
simulation.label(start.tolist())
began = time.process_time()
simulation.review()
seconds = time.process_time() - began
seen = simulation._results["label"].tolist()
padded = seen[len(start) :] + [0] * (len(labels) - len(seen))
print(json.dumps({"seconds": seconds, "n_screened": len(seen), "loss": loss(padded)}))
