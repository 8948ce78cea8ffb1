"""Minesweeper games, played here or on an executor."""

import math
from concurrent.futures import Executor
from functools import reduce
from typing import NamedTuple

from oddsmith import _engine, _limits
from oddsmith._arguments import whole
from oddsmith._limits import Limits
from oddsmith._slices import MOST_SLICES, cut, spread


class Games(NamedTuple):
    width: int
    height: int
    mines: list[int]
    games: int
    first_game: int
    seed: int
    player: str
    first_click: str
    weighted: bool


def play(run: Games, executor: Executor | None, slices: int) -> list[_engine.WinRate]:
    """A win rate for each number of mines."""
    if executor is None:
        return play_slice(run, _limits.current.get())
    slices = whole("slices", slices, 1, MOST_SLICES)
    stretches = cut(run.games, math.ceil(slices / len(run.mines)))
    work = (
        run._replace(mines=[mines], first_game=first, games=games)
        for mines in run.mines
        for first, games in stretches
    )
    pieces = [rate for (rate,) in spread(executor, play_slice, work)]
    rows = (pieces[start : start + size] for start, size in cut(len(pieces), len(run.mines)))
    return [reduce(_engine.WinRate.merged, row) for row in rows]


def play_slice(run: Games, limits: Limits) -> list[_engine.WinRate]:
    return _engine.play(run, limits)
