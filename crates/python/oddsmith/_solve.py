"""A question put to a model, here or on an executor."""

import math
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from itertools import product
from typing import Any, NamedTuple, TypeAlias

from oddsmith import _engine, _limits
from oddsmith._arguments import MOST_ITEMS, setting, whole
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
    within: float | None = None
    sampled: bool = False
    ask: Sequence[str] = ()
    expect: Sequence[str] = ()
    search: tuple[str, str, str, str] | None = None
    explain: str | None = None
    tree: bool = False
    play: bool = False
    at: Sequence[tuple[str, str]] = ()

    @staticmethod
    def of(options: Mapping[str, Any]) -> "Question":
        """The question that the options of `Model.solve` put."""
        within, explain = options["within"], options["explain"]
        if within is not None and not 0 < within < math.inf:
            raise UsageError(f"`within` must be above 0 seconds, not {within}")
        if (explain is not None) + options["tree"] + options["play"] > 1:
            raise UsageError("give only one of `explain`, `tree` and `play`")
        plain = "output", "summary", "strategy", "tolerance", "within", "sampled", "tree", "play"
        mode = (options[name] for name in ("exact", "mod", "simulate", "seed"))
        return Question.in_mode(*mode)._replace(
            **{name: options[name] for name in plain},
            ask=_texts(options["ask"]),
            expect=_texts(options["expect"]),
            search=_search(options),
            explain=None if explain is None else _written(explain),
            at=[(name, _written(value)) for name, value in (options["at"] or {}).items()],
        )

    def can_be_sliced(self) -> bool:
        """Whether the answers to stretches of its plays add up to its own."""
        whole_run = self.within, self.sampled, self.ask, self.expect, self.search, self.at
        return self.explain is None and not any((*whole_run, self.tree, self.play))

    @staticmethod
    def in_mode(exact: bool | None, mod: int | None, simulate: int | None, seed: int) -> "Question":
        if (exact is not None) + (mod is not None) + (simulate is not None) > 1:
            raise UsageError("give only one of `exact`, `mod` and `simulate`")
        mod = None if mod is None else whole("mod", mod)
        plays = None if simulate is None else whole("simulate", simulate, 1)
        return Question(exact, mod, plays, whole("seed", seed))


def _texts(given: Any) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def _written(value: Any, *, nested: bool = False) -> str:
    """A value as an answer's table shows it. A lone string is that text itself."""
    if isinstance(value, tuple):
        return f"({', '.join(_written(part, nested=True) for part in value)})"
    return setting("value", value, nested=nested)


def _search(options: Mapping[str, Any]) -> tuple[str, str, str, str] | None:
    """The param, its values, the aim and its question."""
    find, aims = options["find"], [aim for aim in ("until", "least", "greatest") if options[aim]]
    if find is None and not aims:
        return None
    if not isinstance(find, Mapping) or len(find) != 1 or len(aims) != 1:
        raise UsageError(
            'a search needs one param, as `find={"hp": range(3, 19)}`, '
            "and one of `until`, `least` and `greatest`"
        )
    [(param, values)] = find.items()
    is_range = isinstance(values, range) and values.step == 1
    text = f"{values.start}..{values.stop - 1}" if is_range else setting(param, values)
    return param, text, aims[0], options[aims[0]]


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
    if question.plays is None or not question.can_be_sliced() or len(runs) >= slices:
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
