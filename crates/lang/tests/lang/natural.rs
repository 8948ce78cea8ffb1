//! Models written the natural way are solved with few states.

use oddsmith_core::{Control, Figure};
use oddsmith_lang::solution::{Mode, Question, Solution};

use crate::agreement::figures::value;

fn solved(source: &str, mode: Mode) -> Solution {
    let mut control = Control::default();
    control.max_memory = 100 << 20;
    let question = Question { mode, ..Question::default() };
    let solved = oddsmith_lang::solve(&crate::checked(source, &[]), &question, &control);
    solved.unwrap_or_else(|failure| panic!("{failure:?} in {source}"))
}

#[test]
fn each_has_its_mean_and_few_states() {
    for (source, mean) in crate::cases(include_str!("natural.txt")) {
        let (solution, expected) = (solved(&source, Mode::Float), mean.parse::<f64>().unwrap());
        let found = solution.outputs[0].mean.as_ref().unwrap();
        let is_right = (value(found) / expected - 1.0).abs() < 1e-10;
        assert!(is_right && !matches!(found, Figure::Partial(_)), "{found:?} in {source}");
        assert!(solution.stats.states < 400_000, "{} states in {source}", solution.stats.states);
    }
}

#[test]
fn a_loop_that_runs_out_is_followed_to_its_unlikeliest_end() {
    let source =
        "let (n, x) = (0, 0); while n < 30000 and d2 == 1 { n += 1; x = x + 2 * n }; x % 7 == 0";
    let rest = &solved(source, Mode::Float).outputs[0].rest;
    assert!(matches!(rest, Figure::Exact(rest) if rest.is_zero()), "{rest:?}");
}

/// Rényi's parking on 100 spaces: the mean is that of the recurrence m(k) = 1 + 2 Σ m(i) / (k − 1).
#[test]
fn the_default_mode_turns_to_floats_when_products_grow_long() {
    let source = "fn cars(k) { if k < 2 { return 0 }; let i = d(k - 1); 1 + cars(i - 1) + cars(k - i - 1) }; cars(100)";
    let mut means = vec![0.0; 2];
    for k in 2..=100 {
        means.push(1.0 + 2.0 * means[..k - 1].iter().sum::<f64>() / (k - 1) as f64);
    }
    let solution = solved(source, Mode::Auto);
    assert_eq!(solution.mode, Mode::Float);
    assert!((value(solution.outputs[0].mean.as_ref().unwrap()) - means[100]).abs() < 1e-9);
}

/// A fair walk from the middle of 0 to 60 takes 30² steps on average.
#[test]
fn a_listing_that_is_too_long_for_fractions_leaves_the_mean_exact() {
    let source = "let (x, t) = (30, 0); while x in 1..59 { x += pick([-1, 1]); t += 1 }; t";
    let solution = solved(source, Mode::Auto);
    assert_eq!(solution.mode, Mode::Float);
    assert_eq!(solution.outputs[0].mean, Some(Figure::Exact(900.into())));
    assert!(value(&solution.outputs[0].rest) < 1e-12);
}
