"""A question put to a model, here or on an executor."""

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from itertools import product
from typing import NamedTuple, TypeAlias

from oddsmith import _engine, _limits
from oddsmith._arguments import MOST_ITEMS, whole
from oddsmith._errors import LimitError, UsageError
from oddsmith._limits import Limits
from oddsmith._slices import cut, spread

TOLERANCE = 1e-12

Axes: TypeAlias = list[tuple[str, list[str]]]


class Recipe(NamedTuple):
    """All that makes a model, to send or to pickle."""

    name: str
    text: str
    settings: dict[str, str]
    language: str | None = None

    def build(self) -> _engine.Model:
        model = _engine.Model(self.name, self.text, self.language)
        for param, value in self.settings.items():
            model = model.set(param, value)
        return model


class Question(NamedTuple):
    exact: bool | None
    modulus: int | None
    plays: int | None
    seed: int
    first_play: int | None = None
    output: str | None = None
    summary: bool = False
    strategy: bool = False
    tolerance: float = TOLERANCE

    @staticmethod
    def in_mode(exact: bool | None, mod: int | None, simulate: int | None, seed: int) -> "Question":
        if (exact is not None) + (mod is not None) + (simulate is not None) > 1:
            raise UsageError("give only one of `exact`, `mod` and `simulate`")
        mod = None if mod is None else whole("mod", mod)
        plays = None if simulate is None else whole("simulate", simulate, 1)
        return Question(exact, mod, plays, whole("seed", seed))


class Slice(NamedTuple):
    recipe: Recipe
    runs: Sequence[Axes]
    question: Question


def solve_here(model: _engine.Model, axes: Axes, question: Question) -> list[_engine.Answer]:
    return model.sweep(axes, question, _limits.current.get())


def solve_on(
    executor: Executor, slices: int, recipe: Recipe, axes: Axes, question: Question
) -> list[_engine.Answer]:
    """Shares out the runs, and also the plays of each if there are fewer runs than slices."""
    if math.prod(len(values) for _, values in axes) > MOST_ITEMS:
        raise LimitError(f"the sweeps may make {MOST_ITEMS:,} runs in all")
    choices = ([(param, [value]) for value in values] for param, values in axes)
    runs = [list(run) for run in product(*choices)]
    if question.plays is None or len(runs) >= slices:
        batches = (runs[start : start + size] for start, size in cut(len(runs), slices))
        found = spread(executor, solve_slice, (Slice(recipe, runs, question) for runs in batches))
        return [answer for answers in found for answer in answers]
    stretches = cut(question.plays, math.ceil(slices / len(runs)))
    parts = [question._replace(first_play=first, plays=plays) for first, plays in stretches]
    work = (Slice(recipe, [run], part) for run in runs for part in parts)
    pieces = [answer for (answer,) in spread(executor, solve_slice, work)]
    return [_engine.combine(pieces[at : at + size]) for at, size in cut(len(pieces), len(runs))]


def solve_slice(work: Slice, limits: Limits) -> list[_engine.Answer]:
    model = work.recipe.build()
    return [answer for run in work.runs for answer in model.sweep(run, work.question, limits)]
