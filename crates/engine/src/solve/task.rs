//! Working out one output: the best way first, and another when that one asks for it.

use oddsmith_core::forward::Horizon;
use oddsmith_core::graph::{self, Explorer, Graph};
use oddsmith_core::{
    Detail, EXACT_WORK, End, Exact, Figure, Float, Halt, Meter, Residue, Weight, Wide,
};

use super::figures::{Arithmetic, Totals};
use super::{AS_WRITTEN, Answered, Draft, Job, add_stats};
use crate::opt::{Firings, Pass, Passes};
use crate::runtime::{Cause, Heap};
use crate::solution::{Busiest, Failure, Mode, Output, Stats};
use crate::vm::{self, Census, Code, Ending, Machine, Settings, Solver, Strategy, Trouble};

/// The work after which recursion without a bottom is not followed deeper.
const RECURSION_WORK: u64 = 2_000_000_000;
const DEEPEST_BOTTOMLESS: u32 = 1 << 14;
/// Parts that a tally may count in, at most.
pub const FINEST_SCALE: i64 = 1 << 28;

pub struct Task<'a> {
    job: Job<'a>,
    /// Simplified already if it has choices, since a strategy only fits the code that it was found in.
    slice: Draft,
    output: usize,
    strategy: &'a Strategy,
    heap: Heap,
    /// One for each part of the slice.
    parts: Vec<Vec<Code>>,
    passes: Passes,
    fired: Firings,
    detail: Detail,
    scale: i64,
    /// Whether a solve with a budget got as far as listing an unbounded tally.
    began_listing: bool,
    stats: Stats,
}

