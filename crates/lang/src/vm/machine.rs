//! A unit as a game. A step runs from one state down every branch of its forks, until each comes
//! to a place where plays merge, or to an end.

use std::rc::Rc;

use foldhash::HashMap;
use oddsmith_core::{End, Game, Mass, Moves, Odds, Player, Ratio, Stage, Target, Via, Weight};

use super::Trouble;
use super::code::{Code, Fast};
use super::run::run;
use super::solver::{Solver, Table};
use super::trace::Log;
use crate::ir::{Op, UnitId};
use crate::runtime::{Fault, Key, Unpacker, Word, is_small};

/// Once a step has forked this many ways, its plays merge before they fork again.
const WIDE: u32 = 32;
/// Turns of loops without chance that one step takes, and scratch words that they may use.
const TURNS_IN_A_STEP: u32 = 4096;
const SCRATCH_IN_A_STEP: usize = 1 << 20;
const MOST_TURNS_WITHOUT_CHANCE: u64 = 100_000_000;
/// A move changes a tally by less than this, so that no play's total can overflow.
pub const LARGEST_SHIFT: i64 = 1 << 32;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Ending {
    Values(Box<[Word]>),
    Tally,
    Elsewhere,
}

pub struct Machine<'s, 'a, W> {
    pub solver: &'s mut Solver<'a, W>,
    pub code: &'a Code,
    /// From [`End::FIRST`] on.
    pub endings: Vec<Ending>,
    pub(super) unit: UnitId,
    pub(super) frame: Vec<Word>,
    /// By fork.
    pub(super) recent: Vec<Option<Recent<W>>>,
    pub(super) log: Option<Log>,
    ends: HashMap<Key, End>,
    fixed_ends: Vec<Option<End>>,
    /// Values put aside while the branches of forks run.
    saved: Vec<Word>,
    scratch_base: usize,
    turns: u32,
    turns_without_chance: u64,
}

/// One branch of a step so far.
#[derive(Clone)]
pub struct Path<W> {
    pub via: Via<W>,
    /// How many ways the step has forked.
    pub width: u32,
}

/// The last arguments that a fork looked a table up with, and the table.
type Recent<W> = (Vec<Word>, Rc<Table<W>>);

pub type Out<W> = Moves<Key, W>;

impl<'s, 'a, W: Weight> Machine<'s, 'a, W> {
    pub fn new(solver: &'s mut Solver<'a, W>, unit: UnitId) -> Machine<'s, 'a, W> {
        let code = &solver.codes[unit];
        Machine {
            scratch_base: solver.heap.mark(),
            solver,
            code,
            endings: Vec::new(),
            unit,
            frame: code.frame.clone(),
            recent: vec![None; code.fast.len()],
            log: None,
            ends: HashMap::default(),
            fixed_ends: vec![None; code.fast.len()],
            saved: Vec::new(),
            turns: 0,
            turns_without_chance: 0,
        }
    }

    pub fn start(&mut self, args: &[Word]) -> Key {
        self.code.params.iter().zip(args).for_each(|(&slot, &arg)| self.frame[slot as usize] = arg);
        self.state_at(0)
    }

    /// The state at a place with these values, in the order that it holds them.
    pub fn state_with(&mut self, at: usize, values: &[Word]) -> Key {
        self.code.places[at]
            .state
            .iter()
            .zip(values)
            .for_each(|(held, &value)| self.frame[held.slot as usize] = value);
        self.state_at(at)
    }

    /// Sets the frame to a state, and gives its place.
    #[inline]
    pub fn load(&mut self, state: &Key) -> usize {
        self.solver.heap.release(self.scratch_base);
        let mut values = Unpacker::new(state);
        let at = values.site as usize;
        for held in &self.code.places[at].state {
            self.frame[held.slot as usize] = values.value(self.solver.heap, held.inline);
        }
        at
    }

    #[inline]
    pub fn read(&self, slot: u32) -> Word {
        self.frame[slot as usize]
    }

    #[inline]
    fn state_at(&mut self, at: usize) -> Key {
        let values = self.code.places[at]
            .state
            .iter()
            .map(|held| (self.frame[held.slot as usize], held.inline));
        self.solver.packer.pack(self.solver.heap, at as u32, values)
    }

    /// Runs one branch on from `at`.
    pub(super) fn follow(
        &mut self,
        mut at: usize,
        mut path: Path<W>,
        out: &mut Out<W>,
    ) -> Result<(), Trouble> {
        let code = self.code;
        let to = loop {
            at = match run(code, &mut self.frame, self.solver.heap, at) {
                Ok(stop) => stop,
                Err(trouble) => break Target::End(self.solver.excuse(trouble, code.size)?),
            };
            match code.fast[at] {
                Fast::Merge => break Target::State(self.state_at(at)),
                Fast::FixedEnd if let Some(end) = self.fixed_ends[at] => break Target::End(end),
                Fast::Die | Fast::Draw if path.width >= WIDE => {
                    break Target::State(self.state_at(at));
                }
                Fast::Die => return self.die(at, &path, out),
                Fast::Draw => return self.draw(at, &path, out),
                _ => match self.other(at, &mut path, out) {
                    Ok(Next::GoOn) => at += 1,
                    Ok(Next::Stop) => break Target::State(self.state_at(at)),
                    Ok(Next::End(end)) => break Target::End(end),
                    Ok(Next::Forked) => return Ok(()),
                    Err(trouble) => break Target::End(self.solver.excuse(trouble, code.size)?),
                },
            }
        };
        self.emit(to, path.via, out);
        Ok(())
    }

