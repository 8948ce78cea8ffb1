//! Holds a streamed solve to that of the whole graph.

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::SeedableRng;

use super::*;
use crate::graph::Explorer;
use crate::{Moves, Stage, Target};

impl Packed for u32 {
    fn write(&self, words: &mut Vec<u32>) {
        words.push(*self);
    }

    fn read(words: &[u32]) -> u32 {
        words[0]
    }
}

impl crate::Game<Float> for Graph<Float> {
    type State = u32;
    type Error = Halt;

    fn step(&mut self, &node: &u32, moves: &mut Moves<u32, Float>) -> Result<(), Halt> {
        moves.player = self.player(node);
        for option in self.options(node) {
            for edge in self.edges(option) {
                let to = match edge.to() {
                    To::Node(node) => Target::State(node),
                    To::End(end) => Target::End(end),
                };
                moves.push(to, self.vias[edge.via as usize].clone());
            }
            moves.end_option();
        }
        Ok(())
    }

    fn features(&self, _: &u32, _: &mut Vec<i64>) -> Stage {
        Stage::default()
    }
}

#[test]
fn a_streamed_game_has_the_exact_value_and_picks() {
    let (mut random, control) = (Xoshiro256PlusPlus::seed_from_u64(6), Control::default());
    let mut streamed = 0;
    for _ in 0..1500 {
        let mut game = random::random_game(&mut random, 30);
        let edges = game.nodes.iter_mut().flat_map(|node| &mut node.1).flatten();
        edges.filter(|edge| edge.0 == To::End(End::ENDLESS)).for_each(|edge| edge.0 = end(0));
        let ((mut graph, worth), meter) = (game.graph::<Float>(), Meter::new(&control, None));
        let solved =
            Streamed::solve(&mut graph, &[0], |_, end| worth[end.index()], |_, _| false, &meter);
        let Some(mut solved) = solved.unwrap() else { continue };
        let exact = solve::<Exact>(&game);
        // The whole graph may be refused for a cycle that play cannot come to.
        let Ok(exact) = exact else {
            assert!(matches!(exact, Err(ChoiceError::RisesAndFalls { .. })), "{game:?}");
            continue;
        };
        streamed += 1;
        assert_covers(&solved.value(&0), &exact.value.to_fraction());
        assert!(!exact.stalls, "{game:?}");
        // Exploring gives equal vias one number, by which options are known to be alike.
        let mut explorer = Explorer::default();
        explorer.node(0);
        explorer.explore(&mut graph, usize::MAX, &meter, |_, _| true).unwrap();
        let whole = best_play(&explorer.graph, 0, &worth, &meter).unwrap();
        assert_eq!(solved.has_ties(&0), whole.has_ties, "{game:?}");
        for node in game.reached(&exact.picks, 0) {
            let (_, pick) = solved.options(&mut graph, &(node as u32)).unwrap();
            assert_eq!(pick as u32, exact.picks[node], "{game:?}");
        }
    }
    assert!(streamed > 300, "{streamed}");
}
