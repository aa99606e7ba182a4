"""Making a figure show names and titles as they were typed."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.text import Text

MAIN_FONT = "DejaVu Sans"  # Ships with Matplotlib.
FAMILIES = [MAIN_FONT, "sans-serif"]  # The last is for SVG viewers, which use their own fonts.
_USUAL = frozenset([*map(chr, range(32, 127)), *"\n–≥“”…"])
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\ufffe\uffff]")  # SVG may not hold these.


def show_text_as_typed(figure: Figure, slim: Path | None = None) -> set[str]:
    """Give each text the installed fonts that it needs, and return the letters that none has.

    Usual text gets the font file `slim`, if there is one.
    """
    undrawable = set()
    for text in figure.findobj(Text):
        if not _USUAL.issuperset(text.get_text()):
            text.set_text(_CONTROL.sub(" ", text.get_text()))
            fonts = {one: _font_with(one) for one in text.get_text() if not one.isascii()}
            families = dict.fromkeys([MAIN_FONT, *filter(None, fonts.values()), *FAMILIES])
            text.set_fontfamily(list(families))
            undrawable |= {letter for letter, font in fonts.items() if font is None}
        elif slim:
            text.get_fontproperties().set_file(slim)
    return undrawable


@contextmanager
def slim_font() -> Iterator[Path]:
    """The main font's usual letters. Cutting the whole font down took half of each PDF's time."""
    from fontTools import subset

    options = subset.Options(legacy_kern=True, glyph_names=True, notdef_outline=True)
    options.drop_tables += ["GSUB", "GPOS", "GDEF", "MATH", "FFTM"]
    subsetter = subset.Subsetter(options)
    subsetter.populate(text="".join(_USUAL))
    # Matplotlib keeps the file open, which on Windows forbids deleting it.
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        with subset.load_font(_file(MAIN_FONT), options) as font:
            subsetter.subset(font)
            font.save(path := Path(folder) / "slim.ttf")
        yield path


def text_width(text: str, size: float) -> float:
    """In inches, for a size in points."""
    return max(sum(map(_letter_width, line)) for line in text.split("\n")) * size / 72


def _file(family: str) -> str:
    return findfont(FontProperties(family=[family]))


@cache
def _letter_width(letter: str) -> float:
    """In ems. Letters of other fonts, as in Chinese, are about square."""
    if ord(letter) not in _letters(MAIN_FONT):
        return 1.1
    font = get_font(_file(MAIN_FONT))
    font.set_size(100, 72)
    return font.load_char(ord(letter)).linearHoriAdvance / 65536 / 100


@cache
def _font_with(letter: str) -> str | None:
    regular = {f.name for f in fontManager.ttflist if f.style == "normal" and f.weight == 400}
    # Matplotlib's Last Resort font draws a box for every character.
    names = sorted(
        (n for n in regular if "Last Resort" not in n), key=lambda n: ("Sans" not in n, n)
    )
    return next((name for name in (MAIN_FONT, *names) if ord(letter) in _letters(name)), None)


@cache
def _letters(family: str) -> frozenset[int]:
    font = get_font(_file(family))
    return frozenset(font.get_charmap() if font.scalable else ())
