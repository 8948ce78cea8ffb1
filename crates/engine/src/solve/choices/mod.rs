//! Models with choices: best play for the first output, and every output under it.

mod unbounded;

use foldhash::HashMap;
use oddsmith_core::forward::Horizon;
use oddsmith_core::graph::{self, ChoiceError, Choosing, Explorer, Graph, To};
use oddsmith_core::{Detail, End, Exact, Float, Halt, Mass, Meter, Odds, Player, Ratio, Weight};

use super::decisions::{Opening, decision};
use super::figures::{Arithmetic, Totals, weight_of};
use super::task::{self, FINEST_SCALE, Task};
use super::{AS_WRITTEN, Answered, Draft, Job, add_stats, refusal, simulate};
use crate::ir::Op;
use crate::ir::{Goal, Kind, Span};
use crate::opt::{self, Pass, Passes, Seen};
use crate::runtime::{Heap, Key, Unpacker};
use crate::solution::{BestPlay, Failure, Mode, Output, Remark, Solution, Stats};
use crate::vm::{self, Census, Code, Ending, Machine, Settings, Size, Solver, Strategy, Trouble};

/// Best play, and the first output if it was wanted.
struct Solved {
    best: BestPlay,
    strategy: Strategy,
    first: Option<Output>,
    warnings: Vec<Remark>,
    stats: Stats,
}

/// A solve either needs doing another way, or has an answer or a refusal.
type Attempt = Result<Result<Solved, Failure>, Trouble>;

