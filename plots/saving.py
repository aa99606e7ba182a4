"""Saving figures in every format, which is most of a report's time, on several cores."""

import logging
import os
import pickle
import subprocess
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

if TYPE_CHECKING:
    from screensim.plots.chart import Chart

MOST_CORES = 4
_FORMATS: dict[str, dict[str, Any]] = {
    "png": {"pil_kwargs": {"compress_level": 3}},
    "pdf": {"metadata": {"CreationDate": None}},
    "svg": {"metadata": {"Date": None}},
}
# It loads Matplotlib while the study is still being read.
_OTHER_PROCESS = """
import gc; gc.set_threshold(200_000)
import pickle, sys, screensim.plots.drawing, screensim.plots.saving as saving
letters = saving.save(*pickle.load(sys.stdin.buffer))
sys.stdout.buffer.write("".join(letters).encode(errors="replace"))
"""


class FigureSaver(ExitStack):
    """Other processes begin on the figures at `begin`. This one joins in as the block ends."""

    def __init__(self, cores: int = 1) -> None:
        super().__init__()
        self._cores = min(cores, MOST_CORES)
        self._others: list[subprocess.Popen[bytes]] = []

    def __enter__(self) -> Self:
        path = os.pathsep.join(map(str, sys.path))
        for _ in range(self._cores - 1):
            process = subprocess.Popen(
                [sys.executable, "-P", "-c", _OTHER_PROCESS],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,  # Any error comes again here, in `_finish`.
                env=os.environ | {"PYTHONPATH": path, "OMP_NUM_THREADS": "1"},
            )
            self._others.append(process)
            self.callback(_end, process)
        return self

    def begin(self, charts: dict[str, Chart], note: str, folder: Path) -> None:
        """`folder` is new."""
        folder.mkdir()
        # The largest go first, so that no process is left with one at the end.
        self._work = sorted(charts.items(), key=lambda one: -len(one[1].panels)), note, folder
        for process in self._others:
            assert process.stdin
            with suppress(OSError):  # It has failed, and `_finish` makes up for it.
                pickle.dump(self._work, process.stdin)
                process.stdin.flush()
        self.push(lambda error, *_: None if error else self._finish())

    def _finish(self) -> None:
        undrawable = save(*self._work)
        for process in self._others:
            undrawable |= set(process.communicate()[0].decode())
        if any(process.returncode for process in self._others):
            undrawable = save(*self._work, again=True)
        if undrawable:
            logging.getLogger(__name__).warning(
                "No font on this machine has the letters %s, so PNG and PDF figures show boxes for "
                "them. The SVG figures and the report use the reader's fonts. To mend the others, "
                "install the Noto fonts, delete Matplotlib's cache and run `screensim report`.",
                "".join(sorted(undrawable)[:12]),
            )


def _end(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), process:
        process.kill()


def save(charts: list[tuple[str, Chart]], note: str, folder: Path, again: bool = False) -> set[str]:
    """Save the figures that no other process has begun, and give the letters that no font has."""
    from screensim.plots.canvas import house_style
    from screensim.plots.drawing import draw
    from screensim.plots.fonts import show_text_as_typed, slim_font

    undrawable = set()
    with house_style(), slim_font() as font, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # Said once, by the caller.
        for name, chart in charts if again else _claimed(charts, folder):
            figure = draw(chart, note)
            undrawable |= show_text_as_typed(figure, font)
            for ending, options in _FORMATS.items():
                figure.savefig(folder / f"{name}.{ending}", **options)
    return undrawable


def _claimed(charts: Iterable[tuple[str, Chart]], folder: Path) -> Iterator[tuple[str, Chart]]:
    """A figure belongs to the process that creates its file."""
    for name, chart in charts:
        try:
            (folder / f"{name}.png").touch(exist_ok=False)
        except FileExistsError:
            continue
        yield name, chart
