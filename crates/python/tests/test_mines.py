import pickle
from fractions import Fraction
from itertools import combinations, product

import numpy
import pytest

import oddsmith
from oddsmith import mines

TEXT = "4x3x3\n1HHH\nH2HH\nHHHF\n"
_ = None
GRID = [[1, _, _, _], [_, 2, _, _], [_, _, _, "F"]]


def layouts():
    cells = list(product(range(4), range(3)))
    clues = {(x, y): GRID[y][x] for x, y in cells if isinstance(GRID[y][x], int)}
    for layout in combinations([cell for cell in cells if cell not in clues], 3):
        if (3, 2) in layout and all(
            sum(max(abs(x - a), abs(y - b)) == 1 for a, b in layout) == shown
            for (x, y), shown in clues.items()
        ):
            yield layout


def test_chances_match_every_layout():
    every = list(layouts())
    expected = [
        [Fraction(sum((x, y) in layout for layout in every), len(every)) for x in range(4)]
        for y in range(3)
    ]
    expected[0][0] = expected[1][1] = None
    found = mines.analyze(TEXT, exact=True)
    assert (found.mine_fraction, found.layouts, found.mine_error) == (expected, len(every), None)
    assert (found.safe, found.mines) == ([(3, 0), (3, 1)], [(3, 2)])
    numpy.testing.assert_allclose(numpy.array(found), numpy.array(expected, float))
    sampled = mines.analyze(TEXT, sample=20_000, seed=1)
    numpy.testing.assert_allclose(numpy.array(sampled), numpy.array(found), atol=0.03)
    assert numpy.shape(sampled.mine_error) == (3, 4)


def test_every_form_of_a_position(tmp_path):
    path = tmp_path / "saved.mine"
    path.write_text(TEXT, "utf-8-sig", newline="\r\n")
    coded = numpy.array([[1, 10, 10, 10], [10, 2, 10, 10], [10, 10, 10, 11]])
    rows = TEXT.split()[1:]
    with_nan = numpy.where(coded == 10, numpy.nan, coded)
    for form in [path, str(path), GRID, coded, list(coded), with_nan, rows, map(list, rows)]:
        numpy.testing.assert_array_equal(mines.analyze(form, 3), mines.analyze(TEXT))


@pytest.mark.parametrize(
    ("position", "total", "message"),
    [
        (GRID, None, "mines="),
        (GRID, -1, "mines"),
        ([[1, 9]], 1, "9 at 1,0"),
        ([[1, -3]], 1, "-3 at 1,0"),
        ([[1, [_]]], 1, "at 1,0"),
        ([[1, _], [_]], 1, "1 cells"),
        ([[1, _], []], 1, "row 1"),
        ([1, _], 1, "row 0"),
        ([], 1, "no grid"),
        ([[2, _]], 1, "0,0"),
    ],
)
def test_bad_positions(position, total, message):
    with pytest.raises(oddsmith.Error, match=message):
        mines.analyze(position, total)


def test_advice():
    safe = mines.advise(TEXT)
    assert (safe.clicks, safe.guess, safe.reason) == ([(3, 0), (3, 1)], False, "safe")
    guess = mines.advise([[1, _, _], [_, _, _]], 2, player="greedy")
    ((x, y),) = guess.clicks
    assert guess.guess
    assert guess.analysis.mine_probability[y][x] == pytest.approx(1 / 3)


def test_one_mine_in_four_cells_is_won_a_third_of_the_time():
    assert mines.optimal((2, 2, 1)).win_rate == Fraction(1, 3)
    assert mines.optimal("2x2x1", first_click="any").win_rate == Fraction(1, 4)
    played = mines.play("2x2x1", 3000, seed=4)
    assert played.win_rate == played.wins / 3000 == pytest.approx(1 / 3, abs=0.03)
    assert played.win_rate.low < played.win_rate < played.win_rate.high
    assert mines.play((2, 2, 1), 100, weighted=True).win_rate == pytest.approx(1 / 3)


def test_a_sweep_is_a_run_for_each_count():
    curve = mines.sweep((5, 5), range(2, 7), 200, player="fast", seed=3, fit=True)
    assert list(curve) == [mines.play((5, 5, n), 200, player="fast", seed=3) for n in range(2, 7)]
    assert numpy.array(curve).tolist() == curve.to_pandas().win_rate.tolist()
    assert "mines/25" in curve.formula


@pytest.mark.parametrize(
    "call",
    [
        lambda: mines.play("huge", 1),
        lambda: mines.play("expert", 0),
        lambda: mines.play("expert", 1, player="best"),
        lambda: mines.sweep("expert", [1], 1),
        lambda: mines.sweep("3x3", [9], 1),
        lambda: mines.sweep("3x3", [1, 1], 1),
        lambda: mines.analyze(TEXT, exact=True, sample=5),
    ],
)
def test_wrong_usage(call):
    with pytest.raises(oddsmith.UsageError):
        call()


def test_results_pickle_and_show():
    charted = [mines.analyze(TEXT), mines.advise(TEXT), mines.sweep("3x3", [1, 2], 10)]
    for result in [*charted, mines.play("3x3x1", 10), mines.optimal("3x3x1")]:
        page = pickle.loads(pickle.dumps(result))._repr_html_()
        assert page == result._repr_html_()
        assert ("<img" in page) == any(result is one for one in charted)
