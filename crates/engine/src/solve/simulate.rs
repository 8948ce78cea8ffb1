//! Playing a model at random, many times.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};

use foldhash::HashMap;
use oddsmith_core::estimate::LONGEST_PLAY;
use oddsmith_core::forward::Horizon;
use oddsmith_core::graph::{Explorer, To};
use oddsmith_core::{Float, Meter, Random};
use rayon::prelude::*;

use super::task::{find_play, plain_settings};
use super::{AS_WRITTEN, Answered, Draft, Job};
use crate::ir::{Kind, Op};
use crate::opt::Pass;
use crate::runtime::{Heap, Key, Word, is_small};
use crate::solution::{Counts, Failure, Mode, Remark, Solution, Stats, output_of_counts};
use crate::vm::{self, Code, Machine, Played, Simulator, Solver, Strategy, Trouble, WARM_UP};

pub fn run(
    job: Job,
    draft: Draft,
    strategy: Option<&Strategy>,
    wanted: &[usize],
    solution: &mut Solution,
) -> Result<Vec<Answered>, Failure> {
    let Mode::Simulate { plays, seed, first } = job.question.mode else { return Ok(Vec::new()) };
    let no_strategy = Strategy::default();
    let strategy = strategy.unwrap_or(&no_strategy);
    let Draft { mut main, mut optimiser } = draft;
    let passes = optimiser.passes;
    let ranges: Vec<_> =
        (0..job.model.outputs.len()).map(|output| range_of(&main, output)).collect();
    let mut compile = |main, more: &[Pass]| {
        (optimiser.passes, optimiser.simulates) =
            (passes.only(&[AS_WRITTEN, more].concat()), more.is_empty());
        let units = optimiser.compile(main, None).units;
        vm::assemble(units, &optimiser.heap)
    };
    // Every output is played whichever is wanted, so that a seed means the same plays.
    let codes = compile(main.clone(), &[]);
    main.code.iter_mut().filter(|instr| instr.op == Op::End).for_each(|end| end.ins.clear());
    let table = Table {
        job,
        strategy,
        codes,
        control_only: compile(main, &[Pass::Caps]),
        heap: optimiser.heap,
        plays,
        seed,
        done: AtomicU64::new(0),
        grains: job.model.outputs.iter().map(|_| AtomicU32::new(0)).collect(),
    };
    let counts = table.play_all(first).map(|(counts, plays)| {
        solution.mode = Mode::Simulate { plays, seed, first };
        counts
    });
    let counts = counts.map_err(|trouble| {
        find_play(trouble, &table.control_only, &mut table.heap.clone(), job, strategy)
    })?;
    if let Some(counts) = counts.first() {
        solution.warnings.extend((counts.cut > 0).then(|| Remark {
            message: format!("{} of the plays were cut: they could not end, or had not after {LONGEST_PLAY} turns", counts.cut),
            span: None,
            help: Some("they are counted as `rest`; solving the model tells how much play is endless".into()),
        }));
    }
    solution.warnings.extend(job.model.yields.then(|| Remark {
        message: format!("these are the shares among yields {} to {} of a play, which are the long-run ones only if play has settled by then", WARM_UP + 1, 2 * WARM_UP),
        span: None,
        help: Some("solving the model gives the long run itself".into()),
    }));
    let answer = |&output: &usize| {
        let counts =
            Counts { range: ranges[output], ..counts.get(output).cloned().unwrap_or_default() };
        let output =
            output_of_counts(&job.model.outputs[output], counts, job.for_output(output).summary);
        Answered { output, in_floats: false, stats: Stats::default() }
    };
    Ok(wanted.iter().map(answer).collect())
}

/// What the threads share.
struct Table<'a> {
    job: Job<'a>,
    heap: Heap,
    strategy: &'a Strategy,
    codes: Vec<Code>,
    /// The model without its outputs, in which a play that is stuck comes back to its state.
    control_only: Vec<Code>,
    plays: u64,
    seed: u64,
    done: AtomicU64,
    /// By output, a [`Counts::grain`] that the sum will have at least, to count in from the start.
    grains: Vec<AtomicU32>,
}

