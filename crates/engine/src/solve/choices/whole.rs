//! Storing a game with choices whole, and solving its graph.

use foldhash::HashMap;
use oddsmith_core::forward::Horizon;
use oddsmith_core::graph::{self, ChoiceError, Explorer, Graph};
use oddsmith_core::{Detail, End, Halt, Mass, Meter, Odds, Player};

use super::large::Shortcuts;
use super::output::{two_ends, value_fixes_all};
use super::unbounded::FIRST_LOOK;
use super::{Attempt, Search, Solved, choices};
use crate::ir::Span;
use crate::opt::Seen;
use crate::runtime::{Heap, Key, Unpacker};
use crate::solution::{BestPlay, Failure};
use crate::solve::decisions::{Opening, decision};
use crate::solve::figures::{self, Arithmetic};
use crate::solve::refusal;
use crate::vm::{Census, Machine, Solver, Strategy, Trouble};

/// In a smaller game the outcomes are quickly found by following play, with tighter bounds.
pub const LARGE: usize = 10_000;

impl Search<'_> {
    pub(super) fn attempt<W: Shortcuts>(
        &self,
        heap: &mut Heap,
        seen: &HashMap<usize, Seen>,
        budget: Option<u64>,
    ) -> Attempt {
        let (question, no_strategy) = (self.job.question, Strategy::default());
        let meter = Meter::new(self.job.control, budget);
        let most_states = self.cut.unwrap_or(self.most_states());
        let settings = self.settings();
        let mut solver = Solver::<W>::new(&self.codes, heap, &meter, settings, &no_strategy);
        solver.census = question.stats.then(Census::default);
        let (mut machine, mut explorer) = (Machine::new(&mut solver, 0), Explorer::default());
        explorer.node(machine.start(&[]));
        let is_large = self.cut.is_none()
            && !self.keeps_strategy()
            && !explorer.explore(
                &mut machine,
                question.large_game.min(most_states),
                &meter,
                |_, _| true,
            )?;
        if is_large
            && let Some(solved) = self.shortcut(&mut machine, &mut explorer, seen, budget)?
        {
            return Ok(Ok(solved));
        }
        machine.joins_choices = is_large;
        let whole =
            explorer.explore(&mut machine, most_states.min(FIRST_LOOK), &meter, |_, _| true)?
                || !self.looks_endless(&explorer)
                    && explorer.explore(&mut machine, most_states, &meter, |_, _| true)?;
        let (mut graph, states) = explorer.into_parts();
        if !whole {
            graph.close();
        }
        if self.cut.is_none_or(|cut| cut == usize::MAX)
            && (!whole || settings.horizon != Horizon::Finite && graph.has_edge_to(End::REST))
        {
            return Err(Trouble::Bottomless);
        }
        // What is observed comes before every choice, so it cannot change which option is best.
        let observes = graph.has_edge_to(End::DISCARDED);
        let best = match graph::best_play(&graph, 0, &self.worths(&machine), &meter) {
            Ok(best) => best,
            Err(ChoiceError::Halt(halt)) => return Err(halt.into()),
            Err(error) => return Ok(Err(self.refused(&error, &states, &mut machine)?)),
        };
        let part = Odds::new(1, self.scale as u64);
        let mut value = best.value.scaled(part);
        let choice_nodes =
            || (0..graph.node_count() as u32).filter(|&node| graph.player(node) != Player::Chance);
        let first_met = match &question.situation[..] {
            [] => Opening::of(&graph, |node| Unpacker::new(&states[node as usize]).word()),
            situation => match Opening::at(situation, choice_nodes(), |node| {
                decision(&mut machine, &states[node as usize], Vec::new(), 0, seen)
            })? {
                Ok(found) => found,
                Err(failure) => return Ok(Err(failure)),
            },
        };
        let mut decision = |node: u32, so_far: i64| {
            let worth = |option: u32| {
                let mut worth = best.worth_of(&graph, option)?;
                worth.add(&W::whole(so_far));
                worth.scaled(part).figure()
            };
            let worths = graph.options(node).map(worth).collect();
            decision(
                &mut machine,
                &states[node as usize],
                worths,
                best.picks[node as usize] as usize,
                seen,
            )
        };
        let opening = first_met
            .shown()
            .map(|(node, so_far)| decision(node, so_far))
            .collect::<Result<_, _>>()?;
        let rows = choice_nodes()
            .filter(|_| question.strategy)
            .map(|node| decision(node, 0))
            .collect::<Result<_, _>>()?;
        let inline =
            |at: usize| self.codes[0].places[at].state.iter().map(|held| held.inline).collect();
        let strategy = Strategy {
            sites: choices(&self.codes[0]).map(|(id, at)| (id, (at as u32, inline(at)))).collect(),
            picks: choice_nodes()
                .filter(|_| self.wants_strategy)
                .map(|node| (states[node as usize].clone(), best.picks[node as usize]))
                .collect(),
            is_partial: self.cut.is_some_and(|cut| cut < usize::MAX),
            learned: None,
        };
        let too_close = best.too_close.map(|node| span_of(&states[node as usize], &mut machine));
        let warnings = self.warnings(best.stalls, too_close.transpose()?);
        let worths = self.worths(&machine);
        let tallies = graph.vias.iter().any(|via| via.tallies());
        let plays =
            |player| (0..graph.node_count() as u32).any(|node| graph.player(node) == player);
        let ending_is_contested =
            best.may_be_endless && plays(Player::Minimizer) && plays(Player::Maximizer);
        let is_fixed = !observes && !tallies && !ending_is_contested && value_fixes_all(&worths);
        let depends_on_ties = best.has_ties && !is_fixed && best.too_close.is_none();
        graph.follow(&best.picks);
        let surely_ends = !best.may_be_endless && !observes;
        let two_ends = (surely_ends && !tallies && graph.node_count() >= LARGE)
            .then(|| two_ends(&graph.ends_from(0), &worths, &best.value))
            .flatten();
        drop((best, states));
        if observes {
            match given_evidence(value, &graph, part, &meter)? {
                Some(given) => value = given,
                None => return Ok(Err(figures::nothing_satisfies())),
            }
        }
        let output = || match two_ends {
            Some(ends) => self.output_of(ends, &machine),
            None => self.output_along(&graph, &machine),
        };
        let first = match self.wants_first.then(output).transpose()?.transpose() {
            Ok(first) => first,
            Err(failure) => return Ok(Err(failure)),
        };
        let stats = self.stats(&mut solver);
        let value = value.figure().ok_or(Halt::NotInvertible)?;
        Ok(Ok(Solved {
            best: BestPlay { strategy: rows, ..self.best_play(value, &first_met, opening) },
            strategy,
            first,
            warnings,
            stats,
            depends_on_ties,
        }))
    }

    fn refused<W: Arithmetic>(
        &self,
        error: &ChoiceError,
        states: &[Key],
        machine: &mut Machine<W>,
    ) -> Result<Failure, Trouble> {
        let bound = "end the game after so many turns, or put a ceiling on what can be won or lost";
        Ok(match error {
            ChoiceError::RisesAndFalls { node } => refusal(
                "a player can keep the game going here for ever while the goal both rises and falls, so play has no worth to compare",
                Some(span_of(&states[*node as usize], machine)?),
                bound,
            ),
            ChoiceError::Infinite => refusal(
                "the best value is infinite: play can go on for ever while the goal keeps moving",
                Some(self.goal.1),
                bound,
            ),
            _ => refusal(
                "the best value is undefined: it is infinitely good in some plays and infinitely bad in others",
                Some(self.goal.1),
                bound,
            ),
        })
    }
}

/// Of the choice that is made in a state.
pub fn span_of<W: Arithmetic>(state: &Key, machine: &mut Machine<W>) -> Result<Span, Trouble> {
    Ok(machine.code.unit.code[machine.choice_of(state)?.site()].span)
}

/// The worth of the plays that are not discarded, from that of all plays; none if there are none.
fn given_evidence<W: Arithmetic>(
    mut value: W,
    graph: &Graph<W>,
    part: Odds,
    meter: &Meter,
) -> Result<Option<W>, Halt> {
    let mut ends = graph::flow(graph, vec![(0, Mass::certain())], Detail::Moments, meter)?.ends;
    let [_, tallied, _] = std::mem::take(&mut ends[End::DISCARDED.index()]).moments();
    value.sub(&tallied.scaled(part));
    let mut kept = Mass::None;
    ends.iter().for_each(|mass| kept.add(mass, Detail::Moments));
    (!kept.is_none())
        .then(|| Ok(value.mul(&kept.total().inverse().ok_or(Halt::NotInvertible)?)))
        .transpose()
}
