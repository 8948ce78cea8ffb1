//! Answering a question about a checked program.

mod choices;
mod decisions;
mod figures;
mod long_run;
mod plays;
mod sampled;
mod simulate;
mod situation;
mod survey;
mod tails;
mod task;

use oddsmith_core::{Control, Halt, Limit, Remedy, Stop};
use rayon::prelude::*;

use crate::ir::{Model, Span, Unit, listing};
use crate::opt::{self, Optimiser, Pass, Passes};
use crate::runtime::{Cause, Fault, Heap, Word};
use crate::solution::{Failure, Mode, Output, Question, Remark, Solution, Stats};
use crate::vm::{self, Mishap, Played, Simulator, Strategy, Trouble};
pub use survey::{Survey, survey};
use task::Task;

/// What is asked, of what.
#[derive(Clone, Copy)]
struct Job<'a> {
    model: &'a Model,
    question: &'a Question,
    control: &'a Control,
    /// Of the output at hand.
    summary: bool,
}

/// A model, or a slice of it, on its way through the passes.
#[derive(Clone)]
struct Draft {
    main: Unit,
    optimiser: Optimiser,
}

/// The passes that keep each roll where it is written, which is all that one play can gain from.
const AS_WRITTEN: &[Pass] = &[
    Pass::Inline,
    Pass::TailCalls,
    Pass::Fold,
    Pass::Slice,
    Pass::ConstantLoops,
    Pass::Kernels,
    Pass::Summaries,
    Pass::Counters,
];

/// One output, worked out.
struct Answered {
    output: Output,
    in_floats: bool,
    stats: Stats,
}

/// Solves or simulates a model, on the threads of rayon's current pool.
pub fn solve(model: &Model, question: &Question, control: &Control) -> Result<Solution, Failure> {
    let job = Job { model, question, control, summary: question.summary };
    let mut solution = Solution {
        mode: if question.mode == Mode::Auto { Mode::Exact } else { question.mode },
        params: model.params.clone(),
        outputs: Vec::new(),
        best_play: None,
        plays: Vec::new(),
        warnings: Vec::new(),
        stats: Stats::default(),
    };
    let wanted = job.wanted();
    let answers = match (model.goal, question.mode) {
        (Some(goal), Mode::Simulate { .. }) if question.sampled => {
            oddsmith_core::beyond_starter();
            sampled::solve(job, goal, &wanted, &mut solution)?
        }
        (Some(goal), _) => {
            oddsmith_core::beyond_starter();
            choices::solve(job, goal, question.passes, &wanted, &mut solution)?
        }
        (None, Mode::Simulate { .. }) => {
            oddsmith_core::beyond_starter();
            let mut draft = job.draft(question.passes.only(&[AS_WRITTEN, &[Pass::Caps]].concat()));
            draft.optimiser.simulates = true;
            draft.simplify();
            simulate::run(job, draft, None, &wanted, &mut solution)?
        }
        (None, mode) => {
            let (strategy, mut draft) = (Strategy::default(), job.draft(question.passes));
            let slices: Vec<_> = draft.slices(&wanted).into_iter().zip(&wanted).collect();
            solution.stats.fired = draft.optimiser.fired.clone();
            let answer = |(slice, &output): (Unit, &usize)| {
                Task::new(job, draft.with(slice), output, &strategy).answer(mode)
            };
            let answers: Vec<_> = match wanted.len() {
                1 => slices.into_iter().map(answer).collect(),
                _ => slices.into_par_iter().map(answer).collect(),
            };
            answers.into_iter().filter_map(Result::transpose).collect::<Result<_, _>>()?
        }
    };
    if let (Some(wanted), None) = (&question.plays, model.goal) {
        oddsmith_core::beyond_starter();
        let mut draft = job.draft(question.passes.only(AS_WRITTEN));
        draft.simplify();
        solution.plays = plays::find(job, draft, &Strategy::default(), wanted)?;
    }
    for answer in answers {
        if answer.in_floats {
            solution.mode = Mode::Float;
        }
        add_stats(&mut solution.stats, answer.stats);
        solution.outputs.push(answer.output);
    }
    if let Mode::Modulo(prime) = question.mode {
        figures::reduce_modulo(&mut solution, prime)?;
    }
    Ok(solution)
}

/// The code that is solved for each output that is asked for, as text.
pub fn optimised_ir(model: &Model, question: &Question, control: &Control) -> String {
    let job = Job { model, question, control, summary: question.summary };
    let (wanted, mut draft) = (job.wanted(), job.draft(question.passes));
    let mut text = String::new();
    for (slice, &output) in draft.slices(&wanted).into_iter().zip(&wanted) {
        let mut slice = draft.with(slice);
        slice.simplify();
        for part in slice.optimiser.parts(slice.main, &model.kinds) {
            let units = slice.optimiser.compile(part, Some(&model.kinds)).units;
            text += &format!(
                "# {}\n{}",
                model.outputs[output].escape_debug(),
                listing(&units, &slice.optimiser.heap)
            );
        }
    }
    text
}

