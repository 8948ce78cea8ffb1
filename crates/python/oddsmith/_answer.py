"""What solving a model gives."""

from __future__ import annotations

import random
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, overload

from oddsmith import _display, _engine
from oddsmith._arguments import as_typed, as_written, whole
from oddsmith._errors import UsageError
from oddsmith._numbers import Estimate, Figure, bounds
from oddsmith._record import Record

if TYPE_CHECKING:
    import pandas


class _Report:
    """Answers written as the command line writes them."""

    def _report(self, form: str) -> str:
        raise NotImplementedError

    def to_json(self) -> str:
        """The command line's JSON: one line for each answer."""
        return self._report("json")

    def to_markdown(self) -> str:
        """The tables, for a post or a wiki."""
        return self._report("markdown")

    def to_svg(self) -> str:
        """A chart."""
        return self._report("svg")

    def __repr__(self) -> str:
        return self._report("table").rstrip()

    def _repr_html_(self) -> str:
        return _display.html(repr(self), self.to_svg())


class Answer(_Report, Mapping[Any, Figure]):
    """A model's answer: a mapping from each outcome, ascending, to its chance.

    A figure is a `Fraction` if it is exact, an `int` if it is a residue, and else an `Estimate`.
    Of several outputs it reads as the first, and `outputs` has them all.
    """

    __module__ = "oddsmith"
    _native: _engine.Answer

    @classmethod
    def _of(cls, native: _engine.Answer) -> Answer:
        answer = cls()
        answer._native = native
        return answer

    @property
    def mode(self) -> str:
        """The arithmetic it was worked out in: "exact", "float", "mod" or "simulate"."""
        return self._native.mode()

    @property
    def params(self) -> dict[str, Any]:
        """The value that each param had."""
        return self._native.params()

    @property
    def outputs(self) -> dict[str, Answer]:
        """Each output by its name, as an answer of its own."""
        return dict(self._outputs) or {self._native.names()[0]: self}

    @property
    def mean(self) -> Figure | None:
        """The mean over the plays that end, if every outcome is a number or a bool."""
        return self._native.mean()

    @property
    def variance(self) -> Figure | None:
        """The population variance, if there is a mean."""
        return self._native.variance()

    @property
    def deviation(self) -> Figure | None:
        """The standard deviation. A residue has none."""
        return self._native.deviation()

    @property
    def median(self) -> Any:
        """The least value that at least half of the plays that end do not exceed."""
        return self.quantile(Fraction(1, 2))

    @property
    def most_likely(self) -> list[Any]:
        """The modes: the likeliest value, with any whose bounds do not tell it from that."""
        self._need_chances("most_likely")
        ends = {one: bounds(p) if isinstance(p, Estimate) else (p, p) for one, p in self.items()}
        surely = max(low for low, _ in ends.values())
        return [value for value, (_, high) in ends.items() if high >= surely]

    @property
    def evidence(self) -> Figure | None:
        """The chance that every `observe` holds, if the model has one."""
        return self._native.evidence()

    @property
    def asked(self) -> dict[str, Any]:
        """The reply to each `ask`. A condition gives a bool, or None if the bounds cannot tell."""
        return self._native.asked()

    @property
    def found(self) -> Any:
        """The value that `find` found. On a stretch of numbers it is an `Estimate`."""
        return self._native.found()

    @property
    def plays(self) -> list[dict[str, Any]]:
        """The plays that `explain`, `tree` or `play` kept: `outcome`, `chance` and `rolls`."""
        return self._native.plays()

    @property
    def opening(self) -> list[dict[str, Any]]:
        """The first choices, or those that `at` named, as rows like those of `strategy`."""
        return self._native.opening()

    @property
    def stats(self) -> dict[str, Any]:
        """How much work it took: `states`, `transitions` and how often each of `passes` fired."""
        return self._native.stats()

    @property
    def rest(self) -> Figure:
        """The chance of what was not listed or explored."""
        return self._native.rest()

    @property
    def endless(self) -> Figure:
        """The chance of a play that goes on for ever."""
        return self._native.endless()

    @property
    def goal(self) -> Figure | None:
        """The mean of the first output under best play, if the model has choices."""
        return self._native.goal()

    @property
    def strategy(self) -> list[dict[str, Any]]:
        """A row for each choice that can arise, after solving with `strategy=True`.

        Its keys are `line`, `column`, `player`, `variables` (by name), `take` and `options` (each
        with its worth, or None if that is not finite).
        """
        rows = self._native.strategy()
        if rows is None:
            raise UsageError("the strategy was not kept; solve with `strategy=True`")
        return rows

    def probability(self, value: Any) -> Figure:
        """The chance of a value, listed or not."""
        return self[value] if value in self else self._native.unlisted()

    def at_least(self, value: Any) -> Figure:
        """The chance of this value or a higher one. Labels are higher than numbers."""
        index = bisect_left(self._values, self._order(as_written(value)), key=self._order)
        return self._at_least[index] if index < len(self._values) else self._native.unlisted()

    def at_most(self, value: Any) -> Figure:
        """The chance of this value or a lower one."""
        index = bisect_right(self._values, self._order(as_written(value)), key=self._order)
        return self._at_most[index - 1] if index else self._native.unlisted()

    def quantile(self, share: float | Fraction) -> Any:
        """The least value that at least this share of the plays that end do not exceed.

        None if the figures leave it open.
        """
        if not 0 <= share <= 1:
            raise UsageError(f"a quantile's share is from 0 to 1, not {share}")
        return self._native.quantile(str(as_written(share)))

    def sample(self, n: int, seed: int = 0) -> list[Any]:
        """So many outcomes at random. None stands for a play that is endless or not listed."""
        self._need_chances("sample")
        weights = [*map(float, self._native.chances()), float(self.rest) + float(self.endless)]
        chooser = random.Random(whole("seed", seed))
        return chooser.choices([*self._values, None], weights, k=whole("n", n))

    def to_pandas(self) -> pandas.DataFrame:
        """A row for each outcome of each output, or for each output of a summary."""
        return _display.frame(self._rows())

    def __getitem__(self, value: Any) -> Figure:
        try:
            return self._chances[as_written(value)]
        except KeyError:
            raise KeyError(value) from None

    def __iter__(self) -> Iterator[Any]:
        return iter(self._chances)

    def __len__(self) -> int:
        return len(self._values)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Answer):
            return self._figures() == other._figures()
        return super().__eq__(other)

    def __getstate__(self) -> _engine.Answer:
        return self._native

    def __setstate__(self, native: _engine.Answer) -> None:
        self._native = native

    @cached_property
    def _outputs(self) -> dict[str, Answer]:
        """Empty if there is just one."""
        names = self._native.names()
        parts = {name: self._native.only(name) for name in names if len(names) > 1}
        return {name: Answer._of(part) for name, part in parts.items() if part}

    @cached_property
    def _values(self) -> list[Any]:
        return self._native.values()

    @cached_property
    def _chances(self) -> dict[Any, Figure]:
        chances = dict(zip(self._values, self._native.chances(), strict=True))
        if len(chances) < len(self._values):
            raise UsageError(
                "the output has values that are equal in Python, such as 1 and true; "
                "return one kind of value, or use `to_pandas`"
            )
        return chances

    @cached_property
    def _at_least(self) -> list[Figure]:
        return self._native.cumulative(upward=True)

    @cached_property
    def _at_most(self) -> list[Figure]:
        return self._native.cumulative(upward=False)

    def _need_chances(self, name: str) -> None:
        if self.mode == "mod" or not self._values:
            raise UsageError(f"`{name}` needs outcomes with chances, not residues or a summary")

    def _order(self, value: Any) -> tuple[int, Any]:
        """Sorts as outcomes are listed. Bools follow numbers only in an output that has both."""
        if isinstance(value, str | tuple | Record):
            return 2 + (not isinstance(value, str)), value
        has_numbers = bool(self._values) and not isinstance(self._values[0], bool)
        return isinstance(value, bool) and has_numbers and self._has_bools, value

    @cached_property
    def _has_bools(self) -> bool:
        return any(isinstance(value, bool) for value in self._values)

    def _figures(self) -> list[Any]:
        return [
            (one._values, one._native.chances(), one.mean, one.variance, one.rest, one.endless)
            for one in self.outputs.values()
        ]

    def _rows(self) -> list[dict[str, Any]]:
        rows = []
        for name, output in self.outputs.items():
            if not output._values:
                mean, variance = _cells("mean", output.mean), _number(output.variance)
                others = {"variance": variance, "endless": _number(output.endless)}
                rows.append({"output": name, **mean, **others})
            for value, chance in zip(output._values, output._native.chances(), strict=True):
                rows.append({"output": name, "value": value, **_cells("probability", chance)})
        return rows

    def _report(self, form: str) -> str:
        return _engine.report([self._native], [], form)


