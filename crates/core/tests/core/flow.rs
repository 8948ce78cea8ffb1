use dashu_int::UBig;
use dashu_ratio::RBig;
use oddsmith_core::graph::{Flow, To, components, flow};
use oddsmith_core::{Detail, End, Exact, Float, Halt, Mass, Residue, Weight};

use crate::graphs::*;
use crate::reference::*;

fn run<W: Weight>(nodes: &[Vec<Arrow>], start: u32, detail: Detail) -> Result<Flow<W>, Halt> {
    metered(|meter| flow(&build(nodes, detail), vec![(start, Mass::certain())], detail, meter))
}

#[test]
fn components_are_the_classes_of_mutual_reach_in_order() {
    for seed in 0..500 {
        let nodes = random_graph(&mut Random::new(seed), |_, _, _| 0);
        let (graph, reach) = (build::<Float>(&nodes, Detail::Outcomes), closure(&nodes));
        let parts = components(nodes.len(), |node| graph.chance_successors(node));
        assert_eq!(parts.iter().map(<[u32]>::len).sum::<usize>(), nodes.len());
        for (index, part) in parts.iter().enumerate() {
            assert!(part.iter().all(|&node| parts.of(node) as usize == index));
        }
        for (a, b) in (0..nodes.len()).flat_map(|a| (0..nodes.len()).map(move |b| (a, b))) {
            let (of_a, of_b) = (parts.of(a as u32), parts.of(b as u32));
            assert_eq!(of_a == of_b, reach[a][b] && reach[b][a]);
            assert!(!reach[a][b] || of_b <= of_a);
        }
    }
}

/// Gives whether the graph could be solved in that detail.
fn check<W: Weight>(nodes: &[Vec<Arrow>], detail: Detail) -> bool {
    Residue::modulo(PRIME, || {
        let found = match run::<W>(nodes, 0, detail) {
            Err(Halt::UnboundedTally) => return false,
            found => found.unwrap(),
        };
        let open = (0..nodes.len() as u32).filter(|&node| nodes[node as usize].is_empty());
        let mut endless = RBig::ONE;
        for goal in open.map(To::Node).chain([WIN, LOSS].map(To::End)) {
            let mass = match goal {
                To::End(end) => &found.ends[end.index()],
                To::Node(node) => found
                    .open
                    .iter()
                    .find(|open| open.0 == node)
                    .map_or(&Mass::None, |open| &open.1),
            };
            let truth = moments_at(nodes, goal);
            assert_eq!(mass.is_none(), truth[0].is_zero());
            assert!(detail == Detail::Moments || !matches!(mass, Mass::Moments(_)));
            assert_near(&mass.total(), &truth[0], 1e-11);
            mass.moments().iter().zip(&truth).for_each(|(found, truth)| assert_is(found, truth));
            endless -= &truth[0];
        }
        assert_eq!(found.ends[End::ENDLESS.index()].is_none(), endless.is_zero());
        assert_is(&found.ends[End::ENDLESS.index()].total(), &endless);
        true
    })
}

#[test]
fn random_graphs_agree_with_equations_solved_backwards() {
    for seed in 0..600 {
        let random = &mut Random::new(seed);
        let rarity = [1, 3, 30][random.below(3)];
        let nodes = random_graph(random, |random, from, to| {
            let tallies = to.is_none_or(|to| from == 0 && to > 2) || random.below(rarity) == 0;
            if tallies { random.between(-3, 3) } else { 0 }
        });
        let reach = closure(&nodes);
        let stops = |node: usize| {
            nodes[node].iter().all(|arrow| matches!(arrow.to, To::Node(_)))
                == nodes[node].is_empty()
        };
        let unbounded = (0..nodes.len()).any(|from| {
            let tallies_in_a_cycle = |arrow: &Arrow| {
                matches!(arrow.to, To::Node(to) if reach[to as usize][from])
                    && arrow.terms().iter().any(|term| term.0 != 0)
            };
            reach[0][from]
                && (0..nodes.len()).any(|to| reach[from][to] && stops(to))
                && nodes[from].iter().any(tallies_in_a_cycle)
        });
        for (detail, solvable) in [(Detail::Moments, true), (Detail::Outcomes, !unbounded)] {
            assert_eq!(check::<Exact>(&nodes, detail), solvable);
            assert_eq!(check::<Float>(&nodes, detail), solvable);
            assert_eq!(check::<Residue>(&nodes, detail), solvable);
        }
    }
}

