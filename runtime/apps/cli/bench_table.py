"""The benchmark's rows as text."""

import itertools
import textwrap
from collections.abc import Iterator

from ..bench.rows import Row

_WIDTH = 100


def table(rows: list[Row]) -> Iterator[str]:
    for (title, method), grouped in itertools.groupby(rows, lambda row: (row.title, row.method)):
        group = list(grouped)
        yield from ("", title)
        yield from textwrap.wrap(method, _WIDTH, initial_indent="  ", subsequent_indent="  ")
        lines = [_cells(row) for row in group]
        if sizes := group[0].by_size:
            lines.insert(0, ["", "", *(f"{size:,}" for size in sizes), "", "", ""])
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        for cells in lines:
            padded = (cell.ljust(width) for cell, width in zip(cells, widths, strict=True) if width)
            yield f"    {'  '.join(padded)}".rstrip()


def _cells(row: Row) -> list[str]:
    if row.by_size:
        figures = [_amount(each, row.unit) for each in row.by_size.values()]
    else:
        theirs = f"{row.peer} {_amount(row.theirs, row.unit)}" if row.theirs else ""
        figures = [_amount(row.ours, row.unit), theirs]
    target = f"target: {row.target.text}" if row.target else ""
    verdict = {True: "met", False: "MISSED", None: row.skipped and f"skipped: {row.skipped}"}
    return [row.kernels, row.case, *figures, _ratio(row), target, verdict[row.met]]


def _ratio(row: Row) -> str:
    if not row.ratio:
        return ""
    if row.style == "share":
        return f"{_rounded(100 * row.ratio)}%"
    if row.style == "factor":
        return f"{_rounded(row.ratio)}x"
    return f"{_rounded(max(row.ratio, 1 / row.ratio))}x {'faster' if row.ratio < 1 else 'slower'}"


def _amount(value: float | None, unit: str) -> str:
    if value is None:
        return ""
    if unit == "bytes":
        return f"{value:,.0f} bytes"
    scale, name = (1, "s") if value >= 1 else (1e3, "ms") if value >= 1e-3 else (1e6, "us")
    return f"{_rounded(value * scale)} {name}"


def _rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
