"""Writes this folder's files with ASReview's own code, from synthetic records.

Run it with the Python of each ASReview version (1.6.6, 2.2, 3.0.8), with time-machine installed.
It screens as ASReview LAB does, with a clock that gives each decision 20 seconds, and runs a
simulation. The orders that it saw go into a JSON file, as rows of records.csv.
"""

import csv
import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
SCRATCH = Path(tempfile.mkdtemp())
os.environ["ASREVIEW_PATH"] = str(SCRATCH)
os.chdir(SCRATCH)  # ASReview leaves a cache in the working folder.

import asreview  # noqa: E402
import time_machine  # noqa: E402
from asreview.webapp.app import create_app  # noqa: E402

VERSION = int(asreview.__version__[0])
LABELS = [int(row % 5 == 2) for row in range(40)]
IDS = [100 + 7 * row % 40 for row in range(40)]  # The file has ids of its own.
PRIORS = [12, 30, 7]


def write_records():
    rng = random.Random(0)
    words = "moss roof hedge wren pond newt clock tower kite wind reed chalk".split()  # noqa: SIM905
    rows = [
        [IDS[row], f"Synthetic record {row}", " ".join(rng.choices(words[3 - 3 * label :], k=9))]
        for row, label in enumerate(LABELS)
    ]
    with (HERE / "records.csv").open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["record_id", "title", "abstract", "label_included"])
        writer.writerows([*row, label] for row, label in zip(rows, LABELS, strict=True))
    ris = (f"TY  - JOUR\nTI  - {title}\nAB  - {text}\nER  - \n\n" for _, title, text in rows)
    (SCRATCH / "records.ris").write_text("".join(ris))


def screen(clock):
    """Three priors and twelve draws. One more record is on the screen at the export."""
    upload = {"file": (SCRATCH / "records.ris").open("rb")}
    if VERSION == 1:
        os.environ["ASREVIEW_LAB_LOGIN_DISABLED"] = "true"
        client = create_app().test_client()
        form = {"mode": "oracle", "name": "Synthetic", "authors": "", "description": ""}
        made = client.post("/api/projects/info", data=form)
        url = f"/api/projects/{made.json['id']}"
        client.post(f"{url}/data", data=upload)
        model = {"model": "nb", "query_strategy": "max", "balance_strategy": "double"}
        client.post(f"{url}/algorithms", data={**model, "feature_extraction": "tfidf"})
    else:
        client = create_app(testing=True, authentication=False).test_client()
        made = client.post("/api/projects/create", data={"mode": "oracle", **upload})
        url = f"/api/projects/{made.json['id']}"

    def decide(row, prior):
        clock.shift(20)
        form = {"record_id": row, "doc_id": row, "label": LABELS[row]}
        if VERSION > 1:
            client.post(f"{url}/record/{row}", data={**form, "retrain_model": "1"})
            return
        from asreview.webapp.entry_points.run_model import run_model_entry_point

        with asreview.open_state(SCRATCH / made.json["id"], read_only=False) as state:
            state.add_labeling_data([row], [LABELS[row]], prior=prior)
        if row != PRIORS[0]:
            run_model_entry_point([str(SCRATCH / made.json["id"])])

    def shown():
        record = client.get(f"{url}/get_document" if VERSION == 1 else f"{url}/get_record")
        return record.json["result"]["doc_id" if VERSION == 1 else "record_id"]

    order = list(PRIORS)
    for row in PRIORS:
        decide(row, prior=True)
    for _ in range(12):
        order.append(shown())
        decide(order[-1], prior=False)
    shown()
    everything = "collections=relevant&collections=not_seen&collections=irrelevant"
    for ending in ("csv", "ris"):
        export = client.get(
            f"{url}/export_dataset?file_format={ending}&format={ending}&{everything}"
        )
        (HERE / f"v{VERSION}_export.{ending}").write_bytes(export.data)
    (HERE / f"v{VERSION}_screening.asreview").write_bytes(client.get(f"{url}/export_project").data)
    return order


def simulate():
    path = HERE / f"v{VERSION}_simulation.asreview"
    path.unlink(missing_ok=True)
    flags = ["--prior_idx", "-s"] if VERSION == 1 else ["--prior-idx", "-o"]
    command = ["simulate", HERE / "records.csv", flags[0], *map(str, PRIORS), flags[1], path]
    subprocess.run([sys.executable, "-m", "asreview", *command], check=True)
    if VERSION == 1:
        with asreview.open_state(path) as state:
            return state.get_order_of_labeling().tolist()
    project = asreview.Project.load(path, SCRATCH)
    with asreview.open_state(project) if VERSION == 2 else project.db as state:
        return state.get_results_table()["record_id"].tolist()


if __name__ == "__main__":
    write_records()
    with time_machine.travel("2025-03-03 10:00:07") as clock:
        orders = {"screening": screen(clock)}
    orders["simulation"] = simulate()
    (HERE / f"v{VERSION}_orders.json").write_text(json.dumps(orders) + "\n")