#[test]
fn counting_turns_agrees_with_equations_solved_backwards() {
    for seed in 0..200 {
        let mut nodes = random_graph(&mut Random::new(seed), |_, _, _| 0);
        for arrow in nodes.iter_mut().flatten() {
            (arrow.shift, arrow.factor) = ([1, -3][seed as usize % 2], Vec::new());
        }
        assert!(check::<Exact>(&nodes, Detail::Moments) && check::<Float>(&nodes, Detail::Moments));
    }
}

fn over_both_ends<W: Weight>(mut found: Flow<W>) -> [W; 3] {
    let mut mass = std::mem::take(&mut found.ends[WIN.index()]);
    mass.add(&found.ends[LOSS.index()], Detail::Moments);
    mass.moments()
}

/// From the middle of 2n, the mean is n² and the variance 2n²(n² − 1)/3.
#[test]
fn a_long_fair_ruin_has_the_known_mean_and_variance() {
    let (nodes, square) = (ruin(100_000, 1, 2), RBig::from(2_500_000_000u64));
    let second = &square * (&square - RBig::ONE) * ratio(2, 3) + &square * &square;
    let exact = over_both_ends(run::<Exact>(&nodes, 49_999, Detail::Moments).unwrap());
    let float = over_both_ends(run::<Float>(&nodes, 49_999, Detail::Moments).unwrap());
    for (power, truth) in [RBig::ONE, square, second].iter().enumerate() {
        assert_is(&exact[power], truth);
        assert_near(&float[power], truth, 1e-8);
    }
}

#[test]
fn an_unfair_ruin_keeps_its_digits_however_unlikely_the_win() {
    for half in [500, 50_000] {
        let (win, lose) = (UBig::from(18u8).pow(half), UBig::from(19u8).pow(half));
        let truth = RBig::from_parts(win.clone().into(), win + lose);
        let (nodes, start) = (ruin(2 * half as u32, 18, 37), half as u32 - 1);
        let found = run::<Float>(&nodes, start, Detail::Moments).unwrap();
        assert_near(&found.ends[WIN.index()].total(), &truth, 1e-8);
        if half == 500 {
            let found = run::<Exact>(&nodes, start, Detail::Moments).unwrap();
            assert_is(&found.ends[WIN.index()].total(), &truth);
        }
    }
}

#[test]
fn the_haddad_monmege_chain_does_not_fool_floats() {
    for n in [100, 5000] {
        let mut nodes = ruin(2 * n, 1, 2);
        for (state, arrows) in (1..).zip(&mut nodes) {
            arrows.iter_mut().for_each(|arrow| arrow.shift = 0);
            if state == n {
                (arrows[0].odds.num, arrows[1].odds.num) = (3, 7);
                arrows.iter_mut().for_each(|arrow| arrow.odds.den = 10);
            } else {
                arrows[usize::from(state > n)].to = To::Node(n - 1);
            }
        }
        let found = run::<Float>(&nodes, n - 1, Detail::Outcomes).unwrap();
        assert_near(&found.ends[LOSS.index()].total(), &ratio(7, 10), 1e-9);
        let found = run::<Exact>(&nodes, n - 1, Detail::Outcomes).unwrap();
        assert_is(&found.ends[LOSS.index()].total(), &ratio(7, 10));
    }
}

#[test]
fn the_three_arithmetics_agree_on_a_grid() {
    let nodes = walk(&[29, 29]);
    let exact = over_both_ends(run::<Exact>(&nodes, 420, Detail::Moments).unwrap());
    let float = over_both_ends(run::<Float>(&nodes, 420, Detail::Moments).unwrap());
    assert_is(&exact[0], &RBig::ONE);
    Residue::modulo(PRIME, || {
        let residue = over_both_ends(run::<Residue>(&nodes, 420, Detail::Moments).unwrap());
        for (power, exact) in exact.iter().enumerate() {
            assert_near(&float[power], &exact.to_fraction(), 1e-10);
            assert_is(&residue[power], &exact.to_fraction());
        }
    });
}