    #[inline]
    pub(super) fn emit(&mut self, to: Target<Key>, via: Via<W>, out: &mut Out<W>) {
        if let Some(log) = &mut self.log {
            log.end_move();
        }
        out.push(to, via);
    }

    fn other(&mut self, at: usize, path: &mut Path<W>, out: &mut Out<W>) -> Result<Next, Trouble> {
        let (instr, place) = (&self.code.unit.code[at], &self.code.places[at]);
        Ok(match &instr.op {
            Op::Head(_) => self.turn(at)?,
            Op::Tally(times) => {
                self.tally(self.read(place.ins[0]), *times, &mut path.via)?;
                Next::GoOn
            }
            Op::End | Op::EndWithTally | Op::EndElsewhere => Next::End(self.end(at)),
            Op::Discard => Next::End(End::DISCARDED),
            Op::NoArm(kind) => {
                return Err(Trouble::at(
                    super::chance::no_arm(self.solver.heap, self.read(place.ins[0]), kind),
                    instr.span,
                ));
            }
            Op::Choose { .. } => Next::Stop,
            _ if path.width >= WIDE => Next::Stop,
            _ => self.chance(at, path, out)?,
        })
    }

    /// Stops a loop without chance now and then, which frees its scratch space and shows whether
    /// it has come back to a state.
    fn turn(&mut self, at: usize) -> Result<Next, Trouble> {
        self.turns += 1;
        let scratch = self.solver.heap.mark() - self.scratch_base;
        if self.turns < TURNS_IN_A_STEP && scratch < SCRATCH_IN_A_STEP {
            return Ok(Next::GoOn);
        }
        let work = u64::from(std::mem::take(&mut self.turns)).max(scratch as u64 / 16);
        self.turns_without_chance += work;
        self.solver.meter.spend(16 * work)?;
        if self.turns_without_chance > MOST_TURNS_WITHOUT_CHANCE {
            let fault = Fault::limit(
                "a loop may take 100,000,000 turns without a roll",
                "check that this loop ends",
            );
            return Err(Trouble::at(fault, self.code.unit.code[at].span));
        }
        Ok(Next::Stop)
    }

    fn tally(&mut self, value: Word, times: Ratio, via: &mut Via<W>) -> Result<(), Trouble> {
        let scale = self.solver.settings.scale;
        let amount = match (is_small(value), times.as_whole()) {
            (true, Some(times)) => {
                value.checked_mul(times).and_then(|amount| amount.checked_mul(scale))
            }
            _ => {
                let amount = self
                    .solver
                    .heap
                    .ratio(value)
                    .checked_mul(times)
                    .and_then(|amount| amount.checked_mul(Ratio::whole(scale)));
                match amount {
                    Some(amount) if amount.den() > 1 => return Err(Trouble::Rescale(amount.den())),
                    amount => amount.map(Ratio::num),
                }
            }
        };
        let shift = amount.and_then(|amount| amount.checked_add(via.shift));
        via.shift = shift
            .filter(|shift| shift.unsigned_abs() < LARGEST_SHIFT as u64)
            .ok_or(Trouble::NoTally)?;
        Ok(())
    }

    fn end(&mut self, at: usize) -> End {
        let (op, ins, heap) =
            (&self.code.unit.code[at].op, &self.code.places[at].ins, &mut *self.solver.heap);
        let sort = u32::from(*op == Op::EndWithTally) + 2 * u32::from(*op == Op::EndElsewhere);
        let key = self.solver.packer.pack(
            heap,
            sort,
            ins.iter().map(|&slot| (self.frame[slot as usize], false)),
        );
        let end = *self.ends.entry(key).or_insert_with(|| {
            self.endings.push(match op {
                Op::EndWithTally => Ending::Tally,
                Op::EndElsewhere => Ending::Elsewhere,
                _ => Ending::Values(
                    ins.iter().map(|&slot| heap.keep(self.frame[slot as usize])).collect(),
                ),
            });
            End(End::FIRST.0 + self.endings.len() as u32 - 1)
        });
        self.fixed_ends[at] = Some(end);
        end
    }

