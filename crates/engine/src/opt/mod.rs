//! Making a model cheap to solve. Each pass keeps the answer, so any of them can be turned off.

mod branches;
mod calls;
mod caps;
mod coarsen;
mod compared;
mod constant_loops;
mod counters;
mod dead;
mod faces;
mod fold;
mod forget;
mod hoist;
mod kernels;
mod leads;
mod maps;
mod memos;
mod parts;
mod pass;
mod piles;
mod pools;
mod regions;
mod rename;
mod sink;
mod sizes;
mod slices;
mod stages;
mod standing;
mod strides;
mod summaries;
mod symmetry;
mod tally;
mod tidy;
mod unroll;
mod urns;
mod walks;

use foldhash::HashMap;

pub use pass::{Firings, Pass, Passes};
pub use slices::{Seen, each_output, follow, keep_outputs};
pub use stages::Staging;
pub use urns::MOST_COLOURS;

use crate::analysis::{finite, ranges};
use crate::ir::{Arg, Kind, Op, Reg, Span, Unit, UnitId, Writer, listing, verify};
use crate::runtime::Heap;
pub use caps::Bounds;
use caps::Demand;

/// Each round lets one more layer of collections through, as in a sum over a map over a pool.
const MOST_ROUNDS: usize = 6;

/// A pass, which says how many changes it made.
type Apply = fn(&mut Unit, &mut Optimiser) -> usize;

/// What the passes share while they work on one unit.
#[derive(Clone)]
pub struct Optimiser {
    /// Functions and dice. Passes add to them, and change none that is there.
    pub units: Vec<Unit>,
    pub heap: Heap,
    pub passes: Passes,
    /// Whether the code is only to be played at random, which rolls a pool or shuffles in one go.
    pub simulates: bool,
    /// Whether no strategy is to be kept, so that a choice's state need not be as it is written.
    pub keeps_no_strategy: bool,
    pub fired: Firings,
    /// Loops of constants that took too long to run, and are not tried again.
    too_long: Vec<Span>,
}

pub struct Compiled {
    /// The first is the one that was asked for.
    pub units: Vec<Unit>,
    /// The caps that registers are held to at choices.
    pub capped: caps::Bounds,
}

impl Optimiser {
    pub fn new(units: Vec<Unit>, heap: Heap, passes: Passes) -> Optimiser {
        Optimiser {
            units,
            heap,
            passes,
            simulates: false,
            keeps_no_strategy: false,
            fired: Firings::default(),
            too_long: Vec::new(),
        }
    }

    /// An optimiser with only the units that this one runs, which it numbers afresh.
    pub fn for_unit(&self, unit: &mut Unit) -> Optimiser {
        let (mut ids, mut units) =
            (indexmap::IndexSet::<UnitId, foldhash::fast::FixedState>::default(), Vec::new());
        let renumber = |unit: &mut Unit, ids: &mut indexmap::IndexSet<_, _>| {
            unit.code
                .iter_mut()
                .filter_map(|instr| instr.op.unit_mut())
                .for_each(|id| *id = ids.insert_full(*id).0);
        };
        renumber(unit, &mut ids);
        while let Some(&id) = ids.get_index(units.len()) {
            renumber(units.push_mut(self.units[id].clone()), &mut ids);
        }
        Optimiser {
            simulates: self.simulates,
            too_long: self.too_long.clone(),
            ..Optimiser::new(units, self.heap.clone(), self.passes)
        }
    }

    /// Runs a pass, unless it is turned off, and says whether it changed anything.
    fn run(
        &mut self,
        pass: Pass,
        unit: &mut Unit,
        apply: impl FnOnce(&mut Unit, &mut Self) -> usize,
    ) -> bool {
        let count = if self.passes.has(pass) { apply(unit, self) } else { 0 };
        if count > 0 {
            self.fired.add(pass, count);
            tidy::simplify(unit);
            if cfg!(debug_assertions)
                && let Err(broken) = verify(unit, &self.units)
            {
                panic!(
                    "after `{}`, {broken}\n{}",
                    pass.name(),
                    listing(std::slice::from_ref(unit), &self.heap)
                );
            }
        }
        count > 0
    }

    fn add_unit(&mut self, unit: Unit) -> UnitId {
        self.units.push(unit);
        self.units.len() - 1
    }