impl<'a> Task<'a> {
    pub fn new(job: Job<'a>, slice: Draft, output: usize, strategy: &'a Strategy) -> Task<'a> {
        let job = job.for_output(output);
        Task {
            job,
            passes: slice.optimiser.passes,
            slice,
            output,
            strategy,
            heap: Heap::default(),
            parts: Vec::new(),
            fired: Firings::default(),
            detail: if job.summary { Detail::Moments } else { Detail::Outcomes },
            scale: 1,
            began_listing: false,
            stats: Stats::default(),
        }
    }

    /// None if the model must be solved again, without the dense kernels.
    pub fn answer(mut self, mode: Mode) -> Result<Option<Answered>, Failure> {
        let mut moments = None;
        let (mut output, in_floats) = loop {
            self.compile(self.passes);
            if self.parts.iter().flatten().any(|code| code.unit.has_lead)
                && !self.job.model.yields
                && !self.is_soon_solved()
            {
                self.compile(self.passes.without(&[Pass::Leads]));
            }
            let tallies = self.passes.has(Pass::Tallies);
            match self.in_mode(mode) {
                Ok((output, in_floats)) => break (output?, in_floats),
                Err(Trouble::Rescale(by)) if self.scale.saturating_mul(by) <= FINEST_SCALE => {
                    self.scale *= by
                }
                Err(Trouble::Rescale(_) | Trouble::NoTally) if tallies => {
                    self.passes = self.passes.without(&[Pass::Tallies])
                }
                Err(Trouble::NoListing) if tallies => {
                    moments = self.moments_alone(mode);
                    self.passes = self.passes.without(&[Pass::Tallies]);
                }
                Err(Trouble::NoDense) if self.job.model.goal.is_some() => return Ok(None),
                Err(Trouble::NoDense) if self.passes.has(Pass::Kernels) => {
                    self.passes = self.passes.without(&[Pass::Kernels])
                }
                Err(fault @ Trouble::Fault(_)) => return Err(self.with_play(fault).into()),
                Err(trouble) => return Err(trouble.into()),
            }
        };
        // If only the listing was too much for fractions, the mean and variance need not be floats.
        if in_floats && self.began_listing && self.passes.has(Pass::Tallies) {
            moments = self.moments_alone(mode);
        }
        let trust = |output: &Output| match output.mean {
            Some(Figure::Exact(_)) => 2,
            Some(Figure::Bounded { .. }) => 1,
            _ => 0,
        };
        if let Some(better) = moments.filter(|moments| trust(moments) > trust(&output)) {
            (output.mean, output.variance) = (better.mean, better.variance);
        }
        output.name.clone_from(&self.job.model.outputs[self.output]);
        Ok(Some(Answered { output, in_floats, stats: Stats { fired: self.fired, ..self.stats } }))
    }

    /// Whether every play can be followed with little work. A lead that has no bound turns a game
    /// that moves on into endlessly many states that lead to each other, which is slower.
    fn is_soon_solved(&mut self) -> bool {
        let detail = std::mem::replace(&mut self.detail, Detail::Moments);
        let solved = self.totals::<Float>(Horizon::Finite, None, Some(EXACT_WORK / 16));
        self.detail = detail;
        !solved.is_err_and(|trouble| trouble.is(&Halt::OverBudget))
    }

    /// A summary, unless that is cut short too.
    fn moments_alone(&mut self, mode: Mode) -> Option<Output> {
        let before = (std::mem::replace(&mut self.detail, Detail::Moments), self.stats.clone());
        let summary = self.in_mode(mode);
        (self.detail, self.stats) = before;
        summary.ok()?.0.ok()
    }

    fn compile(&mut self, passes: Passes) {
        let (mut draft, kinds) = (self.slice.clone(), &self.job.model.kinds);
        draft.optimiser.passes = passes;
        if self.job.model.goal.is_none() {
            draft.simplify();
        }
        let Draft { main, mut optimiser } = draft;
        let parts: Vec<_> = optimiser
            .parts(main, kinds)
            .into_iter()
            .map(|part| optimiser.compile(part, Some(kinds)))
            .collect();
        self.parts =
            parts.into_iter().map(|part| vm::assemble(part.units, &optimiser.heap)).collect();
        (self.heap, self.fired) = (optimiser.heap, optimiser.fired);
    }

    /// The output or why there is none, and whether it is in floats.
    fn in_mode(&mut self, mode: Mode) -> Result<(Result<Output, Failure>, bool), Trouble> {
        let summary = self.job.summary;
        let budget = (mode == Mode::Auto).then_some(self.job.question.exact_work);
        let mut prime = match mode {
            Mode::Float => return Ok((self.in_floats()?.output(summary)?, true)),
            // The page is smaller without this arithmetic. It reduces the exact answer.
            Mode::Modulo(prime) if !cfg!(target_family = "wasm") => Some(prime),
            _ => None,
        };
        let (mut floats, mut horizon) = (None, Horizon::Doubtful);
        loop {
            let attempt = match prime {
                Some(prime) => Residue::modulo(prime, || {
                    self.totals::<Residue>(horizon, None, budget)?.output(summary)
                }),
                None => self
                    .totals::<Exact>(horizon, None, budget)
                    .and_then(|totals| totals.output(summary)),
            };
            match attempt {
                Ok(output) => return Ok((output, false)),
                // A denominator on the way may be a multiple of the prime when the answer's is not.
                Err(trouble) if prime.is_some() && trouble.is(&Halt::NotInvertible) => prime = None,
                Err(trouble) if trouble.is(&Halt::OverBudget) => break,
                Err(trouble)
                    if floats.is_none()
                        && (trouble.is(&Halt::MaybeInfinite)
                            || matches!(trouble, Trouble::Bottomless)) =>
                {
                    if floats.insert(self.in_floats()?).is_cut_short() {
                        break;
                    }
                    horizon = Horizon::Finite;
                }
                Err(trouble) => return Err(trouble),
            }
        }
        let totals = floats.map_or_else(|| self.in_floats(), Ok)?;
        Ok((totals.output(summary)?, true))
    }

    /// Explores further while more than the tolerance is left, once `observe` has had its share.
    fn in_floats(&mut self) -> Result<Totals<Float>, Trouble> {
        const ATTEMPTS: usize = 6;
        let wanted = self.job.question.tolerance;
        let mut tolerance = wanted;
        for attempt in 1.. {
            let horizon = Horizon::Open { tolerance, surely: false };
            let totals = match self.totals::<Float>(horizon, None, None) {
                Err(Trouble::Bottomless) => self.ever_deeper(horizon)?,
                totals => totals?,
            };
            let (rest, share) = totals.unexplored();
            // Far more than was asked for means that a limit stopped it, and would again.
            if share < wanted || rest > tolerance * 1e6 || attempt == ATTEMPTS {
                return match &totals.outgrown {
                    Some(overflow) if share >= wanted => Err(overflow.clone()),
                    _ => Ok(totals),
                };
            }
            tolerance = (tolerance * wanted / share / 4.0).max(f64::MIN_POSITIVE);
        }
        unreachable!("the attempts are counted")
    }

    /// Follows recursion ever deeper, until little is left or the work is spent.
    fn ever_deeper(&mut self, horizon: Horizon) -> Result<Totals<Float>, Trouble> {
        let mut best = self.totals::<Float>(horizon, Some(4), None)?;
        let mut depth = 8;
        while depth <= DEEPEST_BOTTOMLESS && best.unexplored().1 >= self.job.question.tolerance {
            match self.totals(horizon, Some(depth), Some(RECURSION_WORK / 2)) {
                Err(trouble) if trouble.is(&Halt::OverBudget) => break,
                deeper => best = deeper?,
            }
            depth *= 2;
        }
        Ok(best)
    }

    fn totals<W: Arithmetic>(
        &mut self,
        horizon: Horizon,
        depth: Option<u32>,
        budget: Option<u64>,
    ) -> Result<Totals<W>, Trouble> {
        let meter = Meter::new(self.job.control, budget);
        let (question, detail) = (self.job.question, self.detail);
        let settings =
            Settings { detail, scale: self.scale, horizon, depth, maximizes: true, tracing: false };
        let mut totals = Totals::new(self.scale);
        totals.norm = self.job.model.norms[self.output];
        let mut stats = Stats::default();
        for (index, codes) in self.parts.iter().enumerate() {
            let mut solve = |detail: Detail| {
                let mut solver = Solver::<W>::new(
                    codes,
                    &mut self.heap,
                    &meter,
                    Settings { detail, ..settings },
                    self.strategy,
                );
                solver.census = question.stats.then(Census::default);
                let solved = if self.job.model.yields {
                    super::long_run::shares(&mut solver)
                } else {
                    solver.solve(0, &[])
                };
                add_stats(
                    &mut stats,
                    Stats {
                        busiest: solver.census.and_then(|census| busiest(&census, codes)),
                        ..Stats::default()
                    },
                );
                solved.map(|ends| (ends, solver.outgrown))
            };
            let (unbounded, ((masses, endings), outgrown)) = match solve(detail) {
                Err(trouble) if trouble.is(&Halt::UnboundedTally) => {
                    (true, solve(Detail::Moments)?)
                }
                solved => (false, solved?),
            };
            let cut_short = !masses[End::REST.index()].is_none();
            // Each part would count the same unexplored plays again.
            if cut_short && self.parts.len() > 1 {
                return Err(Trouble::NoTally);
            }
            // Neither the moments nor the listing of a tally mean much in a graph with holes in it.
            if cut_short && endings.contains(&Ending::Tally) {
                if unbounded {
                    return Err(Trouble::NoTally);
                } else if detail == Detail::Moments {
                    self.detail = Detail::Outcomes;
                    return self.totals(horizon, depth, budget);
                }
            }
            totals.outgrown = totals.outgrown.or(outgrown);
            totals.add(
                masses,
                &endings,
                index == 0,
                unbounded,
                &self.job.model.kinds,
                &self.heap,
            )?;
            if unbounded {
                self.began_listing |= budget.is_some();
                let mut solver =
                    Solver::<W>::new(codes, &mut self.heap, &meter, settings, self.strategy);
                let (mut machine, mut explorer) =
                    (Machine::new(&mut solver, 0), Explorer::default());
                explorer.node(machine.start(&[]));
                explorer.explore(&mut machine, usize::MAX, &meter, |_, _| true)?;
                list_tally(
                    &mut totals,
                    &explorer.graph,
                    &machine.endings,
                    question.tolerance / self.parts.len() as f64,
                    &meter,
                )?;
            }
        }
        self.stats =
            Stats { states: meter.states.get(), transitions: meter.transitions.get(), ..stats };
        Ok(totals)
    }

    /// The fault again, or another, with the rolls of a play that reaches it.
    fn with_play(&mut self, fault: Trouble) -> Trouble {
        self.compile(self.passes.only(&[AS_WRITTEN, &[Pass::Caps]].concat()));
        find_play(fault, &self.parts[0], &mut self.heap, self.job, self.strategy)
    }
}

