"""The bag of mice and the Kruskal count, which have solvers of their own."""

from oddsmith import _engine, _limits
from oddsmith._arguments import whole
from oddsmith._numbers import Figure
from oddsmith._solve import Question


def mice(
    white: int, black: int, *, exact: bool | None = None, simulate: int | None = None, seed: int = 0
) -> Figure:
    """The chance that the princess draws a white mouse before the dragon does.

    The options are those of `Model.solve`.
    """
    question = Question.in_mode(exact, None, simulate, seed)
    white, black = whole("white", white), whole("black", black)
    return _engine.mice(white, black, question, _limits.current.get())


def kruskal(
    dice: int = 50,
    *,
    start_within: int | None = None,
    pips: int = 6,
    exact: bool | None = None,
    simulate: int | None = None,
    seed: int = 0,
) -> Figure:
    """The chance that two players, hopping along a row of dice by their pips, stop on the same die.

    Each starts on one of the first `start_within` dice: five, or anywhere in a shorter row. The
    options are those of `Model.solve`.
    """
    question = Question.in_mode(exact, None, simulate, seed)
    within = None if start_within is None else whole("start_within", start_within)
    dice, pips = whole("dice", dice), whole("pips", pips, 0, 2**32 - 1)
    return _engine.kruskal(dice, within, pips, question, _limits.current.get())
