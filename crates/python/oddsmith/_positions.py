"""Minesweeper positions as callers hold them, written as the text that the engine reads."""

import os
from collections.abc import Iterable
from typing import Any, TypeAlias

from oddsmith._arguments import read_text, whole
from oddsmith._errors import FaultError, UsageError

Position: TypeAlias = str | os.PathLike[str] | Iterable[Iterable[Any]]

MOST_MINES = 1_000_000
# 10 and 11 are ms_toollib's covered cell and flag.
SYMBOLS: dict[Any, str] = {
    **{number: str(number) for number in range(9)},
    **{symbol: symbol for symbol in "012345678HhFf?#*._-"},
    None: "H",
    10: "H",
    11: "F",
}


def typed(position: Position, mines: int | None) -> tuple[str, int | None]:
    mines = None if mines is None else whole("mines", mines, 0, MOST_MINES)
    if isinstance(position, os.PathLike):
        return read_text(position), mines
    if isinstance(position, str):
        if position.lower().endswith((".mine", ".txt", ".csv")) and "\n" not in position:
            return read_text(position), mines
        return position, mines
    rows = list(position.tolist() if hasattr(position, "tolist") else position)
    if all(isinstance(row, str) for row in rows):
        return "\n".join(map(str, rows)), mines
    if mines is None:
        raise UsageError("a grid of cells needs the total of mines, flagged or not: `mines=`")
    return "\n".join(_row(y, row) for y, row in enumerate(rows)), mines


def _row(y: int, cells: Any) -> str:
    if not isinstance(cells, Iterable) or not (cells := list(cells)):
        raise FaultError(
            f"row {y} has no cells: a position is a list of rows, each a list of cells"
        )
    try:
        return "".join([SYMBOLS[cell] for cell in cells])
    except (KeyError, TypeError):
        return "".join(_symbol(x, y, cell) for x, cell in enumerate(cells))


def _symbol(x: int, y: int, cell: Any) -> str:
    try:
        return "H" if cell != cell else SYMBOLS[cell]
    except (KeyError, TypeError):
        raise FaultError(
            f"{cell!r} at {x},{y} is not a cell: write 0 to 8 for an opened cell, "
            'None or "H" for a covered one and "F" for a flag'
        ) from None
