"""Models, and the two short ways to solve one."""

from __future__ import annotations

import inspect
import os
import re
import warnings
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from typing import Any

from oddsmith import _engine
from oddsmith._answer import Answer, Sweep
from oddsmith._arguments import is_series, listed, read_model, read_text, setting, whole
from oddsmith._errors import ModelWarning, UsageError
from oddsmith._slices import MOST_SLICES, SLICES
from oddsmith._solve import TOLERANCE, Axes, Question, Recipe, solve_here, solve_on

LONGEST_NAME = 48


def eval(text: str, /, **keywords: Any) -> Answer:
    """Solves a model given as text.

    A keyword that names one of the model's params sets it. Any other is an option of `Model.solve`,
    or the `language` of `Model`.
    """
    return Model(text, language=_take_language(text, keywords))._solve_with(keywords)


def run(path: str | os.PathLike[str], /, **keywords: Any) -> Answer:
    """Solves the model in a file. The keywords are those of `eval`."""
    language = _take_language(read_text(path), keywords)
    model = Model(read_model(path, language), name=os.fspath(path), language=language)
    return model._solve_with(keywords)


def _take_language(text: str, keywords: dict[str, Any]) -> str | None:
    """Takes out the `language` keyword, unless it is for a param of that name."""
    if "language" not in keywords or re.search(r"\bparam\s+language\b", text):
        return None
    return str(keywords.pop("language"))


class Model:
    """A checked model, with values for its params. `name` stands for it in messages and tables.

    `language` is "odds" or "anydice". Without it, a name ending in `.anydice` means the second.
    """

    __module__ = "oddsmith"

    def __init__(
        self, text: str, /, *, name: str | None = None, language: str | None = None
    ) -> None:
        if not isinstance(text, str):
            raise TypeError(
                f"a model's text is a str, not a {type(text).__name__}; "
                "for a file, use `oddsmith.run` or `Model.read`"
            )
        if text.endswith((".odds", ".anydice")) and os.path.isfile(text):
            raise UsageError(f"this takes a model's text; for a file, use `oddsmith.run({text!r})`")
        if name is None:
            name = " ".join(text.split())
            name = name if len(name) <= LONGEST_NAME else "model"
        self._recipe = Recipe(name, text, {}, language)
        self._native = self._recipe.build()
        _warn(self._native.warnings())

    @classmethod
    def read(cls, path: str | os.PathLike[str], /) -> Model:
        """The model in a file."""
        return cls(read_model(path, None), name=os.fspath(path))

    def set(self, /, **params: Any) -> Model:
        """The same model with these params set. A float is the decimal it prints as."""
        settings = {name: self._setting(name, value) for name, value in params.items()}
        model = object.__new__(Model)
        model.__setstate__(self._recipe._replace(settings=self._recipe.settings | settings))
        return model

    def solve(
        self,
        *,
        exact: bool | None = None,
        mod: int | None = None,
        simulate: int | None = None,
        seed: int = 0,
        output: str | None = None,
        summary: bool = False,
        strategy: bool = False,
        tolerance: float = TOLERANCE,
        executor: Executor | None = None,
        slices: int = SLICES,
        within: float | None = None,
        sampled: bool = False,
        ask: str | Iterable[str] = (),
        expect: str | Iterable[str] = (),
        find: Mapping[str, Any] | None = None,
        until: str | None = None,
        least: str | None = None,
        greatest: str | None = None,
        explain: Any = None,
        tree: bool = False,
        play: bool = False,
        at: Mapping[str, Any] | None = None,
    ) -> Answer:
        """Works out the distribution of the outputs.

        exact: True for fractions, False for floats with bounds. None is fractions within a fixed
            amount of work, and else floats.
        mod: exact figures as residues modulo this prime.
        simulate, seed: plays so many games at random; bounds are 95% intervals.
        output: answers this output only.
        summary: only the mean, the variance and the chance of endless play.
        strategy: keeps every choice that can arise, as `Answer.strategy`.
        tolerance: endlessly many outcomes are listed until less than this chance is left.
        executor, slices: runs the work there, in about so many slices, with the same result.
        within: the best answer to be had in so many seconds: fractions, floats or a simulation.
        sampled: a simulation of a game with choices learns a strategy, and solves nothing.
        ask: questions such as "percentile(result, 90)", answered in `Answer.asked`.
        expect: conditions; one that does not hold raises `UnmetError`.
        find: one param with its values, as `{"hp": range(3, 19)}` or `{"p": "0.0..1.0"}`. The
            answer is for the first value `until` which a condition holds, or for the one where a
            question is `least` or `greatest`.
        explain, tree, play: keep as `Answer.plays` the likeliest plays that end in this outcome,
            or all plays, or one at random.
        at: variables with values; `Answer.opening` is then the choices that arise there.
        """
        given = locals()
        return Answer._of(self._answers([], {name: given[name] for name in _DEFAULTS})[0])

    def sweep(self, params: Mapping[str, Iterable[Any]], /, **options: Any) -> Sweep:
        """Solves the model for every combination of these values, with the options of `solve`."""
        axes = [
            (name, [self._setting(name, value) for value in listed(name, values)])
            for name, values in params.items()
        ]
        if not axes or not all(values for _, values in axes):
            raise UsageError("a sweep needs at least one param, and at least one value for each")
        if unknown := options.keys() - _DEFAULTS.keys():
            raise UsageError(f"`{min(unknown)}` is not an option; fix a param with `Model.set`")
        answers = self._answers(axes, _DEFAULTS | options)
        return Sweep._of([Answer._of(answer) for answer in answers], list(params))

    def __repr__(self) -> str:
        settings = "".join(f", {name}={value}" for name, value in self._recipe.settings.items())
        return f"<oddsmith.Model {self._recipe.name!r}{settings}>"

    def __getstate__(self) -> tuple[Any, ...]:
        return tuple(self._recipe)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._recipe = Recipe(*state)
        self._native = self._recipe.build()

    def _solve_with(self, keywords: dict[str, Any]) -> Answer:
        # A param comes before an option of its name, so that a new option breaks no caller.
        options = _DEFAULTS.keys() - self._native.params() if keywords else ()
        params = {name: value for name, value in keywords.items() if name not in options}
        model = self.set(**params) if params else self
        return model.solve(**{name: keywords[name] for name in keywords if name in options})

    def _setting(self, name: str, value: Any) -> str:
        # A Series is its values for a list, and also its index for a map, a record or a bag.
        if is_series(value) and self._native.is_keyed(name):
            value = value.to_dict()
        return setting(name, value)

    def _answers(self, axes: Axes, options: dict[str, Any]) -> list[_engine.Answer]:
        if options["strategy"] and not self._native.has_choices():
            raise UsageError("`strategy` needs a model with a `choose` or `oppose`")
        question = Question.of(options)
        if options["executor"] is None:
            answers = solve_here(self._native, axes, question)
        else:
            slices = whole("slices", options["slices"], 1, MOST_SLICES)
            answers = solve_on(options["executor"], slices, self._recipe, axes, question)
        _warn(dict.fromkeys(text for answer in answers for text in answer.warnings()))
        return answers


_DEFAULTS: dict[str, Any] = dict(Model.solve.__kwdefaults__ or {})


def _warn(texts: Iterable[str]) -> None:
    """Warns at the first line outside this package."""
    for text in texts:
        frame, level = inspect.currentframe(), 1
        while frame and frame.f_globals.get("__package__") == __package__:
            frame, level = frame.f_back, level + 1
        warnings.warn(text.removeprefix("warning: "), ModelWarning, stacklevel=level)
