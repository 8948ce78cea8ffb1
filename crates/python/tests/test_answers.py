import base64
import json
import math
import pickle
import re
from collections import Counter
from decimal import Decimal
from fractions import Fraction
from itertools import product
from xml.etree import ElementTree

import pytest

import oddsmith

REROLL = 'maximize; let x = d6; if choose(["keep", "reroll"]) == "reroll" { x = d6 }; return x'
ROLLS = sorted(sum(sorted(roll)[1:]) for roll in product(range(1, 7), repeat=4))


def test_kept_dice_match_every_roll():
    answer = oddsmith.eval("4d6kh3")
    assert answer == {total: Fraction(ways, 1296) for total, ways in Counter(ROLLS).items()}
    assert list(answer) == list(range(3, 19))
    assert (answer.mode, answer.rest, answer.endless, answer.goal) == ("exact", 0, 0, None)
    assert answer.mean == Fraction(15869, 1296)
    assert answer.variance == sum((total - answer.mean) ** 2 for total in ROLLS) / 1296
    assert answer.deviation.low <= math.sqrt(answer.variance) <= answer.deviation.high
    for limit in [-5, 3, 10.5, 12, Fraction(35, 2), 18, 19, math.inf]:
        assert answer.at_least(limit) == Fraction(sum(total >= limit for total in ROLLS), 1296)
        assert answer.at_most(limit) == Fraction(sum(total <= limit for total in ROLLS), 1296)
    for share in [Fraction(1, 1296), 0.25, 0.5, 0.9, 1]:
        assert answer.quantile(share) == ROLLS[math.ceil(share * 1296) - 1]


def test_a_value_that_is_not_listed():
    die = oddsmith.eval("d6")
    assert (7 in die, die.get(7), die.probability(7)) == (False, None, 0)
    with pytest.raises(KeyError, match="7"):
        die[7]
    exploding = oddsmith.eval("d6!", tolerance=1e-3)
    assert exploding.probability(601).high >= exploding.rest > 0
    assert exploding.at_least(601).low <= Fraction(1, 6**100) <= exploding.at_least(601).high
    unknown = oddsmith.eval("d6", summary=True).probability(1)
    assert (unknown.low, unknown.high) == (0, 1)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("-3", -3),
        ("0.35", Fraction(7, 20)),
        ("true", True),
        ('"é"', "é"),
        ('(1, "a", [false])', (1, "a", (False,))),
        ("bag([2, 1, 2])", (1, 2, 2)),
    ],
)
def test_outcomes_are_native(text, value):
    assert repr(dict(oddsmith.eval(text))) == repr({value: Fraction(1)})


def test_a_float_key_is_its_decimal():
    tenths = oddsmith.eval("d10 / 10")
    assert (tenths[0.1], tenths.at_least(0.1), tenths.at_most(0.3)) == (
        Fraction(1, 10),
        1,
        Fraction(3, 10),
    )


def test_cumulative_chances_of_bools_and_labels():
    six = oddsmith.eval("d6 == 6")
    assert six.at_least(1) == six.at_least(True) == Fraction(1, 6)
    mixed = oddsmith.eval('let x = d4; if x == 4 { return "never" }; return x')
    assert mixed.mean is None
    assert (mixed.at_most(100), mixed.at_least("never")) == (Fraction(3, 4), Fraction(1, 4))


def test_long_fractions():
    answer = oddsmith.eval("-100d6")
    assert answer[-599] == Fraction(100, 6**100)
    assert type(answer[-599]) is Fraction
    assert sum(answer.values()) == 1
    assert oddsmith.eval("-(100d6 == 600) * 1").mean == Fraction(-1, 6**100)


def test_each_mode():
    floats = oddsmith.eval("3d6", exact=False)
    assert floats.mode == "float"
    assert floats[10].low <= Fraction(1, 8) <= floats[10].high
    residues = oddsmith.eval("3d6", mod=998244353)
    assert (residues.mode, residues[3]) == ("mod", pow(216, -1, 998244353))
    played = oddsmith.eval("3d6", simulate=1e5, seed=1)
    assert played.mode == "simulate"
    assert played.mean == pytest.approx(10.5, abs=0.05)
    assert re.fullmatch(r"10\.\d+ ± 0\.018", str(played.mean))
    assert played == oddsmith.eval("3d6", simulate=100_000, seed=1)
    assert played != oddsmith.eval("3d6", simulate=100_000, seed=2)


def test_a_chance_below_a_floats_range():
    tiny = pickle.loads(pickle.dumps(oddsmith.eval("1000d6", exact=False)[6000]))
    assert abs(tiny.decimal * Decimal(6) ** 1000 - 1) < 1e-9
    assert tiny.high > 0
    assert "e-779" in str(tiny)


def test_several_outputs():
    answer = oddsmith.run("examples/games/gamblers_ruin.odds", start=3, goal=10, p="1/2")
    assert answer.params == {"start": 3, "goal": 10, "p": Fraction(1, 2)}
    assert list(answer.outputs) == ["won", "spins"]
    assert answer[True] == answer.outputs["won"][True] == Fraction(3, 10)
    assert answer.outputs["spins"].mean == 3 * 7
    assert "won" not in repr(answer.outputs["spins"])
    assert oddsmith.eval("return a: 1, b: 2") != oddsmith.eval("return a: 1, b: 3")
    assert oddsmith.eval("return a: 1, b: 2", output="b") == {2: 1}


