"""The numbers in a result."""

from __future__ import annotations

import copyreg
import math
import numbers
import sys
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias


class Estimate(float):
    """A float with bounds, `low` and `high`: certain if it was solved, 95% if it was simulated.

    A mean or variance that covers only the listed outcomes has infinite bounds. Arithmetic on an
    estimate gives a plain float.
    """

    __module__ = "oddsmith"
    __slots__ = ("_digits", "high", "low")
    low: float
    high: float
    _digits: str | None

    def __new__(cls, value: float, low: float, high: float, _digits: str | None = None) -> Estimate:
        self = super().__new__(cls, value)
        self.low, self.high = low, high
        self._digits = _digits if _digits and Decimal(_digits) else None
        return self

    @property
    def decimal(self) -> Decimal:
        """The value, also where it is too small or too large for a float."""
        return Decimal(self._text())

    def __reduce__(self) -> tuple[Any, ...]:
        return Estimate, (float(self), self.low, self.high, self._digits)

    def __repr__(self) -> str:
        return f"Estimate({self._text()}, low={self.low!r}, high={self.high!r})"

    def __str__(self) -> str:
        if self._digits:
            return self._digits
        margin = max(self - self.low, self.high - self)
        if not math.isfinite(margin):
            return f"{self:.6g} (partial)"
        return f"{self:.12g}" if margin <= abs(self) * 1e-12 else f"{self:.12g} ± {margin:.2g}"

    def _text(self) -> str:
        return self._digits or float.__repr__(self)


# An int is a residue.
Figure: TypeAlias = Fraction | Estimate | int


class _LowestTerms(NamedTuple):
    numerator: int
    denominator: int


numbers.Rational.register(_LowestTerms)

if sys.version_info < (3, 11):
    # There a Fraction pickles as text, which fails past 4,300 digits. This is how later ones do it.
    copyreg.pickle(Fraction, lambda number: (Fraction, number.as_integer_ratio()))


def fraction_from_bytes(top: bytes, bottom: bytes) -> Fraction:
    """Fraction trusts a Rational to be reduced, which saves a gcd that is quadratic in Python."""
    parts: Any = _LowestTerms(
        int.from_bytes(top, "little", signed=True), int.from_bytes(bottom, "little")
    )
    return Fraction(parts)


def bounds(figure: Figure | None) -> tuple[float, float]:
    """An estimate's bounds. Other figures have none, which a table writes as NaN."""
    return (figure.low, figure.high) if isinstance(figure, Estimate) else (math.nan, math.nan)
