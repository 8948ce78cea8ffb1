//! A short look at a model that is too large, to find what makes its states.

use foldhash::HashSet;
use oddsmith_core::forward::Horizon;
use oddsmith_core::{Control, Float, Game, Meter, Moves, Target};

use super::Job;
use super::task::{busiest, plain_settings};
use crate::ir::Model;
use crate::solution::{Busiest, Question};
use crate::vm::{self, Census, Machine, Solver, Strategy};

const WORK: u64 = 100_000_000;
const MOST_OUTPUTS: usize = 4;

pub struct Survey {
    pub busiest: Option<Busiest>,
    /// The states that were first met after each number of steps.
    pub layers: Vec<u64>,
}

/// Of the output that makes the most states.
pub fn survey(model: &Model, question: &Question, control: &Control) -> Option<Survey> {
    let job = Job { model, question, control, summary: true };
    let mut wanted = if model.goal.is_some() { vec![0] } else { job.wanted() };
    wanted.truncate(MOST_OUTPUTS);
    let (draft, strategy) = (job.draft(question.passes), Strategy::default());
    let survey = |slice| {
        let mut slice = draft.with(slice);
        slice.simplify();
        let part = slice.optimiser.parts(slice.main, &model.kinds).swap_remove(0);
        let units = slice.optimiser.compile(part, Some(&model.kinds)).units;
        let (codes, meter) = (
            vm::assemble(units, &slice.optimiser.heap),
            Meter::new(control, Some(WORK / wanted.len() as u64)),
        );
        // Whole numbers of a fine part spare a second try for a tally in halves or thirds.
        let settings = plain_settings(Horizon::Finite, 3_600);
        let mut solver =
            Solver::<Float>::new(&codes, &mut slice.optimiser.heap, &meter, settings, &strategy);
        solver.census = Some(Census::default());
        let layers = layers(&mut Machine::new(&mut solver, 0));
        Survey { busiest: solver.census.and_then(|census| busiest(&census, &codes)), layers }
    };
    let slices = draft.clone().slices(&wanted);
    slices
        .into_iter()
        .map(survey)
        .max_by_key(|survey| survey.busiest.as_ref().map(|busiest| busiest.states))
}

/// Explores breadth first, until the work is spent. The layer that it is stopped in is left out.
fn layers(machine: &mut Machine<Float>) -> Vec<u64> {
    let (mut layer, mut seen, mut moves) =
        (vec![machine.start(&[])], HashSet::default(), Moves::default());
    let mut sizes = Vec::new();
    while !layer.is_empty() {
        sizes.push(layer.len() as u64);
        for state in std::mem::take(&mut layer) {
            moves.clear();
            if machine.step(&state, &mut moves).is_err()
                || machine.solver.meter.stepped(4 * moves.list.len()).is_err()
            {
                return sizes;
            }
            for next in moves.list.drain(..) {
                if let Target::State(state) = next.to
                    && seen.insert(state.clone())
                {
                    layer.push(state);
                }
            }
        }
    }
    sizes
}