pub fn plain_settings(horizon: Horizon, scale: i64) -> Settings {
    Settings {
        detail: Detail::Outcomes,
        scale,
        horizon,
        depth: None,
        maximizes: true,
        tracing: false,
    }
}

/// Searches code that takes no shortcut past a roll for a play that reaches a fault.
pub fn find_play(
    fault: Trouble,
    codes: &[Code],
    heap: &mut Heap,
    job: Job,
    strategy: &Strategy,
) -> Trouble {
    const WORK: u64 = 1_000_000_000;
    let is_mistake = |trouble: &Trouble| trouble.cause().is_some_and(|cause| cause != Cause::Limit);
    if !is_mistake(&fault) {
        return fault;
    }
    let horizon = if fault.cause() == Some(Cause::Overflow) {
        Horizon::Finite
    } else {
        Horizon::Open { tolerance: job.question.tolerance, surely: false }
    };
    for depth in [None, Some(64)] {
        let meter = Meter::new(job.control, Some(WORK));
        let settings = Settings { tracing: true, depth, ..plain_settings(horizon, 1) };
        let mut solver = Solver::<Float>::new(codes, heap, &meter, settings, strategy);
        let mut machine = Machine::new(&mut solver, 0);
        let start = machine.start(&[]);
        match machine.trace(start) {
            Some(traced) if is_mistake(&traced) => return traced,
            Some(Trouble::Bottomless) => {}
            _ => break,
        }
    }
    fault
}