impl Table<'_> {
    /// The counts of each output, and how many plays there was time for.
    fn play_all(&self, first: u64) -> Result<(Vec<Counts>, u64), Trouble> {
        let Some(clock) = &self.job.question.clock else {
            return Ok((self.play_together(first, self.plays)?, self.plays));
        };
        let (begun, mut counts, mut done, mut round) =
            (clock.share(), Vec::new(), 0, self.plays.min(2));
        while round > 0 {
            match self.play_together(first + done, round) {
                Ok(more) => (counts, done) = (self.added(counts, more), done + round),
                Err(Trouble::Halt(_)) if done > 0 && clock.share() >= 1.0 => break,
                Err(trouble) => return Err(trouble),
            }
            let affordable =
                done as f64 * 0.8 * (1.0 - clock.share()) / (clock.share() - begun).max(1e-9);
            round = (affordable as u64).min(3 * done).min(self.plays - done)
                * u64::from(affordable > done as f64 / 16.0);
        }
        Ok((counts, done))
    }

    fn play_together(&self, first: u64, plays: u64) -> Result<Vec<Counts>, Trouble> {
        let batch = plays.div_ceil(256).clamp(1, 1 << 16);
        let play = |index: u64| {
            self.play(first.wrapping_add(index * batch), batch.min(plays - index * batch))
        };
        let add = |sums, more| Ok(self.added(sums, more));
        (0..plays.div_ceil(batch)).into_par_iter().map(play).try_reduce(Vec::new, add)
    }

    fn added(&self, mut sums: Vec<Counts>, more: Vec<Counts>) -> Vec<Counts> {
        sums.resize(sums.len().max(more.len()), Counts::default());
        for (output, (sum, more)) in sums.iter_mut().zip(more).enumerate() {
            sum.add(more, self.job.for_output(output).summary);
            self.grains[output].fetch_max(sum.grain, Ordering::Relaxed);
        }
        sums
    }

    /// The counts of each output over a run of plays.
    fn play(&self, first: u64, plays: u64) -> Result<Vec<Counts>, Trouble> {
        let mut heap = self.heap.clone();
        let mut verdicts = HashMap::default();
        let mut is_stuck = |head: usize, frame: &[Word], heap: &mut Heap| {
            self.is_stuck(head, frame, heap, &mut verdicts)
        };
        let mut simulator =
            Simulator::new(&self.codes, &mut heap, Some(self.strategy), self.job.control);
        simulator.progress = (self.done.load(Ordering::Relaxed), Some(self.plays));
        simulator.yields = self.job.model.yields;
        simulator.is_stuck = Some(&mut is_stuck as _).filter(|_| !self.job.model.yields);
        let mut seen: Vec<HashMap<[Word; 2], u64>> =
            vec![HashMap::default(); self.job.model.outputs.len()];
        let (mut cut, mut discarded) = (0, 0);
        let grains: Vec<u32> =
            self.grains.iter().map(|grain| grain.load(Ordering::Relaxed)).collect();
        let coarsened = |[kind, word]: [Word; 2], grain: u32| match grain > 0
            && is_small(word)
            && self.job.model.kinds[kind as usize] == Kind::Number
        {
            true => [kind, word >> grain << grain],
            false => [kind, word],
        };
        for play in 0..plays {
            match simulator.play(Random::for_play(self.seed, first.wrapping_add(play)))? {
                Played::Ended(values) => {
                    seen.iter_mut().zip(values.as_chunks().0).zip(&grains).for_each(
                        |((seen, value), &grain)| {
                            *seen.entry(coarsened(*value, grain)).or_default() += 1
                        },
                    )
                }
                Played::Discarded => discarded += 1,
                Played::Cut => cut += 1,
            }
        }
        self.job.control.tick(
            "plays",
            self.done.fetch_add(plays, Ordering::Relaxed) + plays,
            Some(self.plays),
        )?;
        let counts = |(seen, grain): (HashMap<[Word; 2], u64>, u32)| {
            let mut counts = Counts { cut, discarded, grain, ..Counts::default() };
            for ([kind, word], count) in seen {
                let value = heap
                    .value(word, &self.job.model.kinds[kind as usize])
                    .map_err(|fault| Trouble::at(fault, Default::default()))?;
                *counts.outcomes.entry(value).or_default() += count;
            }
            Ok(counts)
        };
        seen.into_iter().zip(grains).map(counts).collect()
    }

    /// Whether no end can be reached from this loop head, as far as a short search can prove.
    fn is_stuck(
        &self,
        head: usize,
        frame: &[Word],
        heap: &mut Heap,
        verdicts: &mut HashMap<Key, bool>,
    ) -> bool {
        const STATES: usize = 64;
        let (played, searched) = (&self.codes[0], &self.control_only[0]);
        let same = |instr: &crate::ir::Instr| {
            instr.loop_kind().is_some() && instr.span == played.unit.code[head].span
        };
        let mut heads = searched
            .unit
            .code
            .iter()
            .enumerate()
            .filter(|(_, instr)| same(instr))
            .map(|(at, _)| at);
        let (Some(at), None) = (heads.next(), heads.next()) else { return false };
        let value = |wanted: &vm::Held| {
            played.places[head]
                .state
                .iter()
                .find(|held| held.reg == wanted.reg)
                .map(|held| frame[held.slot as usize])
        };
        let Some(values) =
            searched.places[at].state.iter().map(value).collect::<Option<Vec<Word>>>()
        else {
            return false;
        };
        if played.unit.code.iter().filter(|instr| same(instr)).count() > 1 {
            return false;
        }
        let (meter, scratch) = (Meter::new(self.job.control, Some(0)), heap.mark());
        let mut solver = Solver::<Float>::new(
            &self.control_only,
            heap,
            &meter,
            plain_settings(Horizon::Doubtful, 1),
            self.strategy,
        );
        let (mut machine, mut explorer) = (Machine::new(&mut solver, 0), Explorer::default());
        let state = machine.state_with(at, &values);
        let stuck = *verdicts.entry(state.clone()).or_insert_with(|| {
            explorer.node(state);
            let whole =
                explorer.explore(&mut machine, STATES, &meter, |_, _| true).unwrap_or(false);
            let graph = &explorer.graph;
            whole
                && (0..graph.option_count() as u32)
                    .flat_map(|option| graph.edges(option))
                    .all(|edge| matches!(edge.to(), To::Node(_)))
        });
        heap.release(scratch);
        stuck
    }
}

/// Bounds that the range analysis proves for an output, if it finds any.
fn range_of(unit: &crate::ir::Unit, output: usize) -> Option<(i64, i64)> {
    let ends = unit
        .code
        .iter()
        .filter(|instr| matches!(instr.op, Op::End | Op::Yield) && !instr.known.is_empty());
    let range = ends.map(|end| end.known(2 * output + 1)).reduce(crate::analysis::Range::join)?;
    Some((range.low.try_into().ok()?, range.high.try_into().ok()?))
}