    /// Adds the unit that has been written, with these parameters and results.
    fn finish_unit(&mut self, mut code: Writer, params: Vec<Reg>, results: &[Arg]) -> UnitId {
        code.emit(Op::End, &[], results);
        let mut unit = code.finish(params);
        tidy::simplify(&mut unit);
        self.normalise(&mut unit);
        self.add_unit(unit)
    }

    /// Writes functions out where they are called, and normalises them and the model.
    pub fn prepare(&mut self, main: &mut Unit) {
        self.units.iter_mut().chain([&mut *main]).for_each(tidy::simplify);
        for id in calls::callees_first(&self.units) {
            let mut unit = self.units[id].clone();
            self.run(Pass::Inline, &mut unit, calls::inline);
            self.normalise(&mut unit);
            self.run(Pass::TailCalls, &mut unit, |unit, _| calls::loop_tail_calls(unit, id));
            self.units[id] = unit;
        }
        self.run(Pass::Inline, main, calls::inline);
        self.clean(main);
    }

    /// The cheap part of normalising, which needs no ranges.
    pub fn clean(&mut self, unit: &mut Unit) {
        for _ in 0..4 * MOST_ROUNDS {
            tidy::coalesce(unit);
            self.run(Pass::Rename, unit, |unit, _| rename::apply(unit));
            let folded = self.run(Pass::Fold, unit, fold::apply);
            self.run(Pass::Slice, unit, |unit, _| dead::remove(unit));
            let branched = self.run(Pass::Branches, unit, |unit, _| branches::apply(unit));
            if !(self.run(Pass::ConstantLoops, unit, constant_loops::apply) || folded || branched) {
                break;
            }
        }
        tidy::coalesce(unit);
    }

    /// Brings code that means the same to the same form, and works out its ranges.
    pub fn normalise(&mut self, unit: &mut Unit) {
        self.clean(unit);
        for _ in 0..MOST_ROUNDS {
            ranges::annotate(unit, &self.units, &self.heap);
            finite::mark(unit, &self.heap);
            let before = self.fired.total();
            self.clean(unit);
            if self.fired.total() == before {
                return;
            }
        }
        ranges::annotate(unit, &self.units, &self.heap);
    }

    /// Normalises, and keeps of each collection only what is asked of it. With choices, every
    /// slice is cut from the result, since these passes make the registers that a strategy is kept by.
    pub fn simplify(&mut self, unit: &mut Unit) {
        const STEPS: [(Pass, Apply); 7] = [
            (Pass::Unroll, unroll::apply),
            (Pass::Parts, parts::apply),
            (Pass::Maps, maps::apply),
            (Pass::Pools, pools::apply),
            (Pass::Kernels, kernels::apply),
            (Pass::Piles, piles::apply),
            (Pass::Summaries, summaries::apply),
        ];
        self.normalise(unit);
        // Each pass waits until those before it have nothing left to do.
        for _ in 0..MOST_ROUNDS * STEPS.len() {
            if !STEPS.into_iter().any(|(pass, apply)| self.run(pass, unit, apply)) {
                break;
            }
            self.normalise(unit);
        }
        // A strategy names the cards themselves.
        if !unit.decides() && self.run(Pass::Coarsen, unit, coarsen::apply) {
            self.normalise(unit);
        }
        if !unit.decides()
            && self
                .run(Pass::Symmetry, unit, |unit, this| symmetry::draw_singly(unit, &mut this.heap))
        {
            self.normalise(unit);
        }
        self.write_out(unit);
        self.order(unit);
    }

    /// Rolls late and computes early, so that few values are alive at any roll.
    fn order(&mut self, unit: &mut Unit) {
        let steps: [(Pass, Apply); 3] = [
            (Pass::Sink, sink::split_products),
            (Pass::Sink, sink::apply),
            (Pass::Hoist, hoist::apply),
        ];
        for (pass, apply) in steps {
            if self.run(pass, unit, apply) {
                self.normalise(unit);
            }
        }
    }

    /// Spells out the operations that the machine does not have.
    fn write_out(&mut self, unit: &mut Unit) {
        loop {
            let dealt = !self.simulates
                && (piles::write_out(unit, self) > 0 || walks::write_out(unit, self) > 0);
            if !dealt && maps::write_out(unit, self) == 0 {
                return;
            }
            tidy::simplify(unit);
            self.normalise(unit);
            if self.run(Pass::Summaries, unit, summaries::apply) {
                self.normalise(unit);
            }
        }
    }

