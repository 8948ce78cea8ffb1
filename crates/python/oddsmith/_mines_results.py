"""What the Minesweeper functions give."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING, Any, overload

from oddsmith import _display, _engine
from oddsmith._numbers import Estimate

if TYPE_CHECKING:
    import pandas


class _Shown:
    _picture: _engine.Picture

    def __repr__(self) -> str:
        return self._picture.draw()[0].rstrip()

    def _repr_html_(self) -> str:
        return _display.html(*self._picture.draw())


class _Charted(_Shown):
    def to_svg(self) -> str:
        """A chart."""
        return self._picture.draw()[1] or ""


@dataclass(frozen=True, repr=False, eq=False)
class Analysis(_Charted):
    """Every cell's chance of a mine. `numpy.array(analysis)` is `mine_probability`."""

    mine_probability: list[list[float]]
    """By row, then column. It is NaN where opened, and 0 or 1 only if proved or flagged."""
    mine_error: list[list[float]] | None
    """Half the width of each chance's 95% interval, if the position was sampled."""
    mine_fraction: list[list[Fraction | None]] | None
    """The chances as fractions, with `exact=True`."""
    layouts: int | None
    """How many layouts fit, with `exact=True`."""
    safe: list[tuple[int, int]]
    """The cells proved safe."""
    mines: list[tuple[int, int]]
    """The cells proved to be mines, and those flagged."""
    _picture: _engine.Picture
    position: str = ""
    """What was read, as the text of a `.mine` file."""
    refuted_flags: tuple[tuple[int, int], ...] = ()
    """A screenshot's flags that stand on safe cells."""

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        import numpy

        return numpy.array(self.mine_probability, dtype=dtype, copy=copy is not False)


@dataclass(frozen=True, repr=False, eq=False)
class Advice(_Charted):
    """What to click, and why."""

    clicks: list[tuple[int, int]]
    """Every safe cell, or the one best guess, or none if the game is won."""
    guess: bool
    reason: str
    """As in the command line's JSON: "safe", "safest", "endgame" and so on."""
    analysis: Analysis
    _picture: _engine.Picture


@dataclass(frozen=True, repr=False)
class WinRate(_Shown):
    """How a player did in some games."""

    mines: int
    games: int
    wins: int
    win_rate: Estimate
    _picture: _engine.Picture = field(compare=False)


@dataclass(frozen=True, repr=False)
class Curve(_Charted, Sequence[WinRate]):
    """A win rate for each number of mines. `numpy.array(curve)` is the rates."""

    formula: str | None
    """A short formula for the rates, with `fit=True` and at least three rows to fit."""
    _rows: tuple[WinRate, ...]
    _picture: _engine.Picture = field(compare=False)

    def to_pandas(self) -> pandas.DataFrame:
        """A row for each number of mines."""
        return _display.frame(
            [
                {"mines": row.mines, "games": row.games, "wins": row.wins}
                | {"win_rate": float(rate := row.win_rate), "low": rate.low, "high": rate.high}
                for row in self
            ]
        )

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        import numpy

        return numpy.array([row.win_rate for row in self], dtype=dtype, copy=copy is not False)

    @overload
    def __getitem__(self, index: int) -> WinRate: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[WinRate]: ...
    def __getitem__(self, index: int | slice) -> WinRate | Sequence[WinRate]:
        return self._rows[index]

    def __len__(self) -> int:
        return len(self._rows)


@dataclass(frozen=True, repr=False)
class Optimum(_Shown):
    """The best that any player can do on a board."""

    win_rate: Fraction
    first_click: tuple[int, int]
    _picture: _engine.Picture = field(compare=False)


# For pickles that last. A dataclass looks its module up while it is made, so this comes after.
for _class in (Advice, Analysis, Curve, Optimum, WinRate):
    _class.__module__ = "oddsmith.mines"
