"""What users of a release wrote and pickled still works. See released/README.md."""

import doctest
import math
import pickle
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import pytest

import oddsmith

RELEASE = Path(__file__).parents[3] / "released/0.1.0"
PICKLES = sorted(path.stem for path in RELEASE.glob("pickles/*"))


def load(name):
    return pickle.loads((RELEASE / f"pickles/{name}.pickle").read_bytes())


def test_its_manual_runs(monkeypatch):
    monkeypatch.chdir(RELEASE)
    flags = doctest.ELLIPSIS | doctest.IGNORE_EXCEPTION_DETAIL
    found = doctest.testfile("python.md", False, optionflags=flags, encoding="utf8")
    assert found.attempted > 20
    assert not found.failed


@pytest.mark.parametrize("name", PICKLES)
def test_a_pickle_shows_and_pickles_again(name):
    result = load(name)
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)
    for method in ["_repr_html_", "to_json", "to_svg", "to_pandas"]:
        assert not hasattr(result, method) or len(getattr(result, method)())


def test_exact_answers():
    outputs = load("answer").outputs
    assert outputs["score"][18] == Fraction(7, 432)
    assert outputs["score"].mean == Fraction(15869, 1296)
    assert dict(outputs["kind"]) == {"a": Fraction(1, 4), "b": Fraction(3, 4)}
    assert list(outputs["pair"]) == [(Fraction(1, 3), (True,)), (Fraction(2, 3), (True,))]
    assert load("answer_mod")[1] == pow(6, -1, 7)
    assert load("model").solve().mean == Fraction(161, 36)
    means = [(answer.params["n"], answer.mean) for answer in load("sweep")]
    assert means == [(1, Fraction(7, 2)), (2, Fraction(161, 36)), (3, Fraction(119, 24))]


def test_best_play():
    game = load("answer_strategy")
    assert game.goal == Fraction(17, 4)
    kept = [row["variables"]["x"] for row in game.strategy if row["take"] == "keep"]
    assert sorted(kept) == [4, 5, 6]


def test_answers_with_bounds():
    ten = load("answer_float")[10]
    assert ten.low <= 1 / 8 <= ten.high < ten.low + 1e-12
    exploding = load("answer_unbounded")
    assert (exploding[7], exploding.mean) == (Fraction(1, 36), Fraction(21, 5))
    assert exploding.rest == 1 - sum(exploding.values()) > 0
    assert abs(load("estimate").decimal * Decimal(6) ** 1000 - 1) < 1e-9
    played = load("answer_simulated")
    assert [round(chance * 1000) for chance in played.values()] == [185, 181, 155, 154, 162, 163]
    assert played.mean.low < 3.5 < played.mean.high


def test_an_error():
    error = load("error")
    assert isinstance(error, oddsmith.FaultError)
    assert (error.line, error.message) == (2, "division by zero")


def test_minesweeper():
    analysis = load("analysis")
    assert (analysis.layouts, analysis.safe, analysis.mine_error) == (6, [], None)
    assert analysis.mine_fraction[0] == [None, Fraction(1, 3), Fraction(1, 2)]
    assert math.isnan(analysis.mine_probability[0][0])
    advice = load("advice")
    assert (advice.clicks, advice.guess, advice.analysis.mines) == ([(2, 0)], False, [(1, 0)])
    rate = load("win_rate")
    assert (rate.games, rate.wins, rate.win_rate) == (50, 47, 47 / 50)
    curve = load("curve")
    assert [(row.mines, row.wins) for row in curve] == [
        (1, 20),
        (2, 20),
        (3, 20),
        (4, 16),
        (5, 8),
        (6, 3),
        (7, 2),
        (8, 0),
    ]
    assert curve.formula
    assert load("optimum").win_rate == 1
