//! One small case for each of the engine's mechanisms: `cargo bench -p oddsmith`.

use oddsmith::{Mode, Model, Options};

const CASES: [(&str, &str); 9] = [
    ("start-up", "3d6"),
    ("dense sum", "100d20"),
    ("kept dice", "roll(40, d10).highest(20).sum()"),
    ("face by face", "let p = roll(12, d10); (p.count(10), p.highest(3).sum())"),
    ("hand", "let deck = bag(1..13, 4); deck.draw(7).largest_set()"),
    ("lazy shuffle", "let p = shuffle(1..10); sum([p[i] == i + 1 for i in 0..9])"),
    ("forward", "let urn = bag(0: 1, 1: 1); for i in 1..200 { urn.add(pick(urn)) }; urn.count(1)"),
    ("cycle", "let x = 500; while x > 0 and x < 1000 { x += pick([-1, 1]) }; x == 0"),
    (
        "choices",
        "maximize; let x = d100; for i in 1..50 { if choose([true, false]) { x = d100 } }; x",
    ),
];

fn main() {
    divan::main();
}

fn solve(bencher: divan::Bencher, name: &str, mode: Mode) {
    let (_, text) = CASES.iter().find(|case| case.0 == name).expect("a listed case");
    let options = Options::new().mode(mode);
    bencher.bench(|| Model::new(text).and_then(|model| model.solve(&options)).expect("an answer"));
}

#[divan::bench(args = CASES.map(|case| case.0))]
fn exact(bencher: divan::Bencher, name: &str) {
    solve(bencher, name, Mode::Exact);
}

#[divan::bench(args = CASES.map(|case| case.0))]
fn float(bencher: divan::Bencher, name: &str) {
    solve(bencher, name, Mode::Float);
}
