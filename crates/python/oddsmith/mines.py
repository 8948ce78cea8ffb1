"""Minesweeper: every cell's true risk, the best click, reviews of games, and win rates.

A cell is `(x, y)`, from 0 at the top left; a grid is indexed `[y][x]`.

A position is the text of a `.mine` file or a typed grid, the bytes of a screenshot, a path to any
of these, or rows of cells as nested lists, an array or a DataFrame. A cell there is 0 to 8 if
opened; None, NaN, "H", -1 or 10 if covered; and "F" or 11 if flagged. `mines` is the total, flagged
or not. `symbols` settles what the symbols of a text mean, as in "x=H,.=0".

A board is "beginner", "intermediate", "expert", "WIDTHxHEIGHTxMINES" or a tuple of those three.
`player` is "greedy", "fast" or "strong". `first_click` is "safe", "opening" (it shows 0) or "any".
"""

import re
from collections.abc import Iterable
from concurrent.futures import Executor

from oddsmith import _engine, _games, _limits, _positions
from oddsmith._arguments import listed, whole
from oddsmith._errors import UsageError
from oddsmith._mines_results import Advice, Analysis, Curve, Optimum, WinRate
from oddsmith._replays import Deal, Guess, Puzzle, Review, Reviews, review, review_all
from oddsmith._slices import SLICES

__all__ = [
    "Advice",
    "Analysis",
    "Curve",
    "Guess",
    "Optimum",
    "Puzzle",
    "Review",
    "Reviews",
    "WinRate",
    "advise",
    "analyze",
    "generate",
    "optimal",
    "play",
    "review",
    "review_all",
    "sweep",
]


def analyze(
    position: _positions.Position,
    mines: int | None = None,
    *,
    exact: bool = False,
    sample: int | None = None,
    seed: int = 0,
    symbols: str = "",
) -> Analysis:
    """Every cell's chance of a mine.

    It counts in floats, to some twelve digits, and samples whatever is too wide to count. `exact`
    counts in whole numbers, and `sample` draws about so many layouts instead.
    """
    if exact and sample is not None:
        raise UsageError("give only one of `exact` and `sample`")
    sample = None if sample is None else whole("sample", sample, 1)
    typed, limits = _positions.typed(position, mines, symbols), _limits.current.get()
    return Analysis(**_engine.analyze(typed, exact, sample, whole("seed", seed), limits))


def advise(
    position: _positions.Position,
    mines: int | None = None,
    *,
    player: str = "strong",
    first_click: str = "safe",
    symbols: str = "",
) -> Advice:
    """Every safe cell, or else the player's one best guess."""
    typed = _positions.typed(position, mines, symbols)
    fields = _engine.advise(typed, player, first_click, _limits.current.get())
    return Advice(analysis=Analysis(**fields.pop("analysis")), **fields)


def play(
    board: str | tuple[int, int, int],
    games: int,
    *,
    player: str = "strong",
    first_click: str = "safe",
    seed: int = 0,
    weighted: bool = False,
    executor: Executor | None = None,
    slices: int = SLICES,
) -> WinRate:
    """Has a player play seeded games.

    `weighted` estimates the rate from each game's exact chance of surviving its guesses, which
    narrows the interval. An `executor` runs about so many `slices`, with the same result.
    """
    width, height, mines = _engine.parse_board(_spelt(board))
    games, seed = whole("games", games, 1), whole("seed", seed)
    run = _games.Games(width, height, [mines], games, 0, seed, player, first_click, weighted)
    return WinRate(*_games.play(run, executor, slices)[0].fields())


def sweep(
    size: str | tuple[int, int],
    mines: Iterable[int],
    games: int,
    *,
    player: str = "strong",
    first_click: str = "safe",
    seed: int = 0,
    weighted: bool = False,
    fit: bool = False,
    executor: Executor | None = None,
    slices: int = SLICES,
) -> Curve:
    """As `play`, for each number of mines on a board of this size: "9x9" or `(9, 9)`."""
    spelt = _spelt(size)
    if not re.fullmatch(r"\s*\d+\D+\d+\s*", spelt):
        raise UsageError(f'{size!r} is not a size: write a width and a height, such as "9x9"')
    width, height, _ = _engine.parse_board(f"{spelt}x0")
    counts = [whole("mines", count, 0, width * height) for count in listed("mines", mines)]
    if not counts or len(set(counts)) < len(counts):
        raise UsageError("a sweep needs at least one number of mines, and none twice")
    games, seed = whole("games", games, 1), whole("seed", seed)
    run = _games.Games(width, height, counts, games, 0, seed, player, first_click, weighted)
    rows = _games.play(run, executor, slices)
    picture, formula = _engine.curve(rows, fit)
    return Curve(formula, tuple(WinRate(*row.fields()) for row in rows), picture)


def optimal(board: str | tuple[int, int, int], *, first_click: str = "safe") -> Optimum:
    """The exact win rate of best play, on a small or nearly full board."""
    return Optimum(**_engine.optimal(_spelt(board), first_click, _limits.current.get()))


def generate(
    board: str | tuple[int, int, int] = "expert",
    *,
    no_guess: bool = False,
    start: tuple[int, int] | None = None,
    first_click: str = "safe",
    seed: int = 0,
    number: int = 0,
) -> Puzzle:
    """Board `number` of the seed. With `no_guess`, proofs alone win it from its `start`."""
    cell = None if start is None else tuple(whole("start", at) for at in listed("start", start))
    if cell is not None and len(cell) != 2:
        raise UsageError(f"`start` must be a cell, (x, y), not {start!r}")
    seed, number = whole("seed", seed), whole("number", number)
    deal = Deal(_spelt(board), no_guess, cell, first_click, seed, number)
    return Puzzle(**_engine.generate(deal, _limits.current.get()))


def _spelt(board: str | tuple[int, ...]) -> str:
    return board if isinstance(board, str) else "x".join(map(str, listed("board", board)))
