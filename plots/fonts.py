"""Making a figure show names and titles as they were typed."""

import re
from functools import cache

from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.text import Text

MAIN_FONT = "DejaVu Sans"  # Ships with Matplotlib.
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\ufffe\uffff]")  # SVG may not hold these.


def show_text_as_typed(figure: Figure) -> None:
    """Turn mathtext off, and add whichever installed fonts each text needs."""
    for text in figure.findobj(Text):
        # The last name is for SVG viewers, which draw text with fonts of their own.
        families = dict.fromkeys([MAIN_FONT, *filter(None, _fonts(text).values()), "sans-serif"])
        text.set_text(_CONTROL.sub(" ", text.get_text()))
        text.set_parse_math(False)
        text.set_fontfamily(list(families))


def undrawable_letters(figure: Figure) -> set[str]:
    texts = figure.findobj(Text)
    return {letter for text in texts for letter, font in _fonts(text).items() if font is None}


def _fonts(text: Text) -> dict[str, str | None]:
    return {letter: _font_with(letter) for letter in text.get_text() if not letter.isascii()}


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
    font = get_font(findfont(FontProperties(family=[family])))
    return frozenset(font.get_charmap() if font.scalable else ())
