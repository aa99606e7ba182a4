import ast
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
EVERYONE = ("errors", "arrays", "metrics")
# Data flows from the first of these to the last, so each may import only those before it.
LAYERS = [
    "files",
    "machine",
    "spreadsheet",
    "describe",
    "review",
    "reading",
    "features",
    "replay",
    "stopping",
    "crossval",
    "rating",
    "summary",
    "config",
    "study",
    "cli",
]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def own_imports(folder):
    paths = sorted((ROOT / folder).rglob("*.py"))
    assert paths
    return [
        (path, name.removeprefix("screensim."))
        for path in paths
        for name in imports(path)
        if name.startswith("screensim.")
    ]


@pytest.mark.parametrize("folder", ["strategies", "plots"])
def test_strategies_and_plots_import_only_themselves(folder):
    for path, name in own_imports(folder):
        assert name.startswith((folder, *EVERYONE)), f"{path} imports {name}"


def test_the_simulator_imports_only_upstream():
    for path, name in own_imports("simulator"):
        if name.startswith("simulator."):
            own = path.relative_to(ROOT).parts[1].removesuffix(".py")
            assert LAYERS.index(name.split(".")[1]) <= LAYERS.index(own), f"{path} imports {name}"


def test_summaries_need_no_plots():
    assert not [name for _, name in own_imports("simulator/summary") if name.startswith("plots")]


def test_every_package_is_installed():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = [ROOT / name for name in ("conf", "plots", "simulator", "strategies")]
    found = {path.parent for folder in folders for path in folder.rglob("*.py")}
    assert {".".join(("screensim", *path.relative_to(ROOT).parts)) for path in found} <= set(listed)
