//! Models at the edges of what the compiler and the engine take: each is answered or refused.

use oddsmith_core::{Control, Figure};
use oddsmith_lang::solution::{Failure, Mode, Output, Question};

fn last_output(source: &str, mode: Mode) -> Result<Output, Failure> {
    let question = Question { mode, ..Question::default() };
    let solved = oddsmith_lang::solve(&crate::checked(source, &[]), &question, &Control::default());
    solved.map(|mut solution| solution.outputs.pop().unwrap())
}

/// The last output's exact odds, or the message that refuses the model.
pub fn odds(source: &str) -> String {
    let exact = |(value, figure)| match figure {
        Figure::Exact(chance) => (value, chance),
        figure => panic!("{figure:?} is not exact in {source}"),
    };
    match last_output(source, Mode::Exact) {
        Ok(output) => crate::listed(output.outcomes.into_iter().map(exact)),
        Err(Failure::Fault { remark, .. }) => remark.message,
        Err(Failure::Limit { limit, .. }) => limit.message,
        Err(Failure::Cancelled) => unreachable!(),
    }
}

#[track_caller]
fn assert_refused(source: &str, reason: &str) {
    let answer = odds(source);
    assert!(answer.contains(reason), "{answer}");
}

#[test]
fn a_collection_that_no_play_makes_is_not_folded() {
    let uses = [
        ("[1]", "x[0]"),
        ("[1]", "pick(x)"),
        ("[1]", "for i in x { }; 2"),
        ("(1, 2)", "x[1]"),
        ("bag([1])", "x.size()"),
    ];
    for (value, reading) in uses {
        let source = format!("let x = if true {{ return 7 }} else {{ {value} }}; {reading}");
        assert_eq!(odds(&source), "7", "{source}");
    }
}

#[test]
fn a_list_that_repeats_a_long_list_can_be_read() {
    assert_eq!(odds("let x = repeat(repeat(3, 200000), 200000); x[d2][d2]"), "3");
}

#[test]
fn subsets_are_listed_or_refused_in_good_time() {
    assert_eq!(odds("subsets(1..200000, 1).size()"), "200000");
    assert_refused("subsets(1..5000, 4999).size()", "listing subsets");
}

#[test]
fn calls_that_fold_away_count_towards_a_models_size() {
    let mut source = "maximize\nfn f0() { if false { choose([1]) } else { 1 } }\n".to_string();
    source.extend((0..40).map(|i| format!("fn f{}() {{ f{i}() + f{i}() }}\n", i + 1)));
    assert_refused(&(source + "f40()"), "200,000 operations");
}

/// 1/a + 1/b > 1 if either die shows 1: 99 rolls of 2,500.
#[test]
fn a_later_output_of_best_play_may_sum_awkward_faces() {
    let source = "maximize; return a: choose([1, 2]), b: roll(2, 1 / d50).sum() > 1";
    assert_eq!(odds(source), "false: 2401/2500, true: 99/2500");
}

#[test]
fn a_fault_is_reported_after_a_pool_too_large_to_show() {
    let source = "for (face, k) in counts(roll(10 ** 17, d1)) { return 1 / (face - 1) }; 0";
    assert_refused(source, "division by zero");
}

/// A d6 has variance 35/12, whatever is added to it.
#[test]
fn a_simulation_tells_large_neighbours_apart() {
    let output = last_output("10 ** 18 + d6", Mode::Simulate { plays: 10_000, seed: 0, first: 0 });
    let Output { mean: Some(mean), variance: Some(variance), .. } = output.unwrap() else {
        panic!("numbers have a mean and a variance");
    };
    let bounds = |figure| match figure {
        Figure::Bounded { low, high, .. } => (low.to_f64(), high.to_f64()),
        figure => panic!("{figure:?} has no interval"),
    };
    let (mean, variance) = (bounds(mean), bounds(variance));
    assert!(mean.0 <= 1e18 && mean.1 > 1e18 && mean.1 - mean.0 < 2000.0, "{mean:?}");
    assert!(variance.0 > 2.7 && variance.1 < 3.1, "{variance:?}");
}

#[test]
fn a_value_too_large_to_write_out_is_refused() {
    assert_refused("repeat(repeat(0, 100000), 100000)", "10,000,000 items");
}

/// Plays that go deeper than n calls have chance 2^-n, so little need be left.
#[test]
fn recursion_without_a_bottom_is_followed_to_the_tolerance() {
    let source = "fn f() { if d2 == 1 { 0 } else { max(1, f()) } }; f()";
    let rest = last_output(source, Mode::Float).unwrap().rest;
    assert!(matches!(rest, Figure::Bounded { high, .. } if high.to_f64() < 1e-12), "{rest:?}");
    assert_refused("fn up(n) { if n > 0 { up(n) + [n] } else { [] } }; up(3)", "no play came");
}

#[test]
fn a_sum_that_no_play_asks_for_does_not_overflow() {
    let fractions =
        "let h = []; for i in 1..50 { h.push(1/i) }; if h.size() < 3 { h.sum() } else { h.min() }";
    assert_eq!(odds(fractions), "1/50");
    let large = "let h = bag(); h.add(10**10, 10**10); if d2 == 3 { h.sum() } else { h.size() }";
    assert_eq!(odds(large), "10000000000");
}

/// From deuce the server wins with p² / (p² + q²); the whole game is the textbook p⁴ (15 − 4p − 10p² / (1 − 2pq)).
#[test]
fn a_game_that_is_won_by_two_is_exact() {
    let game = "let (a, b) = (0, 0); while max(a, b) < 4 or abs(a - b) < 2 { if chance(2/3) { a += 1 } else { b += 1 } }; a > b";
    assert_eq!(odds(game), "false: 35/243, true: 208/243");
}

#[test]
fn a_loop_that_fills_the_scratch_space_keeps_the_lists_of_later_branches() {
    // The first turn adds two ones, and the others only turn the list round.
    let source = "let base = [d2, 5, 7]; let xs = base + [d3]
        for i in 1..9000 { xs = (xs + repeat(i % 3, 400))[0..5].reverse() }
        xs.sum() + base[0]";
    assert_eq!(odds(source), "17: 1/6, 18: 1/6, 19: 1/3, 20: 1/6, 21: 1/6");
}
