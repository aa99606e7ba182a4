import csv
import re
import shlex

from screensim.simulator.cli.main import main

CAUSES = {
    "stage_ignored.csv": "abstract stage.*read.label=abs",
    "exclude_yes_no.csv": "say which value is relevant",
    "plus_zero_minus.csv": r"two meanings.*irrelevant=\[0\].*irrelevant=\[-1\]",
    "sheets_per_database.xlsx": "several sheets hold records",
    "sheets_all_and_included.xlsx": "the list is the review itself",
    "search_*.ris": "cannot label several reviews.*read.join",
    "utf8_bom_one_stray_byte.ris": "a byte on line 43 is not UTF-8",
}


def test_every_case_has_its_counts_or_its_error(shared, monkeypatch, capsys):
    monkeypatch.chdir(shared / "cases/files")
    with (shared / "cases/files.csv").open() as file:
        cases = list(csv.DictReader(file))
    for case in cases:
        status = main(["inspect", case["file"], *shlex.split(case["options"])])
        out, err = capsys.readouterr()
        if status:
            assert case["or_error"], err
            assert re.search(CAUSES[case["file"]], err), err
        else:
            counts = re.findall(r"^  (records|relevant|unscreened) +(\d+)$", out, re.MULTILINE)
            assert counts == [(key, case[key]) for key in ("records", "relevant", "unscreened")], (
                out
            )
            assert "Not UTF-8" not in out
