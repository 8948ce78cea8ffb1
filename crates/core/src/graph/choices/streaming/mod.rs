//! Best play in floats, without storing the game's edges.
//!
//! A depth-first search finishes each component after all that it leads to. So a component is solved
//! at once, and only a value and a pick are kept of each state. A second thread does the solving, in
//! the same order as one thread would.

mod search;
mod states;
mod values;

use std::collections::VecDeque;
use std::sync::mpsc;

use foldhash::HashSet;
use search::{FINISHED, Part, Search};
pub use states::Packed;
use states::States;
use values::{IS_TOO_CLOSE, MEETS_TIE, MEETS_TOO_CLOSE, Values};

use super::goal::Step;
use crate::graph::{Explorer, Graph, To};
use crate::{End, Float, Game, Halt, Meter, Moves, Player, Stage, Target, Weight};

/// Parts that may wait for the solving thread.
const WAITING_PARTS: usize = 8;

/// The values and picks of a game in which best play surely ends. Its methods take a root, or a state
/// that one leads to.
pub struct Streamed {
    states: States,
    values: Values,
    /// Whether any move changes the tally.
    pub tallies: bool,
}

impl Streamed {
    /// Solves all that the `roots` lead to. None where the game must be stored whole: if best play may
    /// never end, if plays are discarded or left unexplored, or once `gives_up` says so, given how many
    /// states have been stepped and how many of those are not finished.
    pub fn solve<G: Game<Float, State: Packed>>(
        game: &mut G,
        roots: &[G::State],
        worth: impl Fn(&G, End) -> Float,
        gives_up: impl Fn(usize, usize) -> bool,
        meter: &Meter,
    ) -> Result<Option<Streamed>, G::Error> {
        let (mut search, mut values) = (Search::new(), Values::default());
        let mut feed =
            |take: &mut dyn FnMut(Part) -> Result<bool, Halt>| -> Result<bool, G::Error> {
                let (mut vias, mut ends) = (0, 0);
                let mut hand_on = |search: &mut Search<G::State>, game: &G| {
                    let mut part = search.take_part();
                    part.steps = search.vias[vias..].iter().map(Step::tallied).collect();
                    part.worths =
                        (ends..search.end_count).map(|end| worth(game, End(end as u32))).collect();
                    (vias, ends) = (search.vias.len(), search.end_count);
                    Ok::<_, Halt>(!search.leaks && (part.graph.node_count() == 0 || take(part)?))
                };
                for root in roots {
                    search.begin(game, root, meter)?;
                    while search.advance(game, meter)? {
                        let bytes = search.bytes() + search.stepped * Values::BYTES_A_STATE;
                        meter.control.allow(bytes as u64).map_err(Halt::from)?;
                        if !search.has_room()
                            || gives_up(search.stepped, search.open())
                            || search.has_full_part() && !hand_on(&mut search, game)?
                        {
                            return Ok(false);
                        }
                    }
                }
                Ok(hand_on(&mut search, game)?)
            };
        let is_solved = if crate::threads() == 1 {
            feed(&mut |part| values.solve(part, meter))?
        } else {
            let (sender, parts) = mpsc::sync_channel(WAITING_PARTS);
            let (control, values) = (meter.control, &mut values);
            std::thread::scope(|scope| {
                let solver = scope.spawn(move || {
                    let meter = Meter::new(control, None);
                    let mut results = parts.iter().map(|part: Part| {
                        meter.states.set(part.stepped as u64);
                        values.solve(part, &meter)
                    });
                    results.find(|result| *result != Ok(true)).unwrap_or(Ok(true))
                });
                let fed = feed(&mut move |part| Ok(sender.send(part).is_ok()));
                // What the solver met came earlier in the search.
                let solved = solver.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                Ok::<_, G::Error>(solved? && fed?)
            })?
        };
        let tallies = search.vias.iter().any(|via| via.tallies());
        Ok(is_solved.then_some(Streamed { states: search.states, values, tallies }))
    }

    /// By end.
    pub fn worths(&self) -> &[Float] {
        &self.values.worths
    }

    pub fn value(&mut self, state: &impl Packed) -> Float {
        let number = self.number(state);
        self.values.value(To::Node(number))
    }

