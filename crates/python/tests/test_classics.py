from fractions import Fraction

import pytest

import oddsmith


def test_mice():
    assert oddsmith.mice(5, 5, exact=True) == Fraction(83, 126)
    assert oddsmith.mice(0, 0) == 0
    floats = oddsmith.mice(5, 5, exact=False)
    assert floats.low <= Fraction(83, 126) <= floats.high
    assert oddsmith.mice(1, 3, simulate=20_000) == pytest.approx(0.5, abs=0.02)
    with pytest.raises(oddsmith.UsageError, match="black"):
        oddsmith.mice(1, -1)


def test_kruskal():
    assert float(oddsmith.kruskal()) == pytest.approx(0.991540441334, abs=1e-12)
    # Only the player who starts on the first die can miss the second, by rolling more than 1.
    assert oddsmith.kruskal(2, start_within=2, pips=4, exact=True) == Fraction(1, 2) + Fraction(
        1, 8
    )
    assert oddsmith.kruskal(simulate=20_000) == pytest.approx(0.9915, abs=0.005)
    with pytest.raises(oddsmith.UsageError):
        oddsmith.kruskal(pips=0)
