//! What is set up for long solves changes no answer: lanes, helper threads and streaming.

use oddsmith_core::Control;
use oddsmith_lang::solution::{Mode, Question, Solution};
use oddsmith_lang::{Pass, Passes};

use crate::agreement::same_answers;

const WITHOUT_CHOICES: [&str; 6] = [
    "let urn = bag(1: 40, 2: 30, 3: 5); let n = 0; while urn.size() > 20 { n += urn.draw() - urn.draw() % 2 }; n",
    "let (a, b) = (40, 40); while a > 0 and b > 0 { let hits = roll(min(a, 3), d6).count(6); b -= hits; if chance(a / 50) { a -= 1 } }; a",
    "let (x, y) = (0, 0); for t in 1..30 { x += [2, 0, 1][d3 - 1]; if d(x + 2) <= 2 { y += pick([1, 1, 4]) }; observe y < 20 }; x * y // 7",
    "let deck = bag(1..22); let hand = deck.draw(4); max([five.sum() % 11 + five.max() for five in subsets(hand + bag([30, 31]), 5)])",
    "let xs = [0, 0, 0, 0]; for t in 1..12 { let i = d4 - 1; xs = xs.reverse(); xs[i] += 2d2 }; (xs.max(), xs[0] / 3)",
    "let pairs = []; for t in 1..5 { pairs = sorted(pairs + [(d3, d3 / 2)]) }; pairs[1]",
];

const WITH_CHOICES: [&str; 4] = [
    "minimize; let (score, turns) = (0, 0); while score < 40 { turns += 1; let pot = 0; loop { let face = d6; if face == 1 { pot = 0; break }; pot += face; if score + pot >= 40 or choose([false, true]) { break } }; score += pot }; turns",
    "maximize; let (a, b) = (0, 0); while a < 25 and b < 25 { a += if choose([true, false]) { d4 } else { 6 * (d2 - 1) - 1 }; a = max(a, 0); b += if oppose([true, false]) { d3 } else { d5 - 1 } }; a >= 25",
    "maximize; let deck = bag(1..7, 3); let total = 0; while choose([true, false]) { total += deck.draw(); if total > 21 { return 0 } }; total",
    "maximize; let (at, fuel) = (0, 30); while fuel > 0 { at += choose([1, 1, 2]) * (d2 - 1); fuel -= d2 }; at % 3",
];

fn solved(source: &str, question: &Question, warm_up: u64, threads: usize) -> Solution {
    let (program, mut control) = (crate::checked(source, &[]), Control::default());
    control.warm_up = warm_up;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    pool.install(|| oddsmith_lang::solve(&program, question, &control)).unwrap()
}

fn large(mode: Mode) -> Question {
    Question { mode, large_game: 0, tolerance: 1e-6, ..Question::default() }
}

#[test]
fn the_bounds_from_lanes_hold_the_fractions() {
    for source in WITHOUT_CHOICES {
        let [exact, lanes] =
            [Mode::Exact, Mode::Float].map(|mode| solved(source, &large(mode), 0, 1));
        assert_eq!(exact.outputs[0].outcomes.len(), lanes.outputs[0].outcomes.len(), "{source}");
        assert_eq!(same_answers(&exact, &lanes), Ok(()), "{source}");
    }
}

#[test]
fn every_digit_is_the_same_on_any_number_of_threads() {
    let whole =
        Question { passes: Passes::default().without(&[Pass::Streaming]), ..large(Mode::Float) };
    for source in WITHOUT_CHOICES.into_iter().chain(WITH_CHOICES) {
        for question in [&large(Mode::Float), &whole] {
            let [one, three] = [1, 3].map(|threads| {
                let Solution { outputs, best_play, warnings, .. } =
                    solved(source, question, 10, threads);
                format!("{outputs:?} {best_play:?} {warnings:?}")
            });
            assert!(one == three, "{source}");
        }
    }
}

#[test]
fn a_streamed_game_has_the_answers_of_one_stored_whole() {
    for source in WITH_CHOICES {
        let question =
            Question { passes: Passes::default().without(&[Pass::Stages]), ..large(Mode::Float) };
        let streamed = solved(source, &question, 0, 1);
        let whole = solved(source, &Question { large_game: usize::MAX, ..question }, 0, 1);
        assert!(streamed.stats.fired.iter().any(|fired| fired.0 == Pass::Streaming), "{source}");
        assert_eq!(same_answers(&whole, &streamed), Ok(()), "{source}");
        assert_eq!(format!("{:?}", streamed.warnings), format!("{:?}", whole.warnings), "{source}");
        let taken = |solved: Solution| -> Vec<usize> {
            solved.best_play.unwrap().opening.iter().map(|decision| decision.taken).collect()
        };
        assert_eq!(taken(streamed), taken(whole), "{source}");
    }
}

#[test]
fn a_long_loop_that_may_be_recalled_does_not_move_a_state() {
    let orbit = "fn f(m) { let (k, end) = (0, m); loop { m = m * 5 % 3023; k = (k * 3 + m) % 97; if m == end { break } }; k }";
    let rules = [
        "let x = 0; for turn in 1..9 { x = (x + f(turn)) % 50; x = (x + f(turn + x % 2)) % 50; x = (x + choose([0, 7, 14]) + d2) % 50 }; x % 7 < 2",
        "let x = f(choose([0, 1000]) + d20) * d10; (x + choose([0, 1]) * d2) % 7 < 2",
        "let x = 0; for turn in 1..3 { x += f(if x == 2 { 3023 } else { d3 }) % 3 + choose([0, 1]) }; x == 4",
    ];
    for source in rules.map(|rules| format!("maximize; {orbit}; {rules}")) {
        let plain = Question {
            mode: Mode::Exact,
            passes: Passes::default().without(&[Pass::Memos]),
            ..Question::default()
        };
        let (plain, recalled) =
            (solved(&source, &plain, u64::MAX, 1), solved(&source, &large(Mode::Float), 0, 1));
        assert_eq!(same_answers(&plain, &recalled), Ok(()), "{source}");
    }
}
