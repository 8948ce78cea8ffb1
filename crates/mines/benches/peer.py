"""Set the times of the expert positions beside ms_toollib's (pip install ms_toollib==1.5.20).

cargo bench -p oddsmith-mines --bench positions | python3 crates/mines/benches/peer.py
"""

import sys
import timeit
from pathlib import Path
from statistics import median

import ms_toollib

POSITIONS = Path(__file__).resolve().parent.parent / "positions"


def peer_microseconds(name: str) -> float:
    head, *rows = (POSITIONS / f"{name}.mine").read_text().split()
    board = [[10 if cell in "HF" else int(cell) for cell in row] for row in rows]
    mines = int(head.split("x")[2])
    return 1e6 * median(
        timeit.repeat(lambda: ms_toollib.cal_probability_onboard(board, mines), number=1, repeat=25)
    )


def main() -> None:
    ours = [line.split()[:2] for line in sys.stdin if line.startswith("expert")]
    times = [(name, float(own), peer_microseconds(name)) for name, own in ours]
    times.append(("median", median(row[1] for row in times), median(row[2] for row in times)))
    for name, own, peer in times:
        print(f"{name:10} oddsmith {own:7.1f} µs   ms_toollib {peer:8.1f} µs   {peer / own:6.1f}x")


if __name__ == "__main__":
    main()
