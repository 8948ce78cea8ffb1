"""Reviews of Minesweeper replays, and boards to play on."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from oddsmith import _display, _engine, _limits
from oddsmith._arguments import listed, read_bytes
from oddsmith._errors import UsageError
from oddsmith._mines_results import _Shown
from oddsmith._numbers import Estimate, bounds

if TYPE_CHECKING:
    import pandas

EXTENSIONS = (".avf", ".rmv", ".evf", ".rawvf")


@dataclass(frozen=True)
class Guess:
    """A move that the numbers on the board did not prove safe."""

    cell: tuple[int, int]
    """The cell clicked, or the riskiest cell that a chord opened."""
    seconds: float
    mine_probability: float
    needless: bool
    """Whether a safe cell was there to be found."""
    best: tuple[int, int]
    """Such a cell, or else the best guess."""
    clues: list[tuple[int, int]]
    """For a needless guess, the numbers that prove `best` safe."""
    uses_total: bool
    """Whether that proof needs the total of mines too."""
    win_chance_lost: Fraction | Estimate
    """The chance of winning with `best`, less that with this move."""
    mistake: bool
    comment: str
    """All of this in words."""


@dataclass(frozen=True, repr=False)
class Review(_Shown):
    """Every guess of a game, and a verdict."""

    width: int
    height: int
    mines: list[tuple[int, int]]
    player: str
    won: bool
    seconds: float
    bbbv: int
    survival: float
    """The chance of living through all the guesses made."""
    verdict: str
    """One of "won", "luck", "mistake" and "unfinished"."""
    guesses: list[Guess]
    _picture: _engine.Picture = field(compare=False)

    def to_pandas(self) -> pandas.DataFrame:
        """A row for each guess."""
        return _display.frame(
            [
                vars(guess)
                | {"win_chance_lost": float(guess.win_chance_lost)}
                | dict(zip(("low", "high"), bounds(guess.win_chance_lost), strict=True))
                for guess in self.guesses
            ]
        )


@dataclass(frozen=True, repr=False)
class Reviews(_Shown, Mapping[str, Review]):
    """Reviews by the names of their files."""

    totals: dict[str, int]
    """How many games got each verdict."""
    expected_losses: float
    """The sum of all the guesses' risks: how many games average luck would have lost."""
    _games: dict[str, Review]
    _picture: _engine.Picture = field(compare=False)

    def to_pandas(self) -> pandas.DataFrame:
        """A row for each game."""
        return _display.frame(
            [
                {
                    "file": file,
                    "player": game.player,
                    "board": f"{game.width}x{game.height}x{len(game.mines)}",
                    "verdict": game.verdict,
                    "seconds": game.seconds,
                    "guesses": len(game.guesses),
                    "needless": sum(guess.needless for guess in game.guesses),
                    "mistakes": sum(guess.mistake for guess in game.guesses),
                    "survival": game.survival,
                }
                for file, game in self.items()
            ]
        )

    def __getitem__(self, file: str) -> Review:
        return self._games[file]

    def __iter__(self) -> Iterator[str]:
        return iter(self._games)

    def __len__(self) -> int:
        return len(self._games)


class Deal(NamedTuple):
    board: str
    no_guess: bool
    start: tuple[int, ...] | None
    first_click: str
    seed: int
    number: int


@dataclass(frozen=True, repr=False)
class Puzzle(_Shown):
    """A layout, and the cell to start on."""

    width: int
    height: int
    mines: list[tuple[int, int]]
    start: tuple[int, int]
    uniform: bool
    """False if such boards are too rare to find by dealing, so that mines had to be moved."""
    bbbv: int
    _mbf: bytes | None
    _picture: _engine.Picture = field(compare=False)

    def to_mbf(self) -> bytes:
        """The layout as an MBF file."""
        if self._mbf is None:
            raise UsageError("an MBF layout may be 255x255 at most")
        return self._mbf


def review(replay: str | os.PathLike[str] | bytes, *, effort: float = 1) -> Review:
    """Goes through an AVF, RMV, EVF or RAWVF replay, given as a path or as its bytes.

    `effort` scales the games that are played out to value the guesses: 4 halves the intervals.
    """
    file = replay if isinstance(replay, bytes) else read_bytes(replay)
    return _review(**_engine.review(file, effort, _limits.current.get()))


def review_all(
    replays: str | os.PathLike[str] | Iterable[str | os.PathLike[str]], *, effort: float = 1
) -> Reviews:
    """As `review`, for some paths, or for the replays in a folder and the folders inside it."""
    given = [replays] if isinstance(replays, str | os.PathLike) else listed("replays", replays)
    paths = dict.fromkeys(str(found) for path in given for found in _replays_at(Path(path)))
    if not paths:
        raise UsageError("found no .avf, .rmv, .evf or .rawvf file")
    files = [(path, read_bytes(path)) for path in paths]
    fields = _engine.review_all(files, effort, _limits.current.get())
    games = {file: _review(**game) for file, game in fields.pop("games").items()}
    return Reviews(_games=games, **fields)


def _replays_at(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    named = (found for found in path.rglob("*") if found.suffix.lower() in EXTENSIONS)
    return sorted(found for found in named if found.is_file())


def _review(guesses: list[dict[str, Any]], **fields: Any) -> Review:
    return Review(guesses=[Guess(**guess) for guess in guesses], **fields)


# For pickles that last. A dataclass looks its module up while it is made, so this comes after.
for _class in (Guess, Puzzle, Review, Reviews):
    _class.__module__ = "oddsmith.mines"
