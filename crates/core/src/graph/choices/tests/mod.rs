mod naive;
mod random;
mod streaming;

use std::rc::Rc;

use dashu_ratio::RBig;
use naive::{Game, end};

use super::*;
use crate::Player::{Chance, Maximizer, Minimizer};
use crate::{Detail, End, Exact, Float, Mass, Odds, Player, Via, Weight, Wide};

fn solve<W: Choosing>(game: &Game) -> Result<BestPlay<W>, ChoiceError> {
    let (graph, worth) = game.graph();
    best_play(&graph, 0, &worth, &Meter::new(&Control::default(), None))
}

fn ratio(num: i64, den: u64) -> RBig {
    RBig::from_parts(num.into(), den.into())
}

fn exactly(wide: Wide) -> RBig {
    RBig::try_from(wide.mantissa).unwrap() * ratio(2, 1).pow(wide.exponent as isize)
}

fn assert_covers(found: &Float, expected: &RBig) {
    let (low, high) = (exactly(found.low()), exactly(found.high()));
    assert!(low <= *expected && *expected <= high, "{found:?} is not {expected}");
    let size =
        if low <= RBig::ZERO && high >= RBig::ZERO { RBig::ONE } else { high.clone().max(-&low) };
    assert!(high - low <= size * ratio(1, 1_000_000_000), "{found:?} is vague");
}

/// An option without chance or tally.
fn go(to: To) -> Vec<naive::Edge> {
    vec![(to, 1, 0)]
}

fn check(game: &Game, picks: &[u32], value: RBig) {
    let (exact, float) = (solve::<Exact>(game).unwrap(), solve::<Float>(game).unwrap());
    assert_eq!((&exact.picks[..], exact.value.to_fraction()), (picks, value.clone()));
    assert_eq!(float.picks, picks);
    assert_covers(&float.value, &value);
}

#[test]
fn ties_go_to_the_first_option_that_does_not_circle() {
    let nodes = vec![
        (Maximizer, vec![go(To::Node(0)), go(To::End(End::ENDLESS)), go(To::Node(1)), go(end(0))]),
        (Maximizer, vec![go(To::Node(0)), go(To::Node(2)), go(end(0))]),
        (Maximizer, vec![go(end(0)), go(end(0))]),
    ];
    check(&Game { nodes, worth: vec![0] }, &[2, 1, 0], RBig::ZERO);
}

#[test]
fn the_winner_does_not_leave_it_to_the_loser_to_end_the_game() {
    let passes = |player, to| (player, vec![go(To::Node(to)), go(end(0))]);
    let game = Game { nodes: vec![passes(Maximizer, 1), passes(Minimizer, 0)], worth: vec![1] };
    check(&game, &[1, 0], RBig::ONE);
}

#[test]
fn both_arithmetics_close_an_opening_to_stall_alike() {
    let nodes = vec![
        (Maximizer, vec![go(To::Node(1)), go(end(0))]),
        (Minimizer, vec![go(end(0)), go(To::Node(2))]),
        (Maximizer, vec![go(To::Node(0)), go(To::Node(3))]),
        (Chance, vec![go(end(0))]),
    ];
    check(&Game { nodes, worth: vec![2] }, &[1, 0, 0, 0], ratio(2, 1));
}

#[test]
fn a_gain_too_small_for_floats_is_found_exactly_and_flagged_in_floats() {
    let bet = |wins| vec![(end(0), wins, 0), (end(1), 1 << 60, 0), (To::Node(0), 1 << 60, 0)];
    let game = Game {
        nodes: vec![(Maximizer, vec![bet(1 << 60), bet((1 << 60) + 1)])],
        worth: vec![1, 0],
    };
    let (exact, float) = (solve::<Exact>(&game).unwrap(), solve::<Float>(&game).unwrap());
    let best = ratio((1 << 60) + 1, (1 << 61) + 1);
    assert_eq!((exact.picks, exact.value.to_fraction()), (vec![1], best.clone()));
    assert_covers(&float.value, &best);
    assert_eq!(float.too_close, Some(0));
}

#[test]
fn chances_far_below_a_double_are_still_compared() {
    let length = 3000;
    let node = |at: u32| {
        let next = if at + 1 == length { end(0) } else { To::Node(at + 1) };
        let again = (To::Node(at), u64::from(at % 2), 0);
        let step =
            |losses| [(next, 1, 0), (end(1), losses, 0), again][..2 + again.1 as usize].to_vec();
        (Maximizer, vec![step(2), step(1)])
    };
    let game = Game { nodes: (0..length).map(node).collect(), worth: vec![1, 0] };
    check(&game, &vec![1; length as usize], ratio(1, 2).pow(length as isize));
}

/// Bets of 1 or 2 on the way from the middle to 0 or to `top`, won with these odds.
fn betting(top: u32, wins: u64, losses: u64, worth: Vec<i64>) -> Game {
    let to = |purse: u32| match purse {
        0 => end(0),
        _ if purse == top => end(1),
        _ => To::Node((purse - 1 + top / 2) % (top - 1)),
    };
    let mut nodes = vec![(Chance, Vec::new()); top as usize - 1];
    for purse in 1..top {
        let bet = |bet| vec![(to(purse + bet), wins, 0), (to(purse - bet), losses, 0)];
        let To::Node(node) = to(purse) else { unreachable!() };
        nodes[node as usize] = (Maximizer, (1..=purse.min(top - purse).min(2)).map(bet).collect());
    }
    Game { nodes, worth }
}

#[test]
fn every_bet_in_a_fair_game_is_as_good() {
    check(&betting(300, 1, 1, vec![0, 1]), &[0; 299], ratio(1, 2));
}

#[test]
fn a_sure_win_is_bounded_however_long_it_can_be_put_off() {
    let node = |at: u32| {
        let next = if at == 199 { end(0) } else { To::Node(at + 1) };
        (Maximizer, vec![vec![(next, 1, 0), (To::Node(0), 2, 0)], go(next)])
    };
    check(&Game { nodes: (0..200).map(node).collect(), worth: vec![7] }, &[0; 200], ratio(7, 1));
}

#[test]
fn a_random_change_in_the_tally_counts_by_its_mean() {
    for detail in [Detail::Outcomes, Detail::Moments] {
        let options = vec![vec![(end(0), 1, 2)], vec![(end(0), 1, 1), (To::Node(0), 1, 0)]];
        let (mut graph, worth) = Game { nodes: vec![(Maximizer, options)], worth: vec![0] }.graph();
        let half = Exact::of(Odds::new(1, 2));
        let factor = Mass::of_terms(vec![(-1, half.clone()), (6, half.clone())], detail);
        graph.vias[2] = Via { odds: Odds::new(1, 2), shift: 1, factor: Some(Rc::new(factor)) };
        let best = best_play(&graph, 0, &worth, &Meter::new(&Control::default(), None)).unwrap();
        assert_eq!((best.picks, best.value.to_fraction()), (vec![1], ratio(9, 2)));
    }
}
