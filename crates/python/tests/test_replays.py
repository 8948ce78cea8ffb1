import pickle
from fractions import Fraction

import pytest

import oddsmith
from oddsmith import mines


def game(*columns, player=""):
    """A game on the row 0*000*, with a click on each of these columns, a second apart."""
    clicks = "".join(f"{second}.0 lr ({16 * x} 0)\n" for second, x in enumerate(columns))
    head = f"Player: {player}\nWidth: 6\nHeight: 1\nMines: 2\n"
    return f"{head}Board:\n0*000*\nEvents:\n{clicks}".encode()


def test_a_review_values_each_guess():
    # After the 1 at the left end, the other mine is on one of four cells.
    review = mines.review(game(0, 5, player="<b>Ada"))
    assert (review.verdict, review.survival, review.seconds) == ("luck", 0.75, 1)
    (guess,) = review.guesses
    assert (guess.cell, guess.needless, guess.win_chance_lost) == ((5, 0), False, Fraction(0))
    assert review.to_pandas().mine_probability.tolist() == [0.25]
    assert "&lt;b&gt;Ada" in review._repr_html_()
    assert pickle.loads(pickle.dumps(review)) == review


def test_a_folder_gives_totals(tmp_path):
    (tmp_path / "old").mkdir()
    for name, columns in [("a.rawvf", (0, 5)), ("b.RAWVF", (0, 1)), ("old/c.rawvf", (3, 0))]:
        (tmp_path / name).write_bytes(game(*columns))
    (tmp_path / "notes.txt").write_text("no replay")
    reviews = mines.review_all(tmp_path)
    assert reviews.totals == {"won": 1, "luck": 1, "mistake": 1, "unfinished": 0}
    assert reviews.to_pandas().verdict.tolist() == ["luck", "mistake", "won"]
    assert reviews[str(tmp_path / "a.rawvf")] == mines.review(tmp_path / "a.rawvf")
    (tmp_path / "d.rmv").write_bytes(b"*rmv")
    with pytest.raises(oddsmith.FaultError, match=r"d\.rmv: .* cut off"):
        mines.review_all(tmp_path)


def test_a_board_without_guesses_is_won_by_safe_clicks():
    puzzle = mines.generate((8, 6, 9), no_guess=True, start=(7, 2), seed=3)
    assert (len(puzzle.mines), puzzle.start, puzzle.uniform) == (9, (7, 2), True)
    assert puzzle.to_mbf() == bytes([8, 6, 0, 9, *(at for mine in puzzle.mines for at in mine)])
    grid, clicks = [[None] * 8 for _ in range(6)], [puzzle.start]
    while clicks:
        for x, y in clicks:
            assert (x, y) not in puzzle.mines
            grid[y][x] = sum(max(abs(x - a), abs(y - b)) == 1 for a, b in puzzle.mines)
        clicks = mines.analyze(grid, 9).safe
    assert sum(row.count(None) for row in grid) == 9


@pytest.mark.parametrize(
    "call",
    [
        lambda: mines.generate(start=(30, 0)),
        lambda: mines.generate(start=(1, 2, 3)),
        lambda: mines.generate((300, 1, 1)).to_mbf(),
        lambda: mines.review(game(0), effort=-1),
        lambda: mines.review_all([]),
    ],
)
def test_wrong_usage(call):
    with pytest.raises(oddsmith.UsageError):
        call()
