import itertools
import pickle
from decimal import Decimal
from fractions import Fraction

import numpy
import pytest

import oddsmith


@pytest.mark.parametrize(
    ("default", "given", "value"),
    [
        ("0", -4, -4),
        ("0", 0.35, Fraction(7, 20)),
        ("0", 1e-7, Fraction(1, 10**7)),
        ("0", Decimal("-2.5"), Fraction(-5, 2)),
        ("0", Fraction(-1, 3), Fraction(-1, 3)),
        ("0", "18/37", Fraction(18, 37)),
        ("0", numpy.int64(3), 3),
        ("0", numpy.float64(0.1), Fraction(1, 10)),
        ("0", numpy.float32(0.1), Fraction(1, 10)),
        ("false", True, True),
        ("false", numpy.True_, True),
        *(('"a"', text, text) for text in ["red", "", " a ", "'a'", '"', "a\\b\nc", "🎲, #1"]),
        ("[0]", range(3), (0, 1, 2)),
        ("[0]", [], ()),
        ("[[0]]", numpy.eye(2), ((1, 0), (0, 1))),
        ('[(0, "a")]', [(1, "x], y")], ((1, "x], y"),)),
    ],
)
def test_params_arrive_as_given(default, given, value):
    assert list(oddsmith.eval(f"param p = {default}; p", p=given)) == [value]


def test_a_param_comes_before_an_option_of_its_name():
    text = "param seed = 1; param text = 1; param self = 1; seed + text + self"
    assert oddsmith.eval(text, seed=5, text=2, self=3) == {10: 1}
    assert list(oddsmith.Model(text).set(seed=5).solve(simulate=9, seed=2)) == [7]


def test_a_model_is_not_changed_by_set_and_pickles():
    model = oddsmith.Model("param a = 1; param b = 2; a + b")
    changed = pickle.loads(pickle.dumps(model.set(a=10).set(b=20)))
    assert (model.solve().mean, changed.solve().mean) == (3, 30)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_people_save_them(tmp_path, encoding):
    path = tmp_path / "dé.odds"
    path.write_text('# Dé\n\nparam a = "é"\nreturn a\n', encoding, newline="\r\n")
    assert oddsmith.run(path) == {"é": 1}


def test_files_that_cannot_be_read(tmp_path):
    path = tmp_path / "old.odds"
    with pytest.raises(FileNotFoundError):
        oddsmith.run(path)
    path.write_text('d6\n"é"', "latin-1")
    with pytest.raises(oddsmith.UsageError, match=r"line 2 .* not UTF-8"):
        oddsmith.run(path)
    with pytest.raises(oddsmith.UsageError, match=r"oddsmith\.run"):
        oddsmith.eval(str(path))


def test_a_mistake_has_its_place_and_pickles(tmp_path):
    path = tmp_path / "typo.odds"
    path.write_text("let total = d6\nreturn totl\n")
    with pytest.raises(oddsmith.FaultError) as caught:
        oddsmith.run(path)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (type(error), error.line, error.column) == (oddsmith.FaultError, 2, 8)
    assert str(error).startswith(f"error: {error.message}\n")
    assert "typo.odds:2:8" in str(error)
    assert "`total`" in str(error)


def test_a_fault_shows_a_play():
    with pytest.raises(oddsmith.FaultError, match="one play that gets there"):
        oddsmith.eval("1 / (d6 - 3)")


def test_a_warning_points_at_the_caller():
    with pytest.warns(oddsmith.ModelWarning, match="goal") as caught:
        oddsmith.eval("maximize; d6")
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"side": 4}, "did you mean `sides`"),
        ({"sides": "many"}, "cannot set `sides`"),
        ({"sides": None}, "cannot set `sides`"),
        ({"sides": {1: 2}}, "cannot set `sides`"),
        ({"sides": float("nan")}, "cannot set `sides`"),
        ({"sides": 2**5000}, "cannot set `sides`"),
        ({"simulate": True}, "whole number"),
        ({"simulate": 0}, "from 1"),
        ({"simulate": 10, "seed": -1}, "from 0"),
        ({"simulate": 10, "exact": True}, "only one"),
        ({"mod": 10}, "not a prime"),
        ({"output": "x"}, "no output"),
        ({"tolerance": 2}, "tolerance"),
        ({"strategy": True}, "choose"),
    ],
)
def test_wrong_usage(keywords, message):
    with pytest.raises(oddsmith.UsageError, match=message):
        oddsmith.eval("param sides = 6; d(sides)", **keywords)


def test_wrong_sweeps():
    model = oddsmith.Model("param n = 1; 1 / n")
    for params in [{}, {"n": []}, {"n": 3}, {"n": "123"}, {"m": [1]}]:
        with pytest.raises(oddsmith.UsageError):
            model.sweep(params)
    with pytest.raises(oddsmith.LimitError):
        model.sweep({"n": itertools.count()})
    with pytest.raises(oddsmith.FaultError, match="with n=0"):
        model.sweep({"n": range(-2, 3)})
