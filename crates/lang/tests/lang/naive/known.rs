//! The enumerator against answers that are known without it. These pin down what the front end
//! makes of each construct, too.

use dashu_ratio::RBig;

use super::{Estimate, Plays, Value};
use crate::checked;

/// Each outcome of the first output with its chance, or "fault".
fn odds(source: &str) -> String {
    let plays = Plays::tree(&checked(source, &[]), 200_000);
    if plays.has_fault() || plays.overflows() {
        return "fault".to_string();
    }
    crate::listed(plays.answer().distribution(0))
}

#[test]
fn small_models_have_their_known_odds() {
    for (source, expected) in crate::meanings() {
        assert_eq!(odds(&source), expected, "{source}");
    }
}

#[test]
fn a_cut_leaves_lower_bounds_and_a_rest() {
    let answer = Plays::tree(&checked("d6!", &[]), 100).answer();
    let listed = answer.outputs[0].values().fold(RBig::ZERO, |sum, p| sum + p);
    assert!(answer.rest > RBig::ZERO && listed + &answer.rest == RBig::ONE);
    assert_eq!(answer.outputs[0][&super::builtin::number(13)].to_string(), "1/216");
}

#[test]
fn going_round_finds_the_gamblers_ruin() {
    let source = "let x = 2; while x > 0 and x < 5 { x += pick([-1, 1]) }; x == 5";
    let estimate = Plays::graph(&checked(source, &[]), 1_000).estimate();
    assert!((estimate.outputs[0][&Value::Bool(true)] - 0.4).abs() < 1e-12);
    assert!(estimate.rest < 1e-12);
}

/// Stopping on 4 or more is worth v = 15/6 + (1/2)(4/5)v = 25/6, and going on (4/5)v = 10/3.
#[test]
fn going_round_finds_a_best_stopping_rule() {
    let source = "maximize
        loop { let x = d6; if choose([true, false]) { return x }; if chance(1/5) { return 0 } }";
    let (value, _) = Plays::graph(&checked(source, &[]), 1_000).best_value().unwrap();
    assert!((value - 25.0 / 6.0).abs() < 1e-9);
}

#[test]
fn three_dice_have_their_textbook_moments() {
    let plays = Plays::tree(&checked("3d6", &[]), 1_000);
    let (mean, variance) = plays.answer().moments(0).unwrap();
    assert!(plays.is_complete());
    assert_eq!([mean.to_string(), variance.to_string()], ["21/2", "35/4"]);
}

#[test]
fn going_round_finds_endless_play() {
    let source = "let x = d4; while x == 1 { }; x";
    let estimate: Estimate = Plays::graph(&checked(source, &[]), 100).estimate();
    assert_eq!((estimate.endless, estimate.rest), (0.25, 0.0));
}

#[test]
fn a_stall_is_worth_the_tally() {
    for (source, expected) in [
        ("let x = -3; while choose([true, false]) { }; x - 1", -3.0),
        ("let x = -3; while choose([true, false]) { }; x + 1", -2.0),
        ("let x = d2; while oppose([true, false]) { }; x + 1", 1.5),
        ("let x = 0; if choose([true, false]) { x += 5; loop { } }; x + 1", 5.0),
    ] {
        let plays = Plays::graph(&checked(&format!("maximize; {source}"), &[]), 100);
        assert_eq!(plays.best_value().unwrap().0, expected, "{source}");
    }
}
