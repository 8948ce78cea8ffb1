"""Data as it comes, and questions about an answer."""

import json
import pickle
from collections import Counter, namedtuple
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import numpy
import pandas
import pytest

import oddsmith
from oddsmith import mines


@dataclass
class Orc:
    hp: int
    ac: int


@pytest.mark.parametrize(
    "orc",
    [
        {"hp": 7, "ac": 13},
        Orc(7, 13),
        namedtuple("Orc", "hp ac")(numpy.int64(7), 13),
        pandas.Series({"hp": 7, "ac": 13}),
    ],
)
def test_a_record_is_set_from_any_named_values(orc):
    assert oddsmith.eval("param orc = (hp: 1, ac: 1); 100 * orc.hp + orc.ac", orc=orc).mean == 713


def test_counters_series_and_frames_are_bags_lists_and_records():
    assert oddsmith.eval('param urn = bag(["a"]); pick(urn)', urn=Counter("aab"))["b"] * 3 == 1
    assert oddsmith.eval("param xs = [0]; pick(xs)", xs=pandas.Series([2, 4])).mean == 3
    frame = pandas.DataFrame({"HP": [1, 5], "note": ["x", "y"]})
    assert oddsmith.eval("param xs = [(hp: 0)]; pick(xs).hp", xs=frame).mean == 3
    with pytest.raises(oddsmith.UsageError, match="missing"):
        oddsmith.eval("param xs = [0]; pick(xs)", xs=pandas.Series([2, None]))


def test_any_float_is_a_chance():
    for p in [1 / 3000, 1e-200, *numpy.linspace(0.01, 0.99, 7)]:
        assert oddsmith.eval("param p = 0.5; chance(p)", p=p)[True] == Fraction(str(p))


def test_records_and_long_numbers_are_outcomes():
    answer = pickle.loads(pickle.dumps(oddsmith.eval("(low: d2, high: 10 ** 30)")))
    assert answer[{"low": 2, "high": 10**30}] == Fraction(1, 2)
    assert [type(one.high) for one in answer] == [int, int]


def test_a_frame_is_a_position():
    frame = pandas.DataFrame([[1, pandas.NA, pandas.NA]], dtype="Int64")
    assert mines.advise(frame, mines=1).clicks == [(2, 0)]


def test_a_file_brings_its_imports(tmp_path):
    (tmp_path / "rules.odds").write_text("fn hit() { d4 }")
    (tmp_path / "game.odds").write_text('import "rules.odds"\nhit()')
    assert oddsmith.run(tmp_path / "game.odds").mean == Fraction(5, 2)


def test_an_answer_has_its_middle_and_samples():
    answer = oddsmith.eval("3d6")
    assert (answer.median, answer.most_likely) == (10, [10, 11])
    assert answer.sample(50, 1) == answer.sample(50, 1) != answer.sample(50, 2)
    assert abs(sum(answer.sample(10_000)) / 10_000 - 10.5) < 0.15
    assert oddsmith.eval("let x = 0; while x < 9 { x += d4 }; x").stats["states"] >= 9


def test_questions_are_answered():
    found = oddsmith.eval(
        "param hp = 1; 3d6 >= hp", find={"hp": range(3, 19)}, until="mean(result) <= 1/2"
    )
    assert found.found == 11
    with pytest.raises(oddsmith.UnmetError):
        oddsmith.eval("d6", expect="mean(result) > 4")
    assert oddsmith.eval("let x = d6; observe x > 4; x").evidence == Fraction(1, 3)
    assert [play["chance"] for play in oddsmith.eval("d6 + d6", explain=3).plays] == [
        Fraction(1, 36)
    ] * 2
    game = "maximize; let x = d6; if choose([true, false]) { x } else { d6 }"
    assert oddsmith.eval(game, at={"x": 2}).opening[0]["options"] == {
        True: 2,
        False: Fraction(7, 2),
    }
    assert oddsmith.eval("d6", within=5).mode == "exact"


def test_the_notebook_runs():
    names = {}
    for cell in json.loads(Path("docs/notebook.ipynb").read_text())["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    # A dagger hits armour 10 on all but a 1.
    assert names["damage"][0].mean == Fraction(19, 20) * Fraction(5, 2)
    assert "maul" in names["damage"].to_svg()
