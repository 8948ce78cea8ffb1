//! Games with choices that are too large to solve: a strategy is learnt, and then played afresh.

use foldhash::HashMap;
use oddsmith_core::{Figure, Random, estimate};

use super::{AS_WRITTEN, Answered, Job, simulate};
use crate::ir::{Goal, Op, Span};
use crate::opt::{self, Pass, Seen};
use crate::solution::{BestPlay, Failure, Mode, Output, Solution};
use crate::vm::{self, Learned, Played, Player, Simulator, Strategy};

/// Of the time allowed.
const LEARNING_SHARE: f64 = 0.8;
/// How fast the weights move, and the share of choices taken at random: at first, and at last.
const RATES: [f64; 2] = [0.5, 0.02];
const CURIOSITIES: [f64; 2] = [0.2, 0.02];

pub fn solve(
    job: Job,
    goal: (Goal, Span),
    wanted: &[usize],
    solution: &mut Solution,
) -> Result<Vec<Answered>, Failure> {
    let Mode::Simulate { plays, seed, .. } = job.question.mode else { return Ok(Vec::new()) };
    let passes = job.question.passes.only(&[AS_WRITTEN, &[Pass::Caps, Pass::Tallies]].concat());
    let mut draft = job.draft(passes);
    draft.optimiser.simulates = true;
    draft.simplify();
    let mut slice = draft.main.clone();
    opt::keep_outputs(&mut slice, &[0]);
    let slice = draft.optimiser.parts(slice, &job.model.kinds).swap_remove(0);
    let mut compiled = draft.optimiser.compile(slice, Some(&job.model.kinds));
    let seen: HashMap<usize, Seen> = super::choices::seen(
        &vm::assemble(vec![compiled.units[0].clone()], &draft.optimiser.heap)[0],
        &compiled.capped,
    );
    let players = job.model.main.code.iter().filter_map(|instr| match instr.op {
        Op::Choose { id, opponent } => Some((id, opponent)),
        _ => None,
    });
    let lowering = players
        .clone()
        .filter(|player| player.1 == (goal.0 == Goal::Maximize))
        .map(|player| player.0);
    let mut strategy =
        Strategy { learned: Some(Learned::new(lowering.collect())), ..Strategy::default() };
    opt::follow(&mut compiled.units[0], &seen);
    let (codes, heap) =
        (vm::assemble(compiled.units, &draft.optimiser.heap), &mut draft.optimiser.heap);
    let (begun, mut player) =
        (job.question.clock.as_ref().map_or(0.0, |clock| clock.share()), Player::default());
    // The plays that are learnt from come from another series than those that are counted.
    for play in 0.. {
        let done = match &job.question.clock {
            Some(clock) => (clock.share() - begun) / ((1.0 - begun) * LEARNING_SHARE),
            None => play as f64 / plays as f64,
        };
        if !(0.0..1.0).contains(&done) {
            break;
        }
        let fading = |[first, last]: [f64; 2]| first * (last / first).powf(done);
        player.curiosity = fading(CURIOSITIES);
        let mut simulator = Simulator::new(&codes, heap, Some(&strategy), job.control);
        simulator.player = player;
        let end = match simulator.play(Random::for_play(!seed, play))? {
            Played::Ended(values) => values.get(1).copied(),
            Played::Discarded | Played::Cut => None,
        };
        let result = simulator.tally + end.map_or(0.0, |end| simulator.heap.ratio(end).to_f64());
        player = simulator.player;
        strategy
            .learned
            .iter_mut()
            .for_each(|learned| learned.learn(&player, result, fading(RATES) as f32));
        if play % 64 == 0 {
            job.control
                .tick("practice plays", play, job.question.clock.is_none().then_some(plays))
                .map_err(vm::Trouble::from)?;
        }
    }
    opt::follow(&mut draft.main, &seen);
    let mut answers =
        simulate::run(job, draft, Some(&strategy), &[&[0], wanted].concat(), solution)?;
    let value = achieved(&answers.remove(0).output);
    let has_opponent = players.clone().any(|player| player.1);
    solution.best_play = Some(BestPlay {
        goal: goal.0,
        has_opponent,
        value,
        sampled: true,
        opening: Vec::new(),
        opening_count: 0,
        opening_from_here: false,
        strategy: Vec::new(),
    });
    Ok(answers)
}

/// The mean. Where no range of outcomes is proved, its interval is that of the normal curve.
fn achieved(output: &Output) -> Figure {
    let plays = output.counts.as_ref().map_or(0, |counts| counts.outcomes.values().sum::<u64>());
    match (&output.mean, &output.variance) {
        (Some(Figure::Partial(mean)), Some(Figure::Partial(variance))) if plays >= 100 => {
            let margin = estimate::Z * (variance / plays as f64).sqrt();
            estimate::interval(*mean, mean - margin, mean + margin)
        }
        (mean, _) => mean.clone().unwrap_or(Figure::Partial(f64::NAN)),
    }
}