    /// Whether best play comes to a choice whose best options lead to different places.
    pub fn has_ties(&mut self, state: &impl Packed) -> bool {
        self.ties(state) & MEETS_TIE != 0
    }

    /// What each option is worth, and the one that is taken.
    pub fn options<G: Game<Float, State: Packed>>(
        &mut self,
        game: &mut G,
        state: &G::State,
    ) -> Result<(Vec<Float>, usize), G::Error> {
        let mut moves = Moves::default();
        game.step(state, &mut moves)?;
        let mut worths = vec![Float::zero(); moves.option_ends.len()];
        for (index, next) in moves.list.iter().enumerate() {
            let value = match &next.to {
                Target::State(state) => self.value(state),
                Target::End(end) => self.values.value(To::End(*end)),
            };
            let (step, option) =
                (Step::tallied(&next.via), moves.option_ends.partition_point(|&end| end <= index));
            step.carry(&mut worths[option], &value);
            step.gain.iter().for_each(|gain| worths[option].add(gain));
        }
        let number = self.number(state);
        Ok((worths, self.values.pick(number)))
    }

    /// The nearest state that best play comes to, whose options floats could not rank.
    pub fn too_close<G: Game<Float, State: Packed>>(
        &mut self,
        game: &mut G,
        start: &G::State,
    ) -> Result<Option<G::State>, G::Error> {
        let (mut seen, mut waiting) = (HashSet::default(), VecDeque::from([start.clone()]));
        let (mut played, mut moves) = (Played { game, solved: self }, Moves::default());
        while let Some(state) = waiting.pop_front() {
            let ties = played.solved.ties(&state);
            if ties & IS_TOO_CLOSE != 0 {
                return Ok(Some(state));
            } else if ties & MEETS_TOO_CLOSE != 0 && seen.insert(state.clone()) {
                moves.clear();
                played.step(&state, &mut moves)?;
                waiting.extend(moves.list.drain(..).filter_map(|next| match next.to {
                    Target::State(state) => Some(state),
                    Target::End(_) => None,
                }));
            }
        }
        Ok(None)
    }

    /// The graph of the plays that best play makes from `start`, which is its node 0.
    pub fn played<G: Game<Float, State: Packed>>(
        mut self,
        game: &mut G,
        start: G::State,
        meter: &Meter,
    ) -> Result<Graph<Float>, G::Error> {
        let mut explorer = Explorer::default();
        explorer.node(start);
        explorer
            .explore(&mut Played { game, solved: &mut self }, usize::MAX, meter, |_, _| true)?;
        Ok(explorer.into_parts().0)
    }

    fn number(&mut self, state: &impl Packed) -> u32 {
        let record = self.states.record(state, States::hash(state));
        self.states.mark(record).checked_sub(FINISHED).expect("the search finished this state")
    }

    fn ties(&mut self, state: &impl Packed) -> u8 {
        let number = self.number(state);
        self.values.ties[number as usize]
    }
}

/// A game in which every choice is made as best play makes it.
struct Played<'a, G> {
    game: &'a mut G,
    solved: &'a mut Streamed,
}

impl<G: Game<Float, State: Packed>> Game<Float> for Played<'_, G> {
    type State = G::State;
    type Error = G::Error;

    fn step(
        &mut self,
        state: &G::State,
        moves: &mut Moves<G::State, Float>,
    ) -> Result<(), G::Error> {
        self.game.step(state, moves)?;
        if moves.option_ends.len() > 1 {
            let number = self.solved.number(state);
            let pick = self.solved.values.pick(number);
            moves.list.truncate(moves.option_ends[pick]);
            moves.list.drain(..pick.checked_sub(1).map_or(0, |before| moves.option_ends[before]));
        }
        moves.option_ends.clear();
        moves.player = Player::Chance;
        Ok(())
    }

    #[inline(always)]
    fn foresee<'s>(&mut self, place: usize, row: impl Fn(usize) -> Option<&'s G::State>)
    where
        G::State: 's,
    {
        self.game.foresee(place, row);
    }

    fn features(&self, state: &G::State, features: &mut Vec<i64>) -> Stage {
        self.game.features(state, features)
    }
}
