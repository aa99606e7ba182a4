"""A table of text as LaTeX that fits a page."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

Sections = Mapping[str, Sequence[Sequence[str]]]  # Rows, under headings that may be empty.
MOST_IN_A_FLOAT = 24  # Lines. A longer table breaks across pages.
PAGE, WRAPPED = 108, 29  # The letters in a line of 16 cm, and in a column of long names.
_SIGNS = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",
        "*": "{*}",
        "–": "--",
        "≥": r"$\geq$",
        "\n": r"\newline{}",
    }
)


class _Column(NamedTuple):
    place: int
    label: str
    numeric: bool
    letters: float
    wraps: bool


def latex_table(
    name: str, caption: str, labels: Sequence[str], numeric: Sequence[bool], sections: Sections
) -> str:
    """Columns that do not fit go on in a further table, beside the first column again."""
    cells = zip(*(row for rows in sections.values() for row in rows), strict=True)
    columns = []
    for place, texts in enumerate(cells):
        letters: float = max(map(len, texts))
        wraps = not numeric[place] and (letters > 20 or not any(numeric))
        if numeric[place]:  # The interval stands below the value, in smaller type.
            letters = max(9, *(0.9 * len(text.partition(" ")[2]) for text in texts))
        elif wraps:
            letters = WRAPPED if any(numeric) else PAGE / len(labels) - 2
        columns.append(_Column(place, labels[place], numeric[place], letters, wraps))
    lines = [r"% Needs \usepackage{array,booktabs,longtable}"]
    for i, part in enumerate(_parts(columns)):
        label = rf"\label{{tab:{name}}}" * (i == 0)
        own = rf"\caption{{{escaped(caption)}{' Continued.' * (i > 0)}}}{label}"
        lines += _table(own, part, sections)
    return "\n".join([*lines, ""])


def _parts(columns: list[_Column]) -> Iterator[list[_Column]]:
    part = columns[:1]
    for column in columns[1:]:
        if part[1:] and sum(one.letters + 1.5 for one in [*part, column]) > PAGE:
            yield part
            part = columns[:1]
        part.append(column)
    yield part


def _table(caption: str, columns: list[_Column], sections: Sections) -> list[str]:
    head = [r"\toprule", _row(map(_heading, columns))]
    body = []
    for heading, rows in sections.items():
        body.append(r"\midrule")
        if heading:
            cell = rf"\multicolumn{{{len(columns)}}}{{@{{}}l}}{{\itshape {escaped(heading)}}}"
            body.append(_row([cell]) + "*")
        body += [_row(_cell(row[one.place], one) for one in columns) for row in rows]
    body.append(r"\bottomrule")
    size = r"\footnotesize\setlength{\tabcolsep}{3pt}"
    spec = "{@{}" + "".join(map(_alignment, columns)) + "@{}}"
    if len(body) <= MOST_IN_A_FLOAT:
        opening = [r"\begin{table}\centering" + size, caption, r"\begin{tabular}" + spec]
        return [*opening, *head, *body, r"\end{tabular}", r"\end{table}"]
    opening = ["{" + size, r"\begin{longtable}" + spec, caption + r"\\", *head, r"\endfirsthead"]
    return [*opening, *head, r"\midrule", r"\endhead", *body, r"\end{longtable}}"]


def escaped(text: str) -> str:
    return re.sub(r"[\x00-\x1f]", " ", text.translate(_SIGNS))


def _alignment(column: _Column) -> str:
    if column.wraps:
        return rf">{{\raggedright\arraybackslash}}p{{{column.letters / PAGE:.2f}\linewidth}}"
    return "r" if column.numeric else "l"


def _row(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


def _stacked(lines: Iterable[str], place: str) -> str:
    return rf"\begin{{tabular}}[{place}]{{@{{}}r@{{}}}}" + r"\\".join(lines) + r"\end{tabular}"


def _heading(column: _Column) -> str:
    lines = re.findall(r"\S.{0,10}(?=\s|$)|\S+", column.label) if column.numeric else []
    return _stacked(map(escaped, lines), "b") if lines[1:] else escaped(column.label)


def _cell(text: str, column: _Column) -> str:
    if not column.numeric:
        return escaped(text if column.wraps else text.replace("\n", "; "))
    value, _, interval = escaped(text.replace("-", "−")).replace("−", "$-$").partition(" (")
    return _stacked([value, rf"\scriptsize({interval}"], "t") if interval else value
