//! Models with choices: best play for the first output, and every output under it.

mod large;
mod output;
mod streaming;
mod sure;
mod turns;
mod unbounded;
mod whole;

use foldhash::HashMap;
use oddsmith_core::forward::Horizon;
use oddsmith_core::{End, Exact, Figure, Float, Halt, Odds, Ratio, Weight};

use super::decisions::Opening;
use super::figures::{Arithmetic, weight_of};
use super::task::{self, FINEST_SCALE, Task};
use super::{AS_WRITTEN, Answered, Draft, Job, add_stats, simulate};
use crate::ir::{Goal, Op, Span};
use crate::opt::{self, Pass, Passes, Seen};
use crate::solution::{BestPlay, Decision, Failure, Mode, Output, Remark, Solution, Stats};
use crate::vm::{self, Code, Ending, Machine, Settings, Size, Solver, Strategy, Trouble};

/// Best play, and the first output if it was wanted.
struct Solved {
    best: BestPlay,
    strategy: Strategy,
    first: Option<Output>,
    warnings: Vec<Remark>,
    stats: Stats,
    /// Whether taking other best options could change a figure, with no warning that says so.
    depends_on_ties: bool,
}

/// A solve either needs doing another way, or has an answer or a refusal.
type Attempt = Result<Result<Solved, Failure>, Trouble>;

struct Search<'a> {
    job: Job<'a>,
    goal: (Goal, Span),
    codes: Vec<Code>,
    /// What `codes` were compiled from, if they may be compiled another way.
    draft: Option<Draft>,
    /// Says which shortcuts may be taken.
    passes: Passes,
    scale: i64,
    wants_first: bool,
    wants_strategy: bool,
    /// How many states are explored of a game that has too many.
    cut: Option<usize>,
}

pub fn solve(
    job: Job,
    goal: (Goal, Span),
    passes: Passes,
    wanted: &[usize],
    solution: &mut Solution,
) -> Result<Vec<Answered>, Failure> {
    let (job, mut draft) = (job.for_output(0), job.draft(passes));
    draft.simplify();
    let mode = job.question.mode;
    let simulates = matches!(mode, Mode::Simulate { .. });
    let (wants_first, wants_strategy) = (
        wanted.contains(&0) && !simulates,
        wanted != [0] || simulates || job.question.plays.is_some(),
    );
    let mut search = Search {
        job,
        goal,
        codes: Vec::new(),
        draft: None,
        passes,
        scale: 1,
        wants_first,
        wants_strategy,
        cut: None,
    };
    let (mut shrinking, mut in_floats) = (passes, mode == Mode::Float);
    let without_kernels = |solution: &mut Solution| {
        solve(job, goal, passes.without(&[Pass::Kernels]), wanted, solution)
    };
    let (solved, seen) = loop {
        let seen = search.compile(&mut draft, shrinking);
        let budget = (mode == Mode::Auto || simulates).then_some(job.question.exact_work);
        match if in_floats {
            search.attempt::<Float>(&mut draft.optimiser.heap, &seen, None)
        } else {
            search.attempt::<Exact>(&mut draft.optimiser.heap, &seen, budget)
        } {
            Ok(solved) => break (solved?, seen),
            Err(trouble) if trouble.is(&Halt::OverBudget) && !in_floats => in_floats = true,
            Err(Trouble::Rescale(by)) if search.scale.saturating_mul(by) <= FINEST_SCALE => {
                search.scale *= by
            }
            Err(Trouble::Rescale(_) | Trouble::NoTally | Trouble::NoListing)
                if shrinking.has(Pass::Tallies) =>
            {
                (shrinking, search.scale) = (shrinking.without(&[Pass::Tallies]), 1)
            }
            Err(Trouble::Rescale(_) | Trouble::NoTally) => {
                return Err(super::limit(
                    "play may never end, and is then worth a tally that is too large or too fine to count",
                    "count the first output in smaller, whole numbers, or end the game after so many turns",
                ));
            }
            Err(Trouble::NoDense) if passes.has(Pass::Kernels) => return without_kernels(solution),
            Err(Trouble::Bottomless) => {
                in_floats = true;
                break (search.settle(&mut draft.optimiser.heap, &seen)?, seen);
            }
            Err(trouble) => {
                let as_written = passes.only(&[AS_WRITTEN, &[Pass::Caps]].concat());
                draft = job.draft(as_written);
                draft.simplify();
                search.compile(&mut draft, as_written);
                return Err(task::find_play(
                    trouble,
                    &search.codes,
                    &mut draft.optimiser.heap,
                    job,
                    &Strategy::default(),
                )
                .into());
            }
        }
    };
    let Solved { best, strategy, mut first, warnings, mut stats, .. } = solved;
    (solution.best_play, solution.warnings) = (Some(best), warnings);
    stats.fired.include(&std::mem::take(&mut draft.optimiser.fired));
    add_stats(&mut solution.stats, stats);
    draft.optimiser.passes = passes;
    opt::follow(&mut draft.main, &seen);
    if let Some(wanted) = &job.question.plays {
        solution.plays = super::plays::find(job, draft.clone(), &strategy, wanted)?;
    }
    if simulates {
        return simulate::run(job, draft, Some(&strategy), wanted, solution);
    }
    let answer = |&output: &usize| match first.take_if(|_| output == 0) {
        Some(first) => Ok(Some(Answered {
            output: Output { name: job.model.outputs[0].clone(), ..first },
            in_floats,
            stats: Stats::default(),
        })),
        None => {
            let mut slice = draft.clone();
            opt::keep_outputs(&mut slice.main, &[output]);
            Task::new(job, slice, output, &strategy).answer(if in_floats {
                Mode::Float
            } else {
                mode
            })
        }
    };
    let answers: Option<Vec<Answered>> = wanted.iter().map(answer).collect::<Result<_, _>>()?;
    answers.map_or_else(|| without_kernels(solution), Ok)
}