def test_strategy_rows():
    rows = oddsmith.eval(REROLL, strategy=True).strategy
    assert len(rows) == 6
    assert next(row for row in rows if row["variables"] == {"x": 2}) == {
        "line": 1,
        "column": REROLL.index("choose") + 1,
        "player": "player",
        "variables": {"x": 2},
        "take": "reroll",
        "options": {"keep": 2, "reroll": Fraction(7, 2)},
    }
    with pytest.raises(oddsmith.UsageError, match="strategy=True"):
        _ = oddsmith.eval(REROLL).strategy


@pytest.mark.parametrize(
    "options", [{}, {"exact": False}, {"mod": 101}, {"simulate": 50}, {"summary": True}]
)
def test_answers_pickle(options):
    answer = oddsmith.eval(REROLL, strategy=True, **options)
    copy = pickle.loads(pickle.dumps(answer))
    assert copy == answer
    assert (copy.to_json(), repr(copy.strategy)) == (answer.to_json(), repr(answer.strategy))


def test_json_is_the_command_lines():
    outcome = json.loads(oddsmith.eval("d4").to_json())["outputs"][0]["outcomes"][0]
    assert outcome == {"value": 1, "probability": {"value": 0.25, "exact": "1/4"}}


def test_a_notebook_gets_a_table_and_a_chart_with_labels_as_text():
    page = oddsmith.eval('pick("<b>": 1, "a&b": 3)')._repr_html_()
    assert "<b>" not in page
    assert "&lt;b&gt;" in page
    assert "75" in page
    chart = ElementTree.fromstring(base64.b64decode(re.search(r'base64,(.*?)"', page)[1]))
    assert "<b>" in list(chart.itertext())


def test_frames():
    frame = oddsmith.eval("return a: d2, b: 7").to_pandas()
    assert frame[["output", "value", "probability", "exact"]].values.tolist() == [
        ["a", 1, 0.5, Fraction(1, 2)],
        ["a", 2, 0.5, Fraction(1, 2)],
        ["b", 7, 1.0, 1],
    ]
    played = oddsmith.eval("d2", simulate=100).to_pandas()
    assert ((played.low < played.probability) & (played.probability < played.high)).all()
    assert oddsmith.eval("d2", mod=7).to_pandas().probability.tolist() == [4, 4]


def test_a_frame_has_swept_values_as_they_were_typed():
    model = oddsmith.Model("param p = 0.5; chance(p)")
    frame = model.sweep({"p": [0.1, 0.35, 1]}, summary=True).to_pandas()
    assert frame.p.dtype == float
    assert frame[frame.p == 0.35].exact.tolist() == [Fraction(7, 20)]
    frame = model.sweep({"p": [0.35, Fraction(1, 3)]}, summary=True).to_pandas()
    assert frame.p.tolist() == [0.35, Fraction(1, 3)]


def test_a_frame_rounds_no_whole_number():
    prime = 2**61 - 1
    frame = oddsmith.eval('return a: d3 == 1, b: "x"', mod=prime, summary=True).to_pandas()
    assert frame["mean"].tolist() == [pow(3, -1, prime), None]
    sweep = oddsmith.Model("param n = 1; n > 0").sweep({"n": [0.5, 2**53 + 1]})
    assert sweep.to_pandas().n.tolist() == [0.5, 2**53 + 1]


def test_a_long_fraction_pickles():
    answer = oddsmith.eval(
        "let n = 0; while n < 6000 and d6 == 1 { n += 1 }; n == 6000", exact=True
    )
    assert pickle.loads(pickle.dumps(answer[True])) == Fraction(1, 6**6000)


def test_sweeps_cross():
    model = oddsmith.Model("param n = 1; param mean = 0; d(n) + mean")
    sweep = model.sweep({"n": range(1, 4), "mean": [0, 0.5]}, summary=True)
    expected = [(n, add, (n + 1) / 2 + add) for n in range(1, 4) for add in [0, 0.5]]
    assert [(*answer.params.values(), answer.mean) for answer in sweep] == expected
    assert list(sweep.to_pandas()[["n", "mean_", "mean"]].itertuples(False, None)) == expected
    assert pickle.loads(pickle.dumps(sweep)) == sweep
    assert len(sweep.to_json().splitlines()) == 6
    assert "<img" in sweep._repr_html_()


def test_an_anydice_program_runs_and_keeps_its_language(tmp_path):
    text = 'output [highest 3 of 4d6] named "best" output d4'
    answer = oddsmith.eval(text, language="anydice")
    assert answer.outputs["best"].mean == Fraction(15869, 1296)
    model = pickle.loads(pickle.dumps(oddsmith.Model(text, language="anydice")))
    assert model.solve().outputs["output 2"].mean == Fraction(5, 2)
    (tmp_path / "old.anydice").write_text(text)
    assert oddsmith.run(tmp_path / "old.anydice").mean == Fraction(15869, 1296)
    assert oddsmith.eval("param language = 1; language", language=3).mean == 3
