"""The look that all figures share, applied without changing Matplotlib's global settings."""

import io
from contextlib import AbstractContextManager
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure

from screensim.plots.chart import FAINT, GREY, INK
from screensim.plots.fonts import FAMILIES

_STYLE = {
    "font.family": FAMILIES,
    "font.size": 8.5,
    "text.color": INK,
    "text.parse_math": False,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,  # Any fixed place spares Matplotlib a slow search for one.
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": FAINT,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "xtick.bottom": False,  # The grid marks them.
    "ytick.left": False,
    "xtick.major.size": 1,
    "ytick.major.size": 1,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "legend.handlelength": 2.6,
    "legend.labelspacing": 0.4,
    "figure.dpi": 200,
}
_SAVING: Any = {"pdf.fonttype": 42, "svg.fonttype": "none", "svg.hashsalt": "screensim"}


class StudyFigure(Figure):
    """A figure that shows itself in a notebook, and keeps its text editable in PDF and SVG."""

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        with matplotlib.rc_context(_SAVING):
            super().savefig(*args, **kwargs)

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=110)
        return image.getvalue()


def house_style() -> AbstractContextManager[Any]:
    return matplotlib.style.context(["default", _STYLE])