    /// Runs each branch of the fork at `at`. `branch` sets the fork's results and gives its path.
    #[inline(always)]
    pub(super) fn fork(
        &mut self,
        at: usize,
        count: usize,
        out: &mut Out<W>,
        mut branch: impl FnMut(&mut Self, usize, &mut Out<W>) -> Path<W>,
    ) -> Result<(), Trouble> {
        let slots = &self.code.places[at].saved;
        let (base, scratch) = (self.saved.len(), self.solver.heap.mark());
        self.saved.extend(slots.iter().map(|&slot| self.frame[slot as usize]));
        self.turns_without_chance = 0;
        for index in 0..count {
            if index > 0 {
                self.solver.heap.release(scratch);
                slots
                    .iter()
                    .zip(&self.saved[base..])
                    .for_each(|(&slot, &word)| self.frame[slot as usize] = word);
            }
            let mut path = branch(self, index, out);
            // A fork with one branch still takes stack, so it counts towards merging.
            path.width = path.width.saturating_mul(count as u32).max(path.width + 1);
            let logged = self.log.is_some().then(|| self.log_roll(at));
            self.follow(at + 1, path, out)?;
            logged.zip(self.log.as_mut()).into_iter().for_each(|(length, log)| log.rewind(length));
        }
        self.saved.truncate(base);
        Ok(())
    }

    fn choose(&mut self, at: usize, opponent: bool, out: &mut Out<W>) -> Result<(), Trouble> {
        let place = &self.code.places[at];
        let options = self.read(place.ins[0]);
        let count = self.solver.heap.words(options).len();
        if count == 0 {
            let fault = Fault::new(
                "there is nothing to choose from: the list is empty",
                Some("check `size()` first"),
            );
            return Err(Trouble::at(fault, self.code.unit.code[at].span));
        }
        out.player = if self.solver.settings.maximizes != opponent {
            Player::Maximizer
        } else {
            Player::Minimizer
        };
        self.fork(at, count, out, |this, index, out| {
            if index > 0 {
                out.end_option();
            }
            this.frame[place.outs[0] as usize] = this.solver.heap.words(options)[index];
            Path { via: Via::of(Odds::ONE), width: 0 }
        })?;
        out.end_option();
        Ok(())
    }
}

pub(super) enum Next {
    GoOn,
    /// Play stops here, in a state.
    Stop,
    End(End),
    /// Every branch has been followed.
    Forked,
}

impl<W: Weight> Path<W> {
    #[inline(always)]
    pub fn times(&self, odds: Odds) -> Path<W> {
        let Via { shift, factor, .. } = &self.via;
        match self.via.odds.checked_mul(odds) {
            Some(odds) => {
                Path { via: Via { odds, shift: *shift, factor: factor.clone() }, width: self.width }
            }
            None => self.spilled(odds),
        }
    }

    #[cold]
    fn spilled(&self, odds: Odds) -> Path<W> {
        let mut factor = Mass::None;
        factor.add_via(&Mass::certain(), &self.via, oddsmith_core::Detail::Outcomes);
        Path { via: Via { odds, shift: 0, factor: Some(Rc::new(factor)) }, width: self.width }
    }

    #[inline(always)]
    pub fn through(&self, via: &Via<W>, detail: oddsmith_core::Detail) -> Path<W> {
        let mut path = self.times(via.odds);
        path.via.shift += via.shift;
        path.via.factor = match (path.via.factor, &via.factor) {
            (Some(first), Some(second)) => Some(Rc::new(first.product(second, detail))),
            (first, second) => first.or_else(|| second.clone()),
        };
        path
    }
}

impl<W: Weight> Game<W> for Machine<'_, '_, W> {
    type State = Key;
    type Error = Trouble;

    #[inline]
    fn step(&mut self, state: &Key, out: &mut Out<W>) -> Result<(), Trouble> {
        let at = self.load(state);
        self.turns = 0;
        self.solver.observe(self.unit, at, state)?;
        let path = Path { via: Via::of(Odds::ONE), width: 1 };
        match self.code.fast[at] {
            Fast::Merge | Fast::Turn => self.follow(at + 1, path, out),
            Fast::Other if let Op::Choose { opponent, .. } = self.code.unit.code[at].op => {
                self.choose(at, opponent, out)
            }
            _ => self.follow(at, path, out),
        }
    }

    #[inline]
    fn features(&self, state: &Key, features: &mut Vec<i64>) -> Stage {
        let (mut values, heap) = (Unpacker::new(state), &*self.solver.heap);
        let place = &self.code.places[values.site as usize];
        features.resize(place.features, 0);
        let number = |word: Word| {
            if is_small(word) {
                word
            } else if heap.is_number(word) {
                heap.ratio(word).floor()
            } else {
                0
            }
        };
        let measure = |(size, sum): (i64, i64), (item, count): (Word, i64)| {
            (size + count, sum.wrapping_add(number(item).wrapping_mul(count)))
        };
        for held in &place.state {
            let (first, second) = if held.inline {
                let (length, bag) = values.header();
                let entries = (0..length >> u32::from(bag))
                    .map(|_| (values.word(), if bag { values.word() } else { 1 }));
                entries.fold((0, 0), measure)
            } else {
                match values.word() {
                    word if held.feature.is_none() || heap.is_number(word) => (number(word), 0),
                    word => heap.entries(word).fold((0, 0), measure),
                }
            };
            if let Some(feature) = held.feature.map(usize::from) {
                features[feature] = first;
                if held.compound {
                    features[feature + 1] = second;
                }
            }
        }
        place.stage
    }
}
