"""Exact odds for games of chance: dice, cards, best play and Minesweeper.

>>> import oddsmith
>>> oddsmith.eval("4d6kh3")[18]
Fraction(7, 432)
"""

from oddsmith import _engine, mines
from oddsmith._answer import Answer, Sweep
from oddsmith._classics import kruskal, mice
from oddsmith._errors import Error, FaultError, LimitError, ModelWarning, UnmetError, UsageError
from oddsmith._limits import limits
from oddsmith._model import Model, eval, run
from oddsmith._numbers import Estimate
from oddsmith._record import Record

__version__: str = _engine.VERSION

__all__ = [
    "Answer",
    "Error",
    "Estimate",
    "FaultError",
    "LimitError",
    "Model",
    "ModelWarning",
    "Record",
    "Sweep",
    "UnmetError",
    "UsageError",
    "eval",
    "kruskal",
    "limits",
    "mice",
    "mines",
    "run",
]
