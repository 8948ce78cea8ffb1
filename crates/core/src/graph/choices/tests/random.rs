//! Holds best play to trying every pair of strategies.

use std::collections::BTreeMap;

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use super::naive::Payoff;
use super::*;

pub fn random_game(random: &mut Xoshiro256PlusPlus, most_nodes: u64) -> Game {
    let mut below = |n: u64| random.next_u64() % n;
    let count = 1 + below(most_nodes);
    let players = [[Maximizer; 2], [Minimizer; 2], [Maximizer, Minimizer], [Maximizer, Minimizer]];
    let shifts = [[0, 0], [0, 0], [1, 2], [-1, -2], [1, -1], [2, -1]];
    let (players, shifts) = (players[below(4) as usize], shifts[below(6) as usize]);
    let (ending, tallying, branching) = (2 + below(5), 2 + below(5), 1 + below(3));
    let mut nodes = Vec::new();
    for _ in 0..count {
        let (player, options) = match below(5) {
            0 => (Chance, 1),
            _ => (players[below(2) as usize], 2 + below(4) / 3),
        };
        let mut all = vec![Vec::new(); options as usize];
        for edges in &mut all {
            for _ in 0..1 + below(branching) {
                let to = match (below(ending), below(8)) {
                    (0, 0) => To::End(End::ENDLESS),
                    (0, _) => end(below(3) as u32),
                    _ => To::Node(below(count) as u32),
                };
                let shift = if below(tallying) == 0 { shifts[below(2) as usize] } else { 0 };
                edges.push((to, 1 + below(2), shift));
            }
        }
        nodes.push((player, all));
    }
    Game { nodes, worth: (0..3).map(|_| below(5) as i64 - 2).collect() }
}

/// The picks of one player alone.
fn own(game: &Game, picks: &[u32], player: Player) -> Vec<u32> {
    game.nodes.iter().zip(picks).filter(|pair| pair.0.0 == player).map(|pair| *pair.1).collect()
}

/// The most that the maximizer can be sure of. None if some strategies have no payoff.
fn value(game: &Game, start: usize) -> Option<Payoff> {
    let mut worst = BTreeMap::new();
    for picks in game.strategies() {
        let payoff = Some(game.payoff(&picks, start)).filter(|p| *p != Payoff::Undefined)?;
        let known = worst.entry(own(game, &picks, Maximizer)).or_insert(Payoff::PlusInfinity);
        *known = payoff.min(known.clone());
    }
    worst.into_values().max()
}

/// Checks that neither player gains by leaving `picks`, and with one player that no strategy as
/// good is likelier to end.
fn assert_best(game: &Game, best: &BestPlay<Exact>) {
    let (picks, graph) = (&best.picks[..], game.graph::<Exact>().0);
    let known = value(game, 0);
    let value = Payoff::Finite(best.value.to_fraction());
    assert!(known.is_none_or(|known| known == value), "{game:?}");
    assert_eq!(game.payoff(picks, 0), value, "{game:?}");
    let alone = [Maximizer, Minimizer].iter().any(|&player| own(game, picks, player).is_empty());
    for other in game.strategies() {
        let payoff = game.payoff(&other, 0);
        let keeps = |player| own(game, &other, player) == own(game, picks, player);
        // There are no picks to speak of where the value is infinite.
        let finite =
            |node: usize| best.finite[(graph.options(node as u32).start + other[node]) as usize];
        if game.reached(&other, 0).into_iter().all(finite) {
            assert!(!keeps(Maximizer) || payoff >= value, "{game:?} {picks:?} {other:?}");
            assert!(!keeps(Minimizer) || payoff <= value, "{game:?} {picks:?} {other:?}");
        }
        if alone && payoff == value {
            assert!(game.ending(&other, 0) <= game.ending(picks, 0), "{game:?} {picks:?}");
        }
    }
}

/// Gives which kind of answer the game has.
fn check(game: &Game) -> &'static str {
    let (exact, float) = (solve::<Exact>(game), solve::<Float>(game));
    assert_eq!(exact.as_ref().err(), float.as_ref().err(), "{game:?}");
    let refused = matches!(exact, Err(ChoiceError::RisesAndFalls { .. }));
    assert_eq!(refused, game.rises_and_falls(), "{game:?}");
    if refused {
        return "refused";
    }
    let (Ok(exact), Ok(float)) = (&exact, float) else {
        match value(game, 0) {
            None => assert!(!matches!(exact, Err(ChoiceError::Halt(_))), "{game:?}"),
            Some(Payoff::Finite(value)) => panic!("{game:?} is worth {value}"),
            Some(_) => assert_eq!(exact.err(), Some(ChoiceError::Infinite), "{game:?}"),
        }
        return "not finite";
    };
    let best = exact.value.to_fraction();
    assert_best(game, exact);
    assert_covers(&float.value, &best);
    assert_eq!((&float.picks, float.stalls), (&exact.picks, exact.stalls), "{game:?}");
    assert_eq!(exact.too_close, None);

    let strategies = game.strategies();
    let ends_sooner = |node| {
        let own = game.ending(&exact.picks, node);
        own < RBig::ONE && strategies.iter().any(|other| game.ending(other, node) > own)
    };
    assert_eq!(
        exact.stalls,
        game.reached(&exact.picks, 0).into_iter().any(ends_sooner),
        "{game:?}"
    );

    let (mut graph, _) = game.graph::<Exact>();
    let options = graph.options(0);
    graph.follow(&exact.picks);
    for (option, edges) in options.zip(&game.nodes[0].1) {
        let mut opened = game.clone();
        opened.nodes.push((Chance, vec![edges.clone()]));
        let found = exact.worth_of(&graph, option).map(|worth| worth.to_fraction());
        match value(&opened, game.nodes.len()) {
            Some(Payoff::Finite(worth)) => assert_eq!(found, Some(worth), "{game:?}"),
            Some(_) => assert_eq!(found, None, "{game:?}"),
            None => {}
        }
    }
    if exact.stalls { "stalls" } else { "plain" }
}

#[test]
fn no_strategy_of_a_small_game_does_better() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(4);
    let mut kinds = BTreeMap::new();
    for _ in 0..1500 {
        *kinds.entry(check(&random_game(&mut random, 6))).or_insert(0) += 1;
    }
    assert!(kinds.len() == 4 && kinds.values().all(|&count| count >= 50), "{kinds:?}");
}

#[test]
fn floats_cover_the_exact_value_of_larger_games() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(5);
    for _ in 0..600 {
        let game = random_game(&mut random, 60);
        let (exact, float) = (solve::<Exact>(&game), solve::<Float>(&game));
        assert_eq!(exact.as_ref().err(), float.as_ref().err(), "{game:?}");
        if let (Ok(exact), Ok(float)) = (exact, float) {
            let best = exact.value.to_fraction();
            assert_covers(&float.value, &best);
            assert_eq!(game.payoff(&exact.picks, 0), Payoff::Finite(best), "{game:?}");
        }
    }
}
