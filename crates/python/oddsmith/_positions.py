"""Minesweeper positions as callers hold them, written as the text that the engine reads."""

import os
from collections.abc import Iterable
from typing import Any, TypeAlias

from oddsmith import _engine
from oddsmith._arguments import read_bytes, read_text, whole
from oddsmith._errors import FaultError, UsageError

Position: TypeAlias = str | bytes | os.PathLike[str] | Iterable[Iterable[Any]]
Typed: TypeAlias = tuple[str, bytes, int | None, str]

SUFFIXES = ".mine", ".txt", ".csv", ".png", ".jpg", ".jpeg", ".mbf"

MOST_MINES = 1_000_000
# 10 and 11 are ms_toollib's covered cell and flag.
SYMBOLS: dict[Any, str] = {
    **{number: str(number) for number in range(9)},
    **{symbol: symbol for symbol in "012345678HhFf?#*._-"},
    None: "H",
    -1: "H",
    10: "H",
    11: "F",
}


def typed(position: Position, mines: int | None, symbols: str) -> Typed:
    """A text or else a picture, with the total of mines and the meanings of symbols."""
    mines = None if mines is None else whole("mines", mines, 0, MOST_MINES)
    if isinstance(position, bytes):
        return "", position, mines, symbols
    is_name = isinstance(position, str) and position.lower().endswith(SUFFIXES)
    if isinstance(position, os.PathLike) or (is_name and "\n" not in str(position)):
        path = os.fspath(position) if isinstance(position, os.PathLike) else str(position)
        if _engine.is_binary(data := read_bytes(path)):
            return "", data, mines, symbols
        return read_text(path), b"", mines, symbols
    return position if isinstance(position, str) else _grid(position, mines), b"", mines, symbols


def _grid(cells: Any, mines: int | None) -> str:
    if hasattr(cells, "columns") and hasattr(cells, "notna"):
        cells = cells.astype(object).where(cells.notna(), None).to_numpy()
    rows = list(cells.tolist() if hasattr(cells, "tolist") else cells)
    if all(isinstance(row, str) for row in rows):
        return "\n".join(map(str, rows))
    if mines is None:
        raise UsageError("a grid of cells needs the total of mines, flagged or not: `mines=`")
    return "\n".join(_row(y, row) for y, row in enumerate(rows))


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
        return "H" if type(cell).__name__ == "NAType" or cell != cell else SYMBOLS[cell]
    except (KeyError, TypeError):
        raise FaultError(
            f"{cell!r} at {x},{y} is not a cell: write 0 to 8 for an opened cell, "
            'None or "H" for a covered one and "F" for a flag'
        ) from None