class Sweep(_Report, Sequence[Answer]):
    """An answer for each combination of values, the last param changing fastest."""

    __module__ = "oddsmith"
    _answers: list[Answer]
    _swept: list[str]

    @classmethod
    def _of(cls, answers: list[Answer], swept: list[str]) -> Sweep:
        sweep = cls()
        sweep._answers, sweep._swept = answers, swept
        return sweep

    def to_pandas(self) -> pandas.DataFrame:
        """The rows of each answer, after a column for each swept param.

        A decimal there is a float. A param named like another column gets a `_` at its end.
        """
        rows = []
        for answer in self:
            params = {name: as_typed(value) for name, value in answer.params.items()}
            for row in answer._rows():
                keys = {name + "_" * (name in row): params[name] for name in self._swept}
                rows.append(keys | row)
        return _display.frame(rows)

    @overload
    def __getitem__(self, index: int) -> Answer: ...
    @overload
    def __getitem__(self, index: slice) -> list[Answer]: ...
    def __getitem__(self, index: int | slice) -> Answer | list[Answer]:
        return self._answers[index]

    def __len__(self) -> int:
        return len(self._answers)

    def __eq__(self, other: object) -> bool:
        return self._answers == other._answers if isinstance(other, Sweep) else NotImplemented

    def _report(self, form: str) -> str:
        return _engine.report([answer._native for answer in self], self._swept, form)


def _cells(name: str, figure: Figure | None) -> dict[str, Any]:
    low, high = bounds(figure)
    exact = figure if isinstance(figure, Fraction) else None
    return {name: _number(figure), "low": low, "high": high, "exact": exact}


def _number(figure: Figure | None) -> float | int | None:
    return float(figure) if isinstance(figure, Fraction | Estimate) else figure