/// The value of a unit without chance or arguments.
pub fn evaluate(
    mut unit: Unit,
    units: &[Unit],
    heap: &mut Heap,
    control: &Control,
) -> Result<Word, Failure> {
    let passes = Passes::default().only(&[Pass::Fold, Pass::Slice, Pass::TailCalls]);
    let mut optimiser = Optimiser::new(units.to_vec(), std::mem::take(heap), passes);
    optimiser.simulates = true;
    let span = unit.code[0].span;
    optimiser.prepare(&mut unit);
    let units = optimiser.compile(unit, None).units;
    *heap = optimiser.heap;
    let codes = vm::assemble(units, heap);
    match Simulator::new(&codes, heap, None, control).play(oddsmith_core::Random::for_play(0, 0))? {
        Played::Ended(values) => Ok(values[0]),
        _ => {
            let message = "this constant was not worked out after a million turns";
            Err(Failure::at(Fault::limit(message, "check that its loops end"), span))
        }
    }
}

impl Job<'_> {
    fn for_output(self, output: usize) -> Self {
        let own = self.question.wanted.iter().flatten().find(|wanted| wanted.0 == output);
        Job { summary: own.map_or(self.question.summary, |own| own.1), ..self }
    }

    fn wanted(self) -> Vec<usize> {
        if let Some(wanted) = &self.question.wanted {
            return wanted.iter().map(|wanted| wanted.0).collect();
        }
        self.question
            .output
            .map_or_else(|| (0..self.model.outputs.len()).collect(), |output| vec![output])
    }

    fn draft(self, passes: Passes) -> Draft {
        let mut optimiser =
            Optimiser::new(self.model.units.clone(), self.model.heap.clone(), passes);
        let mut main = self.model.main.clone();
        optimiser.prepare(&mut main);
        Draft { main, optimiser }
    }
}

impl Draft {
    fn simplify(&mut self) {
        self.optimiser.simplify(&mut self.main);
    }

    /// The model cut down to each of these outputs.
    fn slices(&mut self, outputs: &[usize]) -> Vec<Unit> {
        let mut main = self.main.clone();
        opt::keep_outputs(&mut main, outputs);
        opt::each_output(main, outputs.len(), &mut self.optimiser)
    }

    /// A draft of its own for a slice of this one.
    fn with(&self, mut main: Unit) -> Draft {
        let optimiser = self.optimiser.for_unit(&mut main);
        Draft { main, optimiser }
    }
}

impl Failure {
    pub fn at(fault: Fault, span: Span) -> Failure {
        Trouble::at(fault, span).into()
    }
}

fn add_stats(sum: &mut Stats, more: Stats) {
    sum.states += more.states;
    sum.transitions += more.transitions;
    sum.fired.include(&more.fired);
    let states = |stats: &Stats| stats.busiest.as_ref().map(|busiest| busiest.states);
    if states(&more) > states(sum) {
        sum.busiest = more.busiest;
    }
}

fn refusal(message: impl Into<String>, span: Option<Span>, help: &str) -> Failure {
    Failure::Fault {
        remark: Remark { message: message.into(), span, help: Some(help.into()) },
        play: Vec::new(),
    }
}

fn limit(message: impl Into<String>, advice: impl Into<String>) -> Failure {
    Failure::Limit {
        limit: Limit { message: message.into(), advice: advice.into(), remedies: &[] },
        span: None,
    }
}

fn remedied(message: &str, remedies: &'static [Remedy]) -> Failure {
    Failure::Limit {
        limit: Limit { message: message.into(), advice: String::new(), remedies },
        span: None,
    }
}

impl From<Trouble> for Failure {
    fn from(trouble: Trouble) -> Failure {
        match trouble {
            Trouble::Fault(mishap) => {
                let Mishap { fault, span, play } = *mishap;
                let (span, (cause, message, help, remedies)) = (Some(span), *fault.0);
                match cause {
                    Cause::Limit => Failure::Limit {
                        limit: Limit { message, advice: help.unwrap_or_default(), remedies },
                        span,
                    },
                    _ => Failure::Fault { remark: Remark { message, span, help }, play },
                }
            }
            Trouble::Halt(halt) => match *halt {
                Halt::Stop(Stop::Cancelled) => Failure::Cancelled,
                Halt::Stop(Stop::Limit(limit)) => Failure::Limit { limit, span: None },
                Halt::NotInvertible => remedied(
                    "a chance is too uncertain in floats to divide by",
                    &[Remedy::Fractions],
                ),
                _ => remedied(
                    "the model could not be solved within the work allowed",
                    &[Remedy::Simulation],
                ),
            },
            _ => remedied(
                "the model's numbers or recursion go further than can be followed",
                &[Remedy::Simulation],
            ),
        }
    }
}