    /// Splits a slice, if its ends count different tallies, into models that each account for
    /// some of the ends.
    pub fn parts(&mut self, mut unit: Unit, kinds: &[Kind]) -> Vec<Unit> {
        tidy::settle_ends(&mut unit);
        self.run(Pass::Slice, &mut unit, |unit, _| dead::remove(unit));
        match self.passes.has(Pass::Tallies) {
            true => tally::split(unit, kinds, &self.heap),
            false => vec![unit],
        }
    }

    /// Shrinks the states of `main` and of all that it runs. `kinds` are those of its ends, if a
    /// tally may stand for them.
    pub fn compile(&mut self, main: Unit, kinds: Option<&[Kind]>) -> Compiled {
        let mut compiled = Compiled { units: vec![Unit::default()], capped: HashMap::default() };
        let mut variants: HashMap<(UnitId, bool, Demand), UnitId> = HashMap::default();
        let mut waiting = vec![(0, main, kinds.is_some(), Demand::ALL)];
        while let Some((id, mut unit, counts, result)) = waiting.pop() {
            match id {
                0 => self.write_out(&mut unit),
                _ => self.simplify(&mut unit),
            }
            let mut caps = caps::Caps::default();
            self.shrink(&mut unit, |unit, this| {
                this.run(Pass::Caps, unit, |unit, this| {
                    let capped = caps::apply(unit, result, &this.heap, &mut caps);
                    if !caps.at_choices.is_empty() {
                        caps::drop_idle(unit, &this.units, &this.heap);
                    }
                    capped
                });
                if counts {
                    this.run(Pass::Tallies, unit, |unit, this| {
                        tally::apply(unit, kinds.filter(|_| id == 0), &this.heap)
                    });
                }
                standing::pay(unit, kinds.unwrap_or_default());
            });
            for instr in &mut unit.code {
                let tallied = matches!(instr.op, Op::Call { times: Some(_), .. });
                if let Some(callee) = instr.op.unit_mut() {
                    let demand = caps.dice.get(callee).copied().unwrap_or(Demand::ALL);
                    *callee = *variants.entry((*callee, tallied, demand)).or_insert_with(|| {
                        waiting.push((
                            compiled.units.len(),
                            self.units[*callee].clone(),
                            tallied,
                            demand,
                        ));
                        compiled.units.push(Unit::default());
                        compiled.units.len() - 1
                    });
                }
            }
            // From here on, units are numbered as they are in the result.
            std::mem::swap(&mut self.units, &mut compiled.units);
            self.run(Pass::Counters, &mut unit, |unit, _| sizes::apply(unit));
            self.run(Pass::Counters, &mut unit, |unit, this| counters::apply(unit, &this.heap));
            self.run(Pass::Regions, &mut unit, regions::apply);
            if !self.simulates {
                self.run(Pass::Strides, &mut unit, |unit, _| strides::apply(unit));
            }
            std::mem::swap(&mut self.units, &mut compiled.units);
            if id == 0 {
                compiled.capped = caps.at_choices;
            }
            compiled.units[id] = unit;
        }
        if !self.simulates {
            std::mem::swap(&mut self.units, &mut compiled.units);
            for id in 0..self.units.len() {
                let mut unit = std::mem::take(&mut self.units[id]);
                self.run(Pass::Forget, &mut unit, |unit, this| forget::apply(unit, &mut this.heap));
                self.run(Pass::Memos, &mut unit, |unit, _| memos::apply(unit));
                self.units[id] = unit;
            }
            std::mem::swap(&mut self.units, &mut compiled.units);
        }
        compiled
    }

    fn shrink(&mut self, unit: &mut Unit, caps_and_tallies: impl FnOnce(&mut Unit, &mut Self)) {
        self.run(Pass::Slice, unit, |unit, _| dead::remove(unit));
        // A strategy is kept by state, so values must then look the same in every slice.
        let decides = unit.decides();
        if !decides {
            self.run(Pass::Urns, unit, |unit, this| urns::apply(unit, &this.heap));
        }
        if !decides || self.keeps_no_strategy {
            self.run(Pass::Symmetry, unit, |unit, this| symmetry::apply(unit, &mut this.heap));
        }
        caps_and_tallies(unit, self);
        self.run(Pass::Slice, unit, |unit, _| dead::remove(unit));
        // After tallies, since lowering two of them together would make them state.
        if !decides {
            self.run(Pass::Leads, unit, |unit, _| leads::apply(unit));
        }
        self.run(Pass::Compared, unit, |unit, _| compared::apply(unit));
    }
}