impl Search<'_> {
    /// Gives what each choice depends on.
    fn compile(&mut self, draft: &mut Draft, passes: Passes) -> HashMap<usize, Seen> {
        // Of equally good options, one that leads back to the same state is not taken. So a state must
        // never hold a variable that the goal does not read.
        (self.passes, draft.optimiser.passes) = (passes, passes.with(Pass::Slice));
        self.draft = (!self.keeps_strategy()).then(|| draft.clone());
        let (mut slice, kinds, optimiser) =
            (draft.main.clone(), &self.job.model.kinds, &mut draft.optimiser);
        opt::keep_outputs(&mut slice, &[0]);
        let slice = optimiser.parts(slice, kinds).swap_remove(0);
        let compiled = optimiser.compile(slice, Some(kinds));
        self.codes = vm::assemble(compiled.units, &optimiser.heap);
        seen(&self.codes[0], &compiled.capped)
    }

    fn settings(&self) -> Settings {
        let horizon = if self.codes[1..].iter().all(|code| code.size == Size::Finite) {
            Horizon::Finite
        } else {
            Horizon::Open { tolerance: self.job.question.tolerance, surely: false }
        };
        let (detail, maximizes) = (self.detail(), self.goal.0 == Goal::Maximize);
        Settings { detail, maximizes, ..task::plain_settings(horizon, self.scale) }
    }

    /// Whether a strategy is to be followed or shown, beyond the opening.
    fn keeps_strategy(&self) -> bool {
        self.wants_strategy || self.job.question.strategy || !self.job.question.situation.is_empty()
    }

    /// Takes the census, if there is one.
    fn stats<W: Weight>(&self, solver: &mut Solver<W>) -> Stats {
        let busiest = solver.census.take().and_then(|census| task::busiest(&census, solver.codes));
        let [states, transitions] = solver.meter.counts();
        Stats { states, transitions, busiest, ..Stats::default() }
    }

    fn best_play(&self, value: Figure, first_met: &Opening, opening: Vec<Decision>) -> BestPlay {
        let mut code = self.job.model.main.code.iter();
        BestPlay {
            goal: self.goal.0,
            has_opponent: code.any(|instr| matches!(instr.op, Op::Choose { opponent: true, .. })),
            value,
            sampled: false,
            opening,
            opening_count: first_met.count(),
            opening_from_here: first_met.counts_from_here(),
            strategy: Vec::new(),
        }
    }

    /// What each end is worth, in the tally's parts.
    fn worths<W: Arithmetic>(&self, machine: &Machine<W>) -> Vec<W> {
        let ends = 0..End::FIRST.0 + machine.endings.len() as u32;
        ends.map(|end| self.worth(machine, End(end))).collect()
    }

    fn worth<W: Arithmetic>(&self, machine: &Machine<W>, end: End) -> W {
        let worth =
            match end.index().checked_sub(End::FIRST.index()).map(|own| &machine.endings[own]) {
                Some(Ending::Values(values)) => machine.solver.heap.ratio(values[1]),
                _ => Ratio::ZERO,
            };
        weight_of::<W>(worth).scaled(Odds::new(self.scale as u64, 1))
    }

    fn warnings(&self, stalls: bool, too_close: Option<Span>) -> Vec<Remark> {
        let remark = |message: &str, span: Span, help: &str| Remark {
            message: message.into(),
            span: Some(span),
            help: Some(help.into()),
        };
        let stalling = stalls.then(|| {
            remark(
                "best play stalls: a player does best by never letting the game end",
                self.goal.1,
                "a play that never ends is worth its tally, or 0",
            )
        });
        let close = too_close.map(|span| {
            remark("options here are too close for floats to tell apart, so figures other than the goal may be those of another best play", span, "solving it in fractions settles it")
        });
        stalling.into_iter().chain(close).collect()
    }
}

/// What each choice depends on.
pub fn seen(code: &Code, capped: &opt::Bounds) -> HashMap<usize, Seen> {
    let seen = |held: &vm::Held| {
        let (low, high) = capped.get(&held.reg).copied().unwrap_or_default();
        (held.reg, low, high)
    };
    choices(code).map(|(id, at)| (id, code.places[at].state.iter().map(seen).collect())).collect()
}

/// Each choice's number and place.
fn choices(code: &Code) -> impl Iterator<Item = (usize, usize)> {
    code.unit.code.iter().enumerate().filter_map(|(at, instr)| match instr.op {
        Op::Choose { id, .. } => Some((id, at)),
        _ => None,
    })
}