/// Lists the tally of a whole graph that begins at node 0.
pub fn list_tally<W: Arithmetic>(
    totals: &mut Totals<W>,
    graph: &Graph<W>,
    endings: &[Ending],
    tolerance: f64,
    meter: &Meter,
) -> Result<(), Trouble> {
    let Some(counted) = endings.iter().position(|ending| *ending == Ending::Tally) else {
        return Ok(());
    };
    let kept = W::size(&totals.kept()).ok_or(Halt::NotInvertible)?.approx();
    let tolerance = Wide { mantissa: kept.mantissa * tolerance * 0.999, ..kept };
    totals.add_listing(graph::list(
        graph,
        0,
        End(End::FIRST.0 + counted as u32),
        tolerance,
        meter,
    )?);
    Ok(())
}

pub fn busiest(census: &Census, codes: &[Code]) -> Option<Busiest> {
    let (&(unit, at), (states, seen)) =
        census.iter().max_by_key(|(place, found)| (found.0, std::cmp::Reverse(**place)))?;
    let code = &codes[unit];
    let name = |held: &vm::Held| code.unit.regs[held.reg as usize].name.clone();
    let counts =
        code.places[at].state.iter().map(name).zip(seen.iter().map(|values| values.len() as u64));
    let mut variables: Vec<(String, u64)> =
        counts.filter(|(name, values)| !name.is_empty() && *values > 1).collect();
    variables.sort_by_key(|variable| std::cmp::Reverse(variable.1));
    Some(Busiest { span: code.unit.code[at].span, states: *states, variables })
}
