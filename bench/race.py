"""Races a built oddsmith against the fastest peer on each question, and compares the answers.

    race.py BINARY [NAME...]

Run it with a Python that has requirements.txt installed, as `bench/run` does.
docs/benchmarks.md has the method.
"""

import argparse
import json
import resource
import subprocess
import sys
from collections.abc import Callable, Sequence
from fractions import Fraction
from pathlib import Path
from statistics import geometric_mean
from typing import Any

sys.set_int_max_str_digits(0)
HERE = Path(__file__).resolve().parent

Words = Sequence[str | Path]
# Picks the figure to compare out of an answer.
Picker = Callable[[Any], Any]


def model(name: str, *flags: str, **params: int | str) -> Words:
    settings = [word for key, value in params.items() for word in ("--set", f"{key}={value}")]
    return ["run", next(HERE.parent.glob(f"examples/*/{name}.odds")), *settings, *flags]


def position(name: str) -> Words:
    return ["mines", "analyze", HERE / "positions" / f"{name}.mine"]


def stat(name: str) -> Picker:
    return lambda answer: answer["outputs"][0][name]


def chance(value: bool | str) -> Picker:
    return lambda answer: next(
        o["probability"] for o in answer["outputs"][0]["outcomes"] if o["value"] == value
    )


def squares(answer: Any) -> dict[str, float]:
    return {"value": sum(p * p for row in answer["mine_probability"] for p in row if p is not None)}


EXACT, FLOAT, SUMMARY, ONLY = "--exact", "--float", "--summary", "--output"
# By name: how many times faster it must be, the arguments, and the figure to compare.
RACES: dict[str, tuple[int, Words, Picker]] = {
    "big_sum": (100, ["eval", "50d100", EXACT], stat("variance")),
    "keep_highest": (25, model("keep_highest", EXACT, rolled=100, kept=50), stat("mean")),
    "keep_middle": (
        25,
        ["eval", "roll(60, d20).highest(40).lowest(20).sum()", EXACT],
        stat("variance"),
    ),
    "largest_set": (25, model("largest_set", EXACT, dice=100), stat("mean")),
    "longest_straight": (25, model("longest_straight", EXACT, dice=60, sides=20), stat("mean")),
    "better_scores": (1, model("better_scores", EXACT), chance(True)),
    "face_to_face": (1, model("face_to_face", EXACT), stat("mean")),
    "mice_exact": (25, model("bag_of_mice", EXACT, w=1000, b=1000), chance("princess")),
    "mice_float": (10, model("bag_of_mice", FLOAT, w=5000, b=5000), chance("princess")),
    "kruskal_exact": (25, model("kruskal_count", EXACT, ONLY, "meet", dice=3000), chance(False)),
    "kruskal_float": (10, model("kruskal_count", FLOAT, ONLY, "meet", dice=100000), chance(True)),
    "risk_exact": (
        10,
        model("risk_battle", EXACT, ONLY, "conquered", attackers=300, defenders=300),
        chance(True),
    ),
    "risk_float": (
        10,
        model("risk_battle", FLOAT, ONLY, "conquered", attackers=1000, defenders=1000),
        chance(True),
    ),
    "ruin_exact": (
        10,
        model("gamblers_ruin", EXACT, SUMMARY, ONLY, "spins", start=50000, goal=100000, p="1/2"),
        stat("mean"),
    ),
    "grid_exact": (50, model("grid_walk", EXACT, SUMMARY, ONLY, "steps", radius=15), stat("mean")),
    "grid_float": (10, model("grid_walk", FLOAT, SUMMARY, ONLY, "steps", radius=100), stat("mean")),
    "pig_exact": (10, model("pig_solitaire", EXACT, SUMMARY, goal=100), stat("mean")),
    "mines_large": (25, position("large_m2500"), squares),
    "mines_scattered": (10, position("hard_scatter_30x16_25pc"), squares),
}


def timed(command: Words) -> tuple[float, str]:
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = spent()
    done = subprocess.run(command, capture_output=True, text=True, timeout=60, check=True)
    return max(spent() - before, 1e-4), done.stdout


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("binary")
    parser.add_argument("names", nargs="*", default=list(RACES))
    options = parser.parse_args()
    ratios, short = [], []
    for name in options.names:
        target, arguments, figure = RACES[name]
        peer = json.loads(timed([sys.executable, HERE / "peers.py", name])[1].splitlines()[-1])
        line = f"{name:17} {peer['peer']:10} {peer['seconds']:7.3f} s"
        try:
            seconds, text = min(
                timed([options.binary, *arguments, "--threads", "1", "--format", "json"])
                for _ in range(3)
            )
            found = figure(json.loads(text))
            value = float(Fraction(found["exact"])) if EXACT in arguments else found["value"]
        except (OSError, subprocess.SubprocessError, KeyError, StopIteration) as error:
            print(f"{line}   no answer ({type(error).__name__})", flush=True)
            short.append(name)
            continue
        agrees = abs(value - peer["value"]) <= 1e-5 * abs(peer["value"])
        ratios.append(peer["seconds"] / seconds)
        if not agrees or ratios[-1] < target:
            short.append(name)
        print(
            f"{line}   oddsmith {seconds:7.4f} s {ratios[-1]:7.1f}x of {target}x"
            + ("" if agrees else f"   DIFFERS: {value} against {peer['value']}"),
            flush=True,
        )
    mean = f"{geometric_mean(ratios):.1f}x over {len(ratios)}" if ratios else "none"
    print(f"geometric mean {mean}; short: {', '.join(short) or 'none'}")
    return int(bool(short))


if __name__ == "__main__":
    sys.exit(main())
