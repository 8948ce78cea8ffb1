//! Single plays, roll by roll: the likeliest that end a certain way, all of them, or one at random.

use std::collections::BinaryHeap;

use foldhash::HashMap;
use oddsmith_core::forward::Horizon;
use oddsmith_core::{End, Exact, Halt, Meter, Moves, Random, Target, Value, Weight};

use super::situation::is_written_as;
use super::task::plain_settings;
use super::{AS_WRITTEN, Draft, Job, limit};
use crate::ir::Span;
use crate::opt;
use crate::runtime::Key;
use crate::solution::{Failure, Play, Plays};
use crate::vm::{self, Ending, Machine, Roll, Solver, Strategy, Trouble};

const WORK: u64 = 300_000_000;
const MOST_IN_A_TREE: usize = 200;
/// Beginnings of plays that are kept, at most.
const MOST_PATHS: usize = 1_000_000;
const LONGEST_SAMPLE: usize = 10_000;

/// The beginning of a play.
struct Path {
    to: Target<Key>,
    /// The path that this is one move longer than. The empty path is 0.
    before: usize,
    rolls: Vec<Roll>,
    chance: Exact,
}

/// `draft` follows the strategy, if the model has choices.
pub fn find(
    job: Job,
    mut draft: Draft,
    strategy: &Strategy,
    wanted: &Plays,
) -> Result<Vec<Play>, Failure> {
    opt::keep_outputs(&mut draft.main, &[job.question.output.unwrap_or(0)]);
    draft.optimiser.passes = draft.optimiser.passes.only(AS_WRITTEN);
    let units = draft.optimiser.compile(draft.main, None).units;
    let (codes, meter) =
        (vm::assemble(units, &draft.optimiser.heap), Meter::new(job.control, Some(WORK)));
    let settings =
        plain_settings(Horizon::Open { tolerance: job.question.tolerance, surely: false }, 1);
    let mut solver =
        Solver::<Exact>::new(&codes, &mut draft.optimiser.heap, &meter, settings, strategy);
    let mut machine = Machine::new(&mut solver, 0);
    let start = Path {
        to: Target::State(machine.start(&[])),
        before: 0,
        rolls: Vec::new(),
        chance: Exact::one(),
    };
    let mut search = Search { job, machine, paths: vec![start], found: Vec::new() };
    let searched = match wanted {
        Plays::Likeliest { outcome, count } => search.likeliest(Some(outcome), *count),
        Plays::All => search.likeliest(None, MOST_IN_A_TREE + 1),
        Plays::Sample { seed } => search.sample(Random::for_play(*seed, 0)),
    };
    let cut_short = searched.as_ref().is_err_and(|trouble| trouble.is(&Halt::OverBudget));
    match wanted {
        Plays::All if cut_short || search.found.len() > MOST_IN_A_TREE => Err(limit(
            "a tree may show 200 plays",
            "use smaller params, or ask for the likeliest plays of one outcome",
        )),
        _ if cut_short && search.found.is_empty() => Err(limit(
            "the plays are too long or too many to go through one by one",
            "use smaller params",
        )),
        _ if cut_short => Ok(search.found),
        _ => Ok(searched.map(|()| search.found)?),
    }
}

struct Search<'j, 's, 'a> {
    job: Job<'j>,
    machine: Machine<'s, 'a, Exact>,
    paths: Vec<Path>,
    found: Vec<Play>,
}

impl Search<'_, '_, '_> {
    /// Dijkstra's search. No state lies on more than `count` of the paths that matter.
    fn likeliest(&mut self, outcome: Option<&str>, count: usize) -> Result<(), Trouble> {
        let (mut queue, mut visits) =
            (BinaryHeap::from([(0, std::cmp::Reverse(0))]), HashMap::default());
        while let Some((_, std::cmp::Reverse(path))) =
            queue.pop().filter(|_| self.found.len() < count)
        {
            let Target::State(state) = self.paths[path].to.clone() else {
                let ends = self.outcome(path)?;
                if outcome.is_none_or(|text| {
                    ends.as_ref().is_some_and(|value| is_written_as(value, text))
                }) {
                    self.keep(path)?;
                }
                continue;
            };
            let seen = visits.entry(state.clone()).or_insert(0);
            *seen += 1;
            if *seen > count && outcome.is_none() {
                return Err(Halt::OverBudget.into());
            }
            if *seen <= count {
                for next in self.extend(path, &state, false)? {
                    queue.push((
                        (self.paths[next].chance.approx().log2() * 1e9).round() as i64,
                        std::cmp::Reverse(next),
                    ));
                }
            }
        }
        Ok(())
    }

    fn sample(&mut self, mut random: Random) -> Result<(), Trouble> {
        let mut path = 0;
        loop {
            path = match self.paths[path].to.clone() {
                Target::End(End::DISCARDED) => {
                    self.paths.truncate(1);
                    0
                }
                Target::State(state) if path < LONGEST_SAMPLE => {
                    let (next, so_far) =
                        (self.extend(path, &state, true)?, self.paths[path].chance.approx().log2());
                    let taken =
                        next.start
                            + random.pick(next.clone().map(|next| {
                                (self.paths[next].chance.approx().log2() - so_far).exp2()
                            }));
                    self.paths.swap(next.start, taken);
                    self.paths.truncate(next.start + 1);
                    next.start
                }
                Target::State(_) => return Err(Halt::OverBudget.into()),
                Target::End(_) => return self.keep(path),
            };
        }
    }

    /// Adds the paths that are one move longer.
    fn extend(
        &mut self,
        before: usize,
        state: &Key,
        watches: bool,
    ) -> Result<std::ops::Range<usize>, Trouble> {
        let (mut moves, first) = (Moves::default(), self.paths.len());
        let logs =
            self.machine.logged_step(state, &mut moves, watches).map_err(|stopped| stopped.0)?;
        for (next, rolls) in moves.list.into_iter().zip(logs) {
            let chance = self.paths[before].chance.mul(&next.via.chance());
            self.paths.push(Path { to: next.to, before, rolls, chance });
        }
        if self.paths.len() > MOST_PATHS {
            Err(Halt::OverBudget.into())
        } else {
            Ok(first..self.paths.len())
        }
    }

    fn outcome(&self, path: usize) -> Result<Option<Value>, Trouble> {
        let Target::End(end) = self.paths[path].to else { return Ok(None) };
        let Some(Ending::Values(values)) =
            end.index().checked_sub(End::FIRST.index()).map(|own| &self.machine.endings[own])
        else {
            return Ok(None);
        };
        let value =
            self.machine.solver.heap.value(values[1], &self.job.model.kinds[values[0] as usize]);
        value.map(Some).map_err(|fault| Trouble::at(fault, Span::default()))
    }

    fn keep(&mut self, path: usize) -> Result<(), Trouble> {
        let steps: Vec<usize> =
            std::iter::successors(Some(path), |&path| (path > 0).then(|| self.paths[path].before))
                .collect();
        let rolls = vm::joined(steps.iter().rev().flat_map(|&step| &self.paths[step].rolls));
        let chance = self.paths[path].chance.figure().ok_or(Halt::NotInvertible)?;
        self.found.push(Play { rolls, chance, outcome: self.outcome(path)? });
        Ok(())
    }
}