struct Search<'a> {
    job: Job<'a>,
    goal: (Goal, Span),
    codes: Vec<Code>,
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
    let mut search =
        Search { job, goal, codes: Vec::new(), scale: 1, wants_first, wants_strategy, cut: None };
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
    let Solved { best, strategy, mut first, warnings, stats } = solved;
    (solution.best_play, solution.warnings) = (Some(best), warnings);
    add_stats(
        &mut solution.stats,
        Stats { fired: std::mem::take(&mut draft.optimiser.fired), ..stats },
    );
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
        let (mut slice, kinds, optimiser) =
            (draft.main.clone(), &self.job.model.kinds, &mut draft.optimiser);
        opt::keep_outputs(&mut slice, &[0]);
        optimiser.passes = passes;
        let slice = optimiser.parts(slice, kinds).swap_remove(0);
        let compiled = optimiser.compile(slice, Some(kinds));
        self.codes = vm::assemble(compiled.units, &optimiser.heap);
        seen(&self.codes[0], &compiled.capped)
    }

    fn attempt<W: Arithmetic + Choosing>(
        &self,
        heap: &mut Heap,
        seen: &HashMap<usize, Seen>,
        budget: Option<u64>,
    ) -> Attempt {
        let (question, no_strategy) = (self.job.question, Strategy::default());
        let meter = Meter::new(self.job.control, budget);
        let most_states = self.cut.unwrap_or(self.most_states());
        let detail =
            if self.job.summary || !self.wants_first { Detail::Moments } else { Detail::Outcomes };
        let horizon = if self.codes[1..].iter().all(|code| code.size == Size::Finite) {
            Horizon::Finite
        } else {
            Horizon::Open { tolerance: question.tolerance, surely: false }
        };
        let settings = Settings {
            detail,
            maximizes: self.goal.0 == Goal::Maximize,
            ..task::plain_settings(horizon, self.scale)
        };
        let mut solver = Solver::<W>::new(&self.codes, heap, &meter, settings, &no_strategy);
        solver.census = question.stats.then(Census::default);
        let (mut machine, mut explorer) = (Machine::new(&mut solver, 0), Explorer::default());
        explorer.node(machine.start(&[]));
        let whole = explorer.explore(&mut machine, most_states, &meter, |_, _| true)?;
        let (mut graph, states) = explorer.into_parts();
        if !whole {
            graph.close();
        }
        let reaches = |end: End| {
            (0..graph.option_count() as u32)
                .any(|option| graph.edges(option).iter().any(|edge| edge.to() == To::End(end)))
        };
        if self.cut.is_none_or(|cut| cut == usize::MAX)
            && (!whole || horizon != Horizon::Finite && reaches(End::REST))
        {
            return Err(Trouble::Bottomless);
        }
        // What is observed comes before every choice, so it cannot change which option is best.
        let observes = self
            .codes
            .iter()
            .any(|code| code.unit.code.iter().any(|instr| instr.op == Op::Discard))
            && reaches(End::DISCARDED);
        let best = match graph::best_play(&graph, 0, &self.worths(&machine), &meter) {
            Ok(best) => best,
            Err(ChoiceError::Halt(halt)) => return Err(halt.into()),
            Err(error) => return Ok(Err(self.refused(&error, &states))),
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
            learned: None,
        };
        let warnings = self
            .warnings(best.stalls, best.too_close.map(|node| self.span_of(&states[node as usize])));
        graph.follow(&best.picks);
        let surely_ends = !best.may_be_endless && !observes;
        let two_ends =
            surely_ends.then(|| two_ends(&graph, &self.worths(&machine), &best.value)).flatten();
        drop((best, states));
        if observes {
            match given_evidence(value, &graph, part, &meter)? {
                Some(given) => value = given,
                None => return Ok(Err(super::figures::nothing_satisfies())),
            }
        }
        let first = match self
            .wants_first
            .then(|| self.first_output(&graph, two_ends, &machine, &self.job.model.kinds, &meter))
            .transpose()?
            .transpose()
        {
            Ok(first) => first,
            Err(failure) => return Ok(Err(failure)),
        };
        let busiest = solver.census.and_then(|census| task::busiest(&census, &self.codes));
        let stats = Stats {
            states: meter.states.get(),
            transitions: meter.transitions.get(),
            busiest,
            ..Stats::default()
        };
        let value = value.figure().ok_or(Halt::NotInvertible)?;
        Ok(Ok(Solved {
            best: BestPlay {
                goal: self.goal.0,
                has_opponent: self
                    .job
                    .model
                    .main
                    .code
                    .iter()
                    .any(|instr| matches!(instr.op, Op::Choose { opponent: true, .. })),
                value,
                sampled: false,
                opening,
                opening_count: first_met.count(),
                opening_from_here: first_met.counts_from_here(),
                strategy: rows,
            },
            strategy,
            first,
            warnings,
            stats,
        }))
    }

    /// What each end is worth, in the tally's parts.
    fn worths<W: Arithmetic>(&self, machine: &Machine<W>) -> Vec<W> {
        let own = machine.endings.iter().map(|ending| match ending {
            Ending::Values(values) => machine.solver.heap.ratio(values[1]),
            _ => Ratio::ZERO,
        });
        let all = std::iter::repeat_n(Ratio::ZERO, End::FIRST.index()).chain(own);
        all.map(|worth| weight_of::<W>(worth).scaled(Odds::new(self.scale as u64, 1))).collect()
    }

    fn first_output<W: Arithmetic>(
        &self,
        graph: &Graph<W>,
        known: Option<Vec<Mass<W>>>,
        machine: &Machine<W>,
        kinds: &[Kind],
        meter: &Meter,
    ) -> Result<Result<Output, Failure>, Trouble> {
        let flow = |detail: Detail| {
            graph::flow(graph, vec![(0, Mass::certain())], detail, meter).map(|flow| flow.ends)
        };
        let (unbounded, ends) = match known.map_or_else(|| flow(machine.solver.settings.detail), Ok)
        {
            Err(Halt::UnboundedTally) => (true, flow(Detail::Moments)?),
            flow => (false, flow?),
        };
        let mut totals = Totals::new(self.scale);
        totals.add(ends, &machine.endings, true, unbounded, kinds, machine.solver.heap)?;
        if unbounded {
            task::list_tally(
                &mut totals,
                graph,
                &machine.endings,
                self.job.question.tolerance,
                meter,
            )?;
        }
        totals.output(self.job.summary)
    }

    fn span_of(&self, state: &Key) -> Span {
        self.codes[0].unit.code[Unpacker::new(state).site as usize].span
    }

    fn refused(&self, error: &ChoiceError, states: &[Key]) -> Failure {
        let bound = "end the game after so many turns, or put a ceiling on what can be won or lost";
        match error {
            ChoiceError::RisesAndFalls { node } => refusal(
                "a player can keep the game going here for ever while the goal both rises and falls, so play has no worth to compare",
                Some(self.span_of(&states[*node as usize])),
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
        }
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

/// The mass at each end, if play surely comes to one of two: the value then says how often to which.
fn two_ends<W: Arithmetic>(graph: &Graph<W>, worths: &[W], value: &W) -> Option<Vec<Mass<W>>> {
    const LARGE: usize = 10_000;
    (graph.node_count() >= LARGE && !graph.vias.iter().any(|via| via.tallies())).then_some(())?;
    let [a, b] =
        <[End; 2]>::try_from(graph.ends_from(0)).ok().filter(|ends| ends[0] >= End::FIRST)?;
    let mut masses: Vec<_> = worths.iter().map(|_| Mass::None).collect();
    for (end, other) in [(a, b), (b, a)] {
        let (mut part, mut whole) = (value.clone(), worths[end.index()].clone());
        part.sub(&worths[other.index()]);
        whole.sub(&worths[other.index()]);
        whole.size().filter(|whole| whole.approx().mantissa != 0.0)?;
        let chance = part.mul(&whole.inverse()?);
        // A small chance that is found by subtracting has few digits.
        chance.size().filter(|size| size.error().log2() < size.approx().log2() - 26.0)?;
        masses[end.index()] = Mass::Point(0, chance);
    }
    Some(masses)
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
