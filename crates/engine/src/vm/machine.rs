//! A unit as a game. A step runs from one state down every branch of its forks, until each comes
//! to a place where plays merge, or to an end.

use std::rc::Rc;

use foldhash::HashMap;
use oddsmith_core::{
    Detail, End, Game, LaneMoves, Mass, Move, Moves, Odds, Player, Ratio, Stage, Target, Via,
    Weight,
};

use super::Trouble;
use super::code::{Code, Fast, Size, Slot};
use super::crew::Help;
use super::lanes::Lanes;
use super::run::{Turns, run};
use super::solver::{Solver, Table};
use super::trace::Log;
use crate::ir::{Op, UnitId};
use crate::runtime::{FEW, Key, Unpacker, Word, is_small};

/// Once a step has forked this many ways, its plays merge before they fork again.
pub(super) const WIDE: u32 = 8;
const MANY_OPTIONS: usize = 6;
/// A move changes a tally by less than this, so that no play's total can overflow.
pub const LARGEST_SHIFT: i64 = 1 << 36;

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
    /// Whether a step may go on from the head of a loop through a choice, which saves storing a
    /// state for each. [`Machine::choice_of`] then finds the state that a strategy is kept by.
    pub joins_choices: bool,
    /// Whether the step at hand still may.
    may_choose: bool,
    pub(super) unit: UnitId,
    pub(super) frame: Vec<Word>,
    /// By fork.
    pub(super) recent: Vec<Option<Recent<W>>>,
    pub(super) log: Option<Log>,
    /// Of the branch being followed: its change to the tally, the part of its chance that is not
    /// small odds, and how many ways the step has forked. Its odds travel in registers.
    shift: i64,
    factor: Option<Rc<Mass<W>>>,
    pub(super) width: u32,
    pub(super) ends: HashMap<Key, End>,
    fixed_ends: Vec<Option<End>>,
    /// Values put aside while the branches of forks run.
    pub(super) saved: Vec<Word>,
    /// Where the scratch space of the step begins, and that of the branch being followed.
    scratch_base: usize,
    pub(super) branch_base: usize,
    pub(super) turns: Turns,
    pub(super) turns_without_chance: u64,
    pub(super) help: Help<W>,
    pub(super) lanes: Lanes,
}

/// The last arguments that a fork looked a table up with, and the table.
type Recent<W> = (Vec<Word>, Rc<Table<W>>);

pub type Out<W> = Moves<Key, W>;

impl<'s, 'a, W: Weight> Machine<'s, 'a, W> {
    pub fn new(solver: &'s mut Solver<'a, W>, unit: UnitId) -> Machine<'s, 'a, W> {
        let code = &solver.codes[unit];
        Machine {
            help: Help::new(solver.meter),
            lanes: Lanes::new(solver.meter),
            scratch_base: solver.heap.mark(),
            branch_base: solver.heap.mark(),
            solver,
            code,
            endings: Vec::new(),
            joins_choices: false,
            may_choose: false,
            unit,
            frame: code.frame.clone(),
            recent: vec![None; code.fast.len()],
            log: None,
            shift: 0,
            factor: None,
            width: 1,
            ends: HashMap::default(),
            fixed_ends: vec![None; code.fast.len()],
            saved: Vec::new(),
            turns: Turns::default(),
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
        self.solver.runs += 1;
        self.branch_base = self.scratch_base;
        let (at, frame) = (state.site(), &mut self.frame[..]);
        let place = &self.code.places[at];
        if let (Some(slots), Some(words)) = (&place.few, state.few()) {
            // What makes the values up is 0, and goes to the slot that holds 0.
            (0..FEW).for_each(|index| frame[slots[index] as usize] = words[index]);
            return at;
        }
        let mut values = Unpacker::new(state);
        for held in &place.state {
            frame[held.slot as usize] = values.value(self.solver.heap, held.inline);
        }
        at
    }

    /// The same, but with these values in those of their slots that the state holds.
    #[inline]
    pub fn load_with(&mut self, state: &Key, values: &[(Slot, Word)]) -> usize {
        let at = self.load(state);
        values.iter().for_each(|&(slot, value)| self.frame[slot as usize] = value);
        at
    }

    /// The state at the choice that is made in stepping this one.
    pub fn choice_of(&mut self, state: &Key) -> Result<Key, Trouble> {
        if self.code.unit.code[state.site()].decides() {
            return Ok(state.clone());
        }
        let (joins, mut moves) = (std::mem::take(&mut self.joins_choices), Moves::default());
        self.step(state, &mut moves)?;
        self.joins_choices = joins;
        match moves.list.pop().map(|next| next.to) {
            Some(Target::State(next)) => self.choice_of(&next),
            _ => unreachable!("a step that makes a choice comes to it"),
        }
    }

    /// Takes a step from the state that is loaded.
    #[inline(always)]
    pub fn step_from(&mut self, at: usize, out: &mut Out<W>) -> Result<(), Trouble> {
        self.solver.meter.spend(16 * self.turns.take())?;
        (self.width, self.shift, self.factor) = (1, 0, None);
        self.may_choose = self.joins_choices;
        let from = match self.code.fast[at] {
            Fast::Merge | Fast::Turn => at + 1,
            Fast::Other if self.code.unit.code[at].op == Op::Yield => at + 1,
            Fast::Other if let Op::Choose { opponent, .. } = self.code.unit.code[at].op => {
                return self.choose(at, opponent, out);
            }
            _ => at,
        };
        self.follow(from, Odds::ONE, out)
    }

    #[inline]
    pub fn read(&self, slot: u32) -> Word {
        self.frame[slot as usize]
    }

    /// The state that the frame has at a place.
    #[inline(always)]
    pub fn state_at(&mut self, at: usize) -> Key {
        let state = self.code.places[at].state.iter();
        let values = state.map(|held| (self.frame[held.slot as usize], held.inline));
        self.solver.packer.pack(self.solver.heap, at as u32, values)
    }

    /// Ends the branch in a state.
    #[inline(never)]
    fn stop_at(&mut self, at: usize, odds: Odds, out: &mut Out<W>) {
        match self.state_at(at) {
            Key::Short(first, [second, third]) => {
                self.emit(|| Target::State(Key::Short(first, [second, third])), odds, out)
            }
            long => self.emit(|| Target::State(long), odds, out),
        }
    }

    /// Runs one branch on from `at`. Most go straight to a state or an end, without a call.
    #[inline(always)]
    fn follow(&mut self, at: usize, odds: Odds, out: &mut Out<W>) -> Result<(), Trouble> {
        let code = self.code;
        let at = match run(code, &mut self.frame, self.solver.heap, at, &mut self.turns) {
            Ok(stop) => stop,
            Err(trouble) => return self.give_up(trouble, odds, out),
        };
        match code.fast[at] {
            Fast::Merge => {
                let few = match code.places[at].few {
                    Some([a, b, c, d, e]) => Key::of_few(
                        at as u32,
                        [self.read(a), self.read(b), self.read(c), self.read(d), self.read(e)],
                    ),
                    None => None,
                };
                match few {
                    Some((first, [second, third])) => {
                        self.emit(|| Target::State(Key::Short(first, [second, third])), odds, out)
                    }
                    None => self.stop_at(at, odds, out),
                }
            }
            Fast::FixedEnd if let Some(end) = self.fixed_ends[at] => {
                self.emit(|| Target::End(end), odds, out)
            }
            Fast::Die if self.width < WIDE => return self.die(at, odds, out),
            Fast::Urn if self.width < WIDE => return self.urn(at, odds, out),
            Fast::Draw if self.width < WIDE => return self.draw(at, odds, out),
            Fast::Table if self.width < WIDE && self.code.size == Size::Finite => {
                return self.look_up(at, odds, out);
            }
            _ => return self.follow_further(at, odds, out),
        }
        Ok(())
    }

    #[inline(never)]
    fn follow_further(
        &mut self,
        mut at: usize,
        odds: Odds,
        out: &mut Out<W>,
    ) -> Result<(), Trouble> {
        let end = loop {
            let next = match self.other(&mut at, odds, out) {
                Ok(Next::GoOn) => {
                    run(self.code, &mut self.frame, self.solver.heap, at + 1, &mut self.turns)
                }
                Ok(Next::Stop) => {
                    self.stop_at(at, odds, out);
                    return Ok(());
                }
                Ok(Next::End(end)) => break end,
                Ok(Next::Forked) => return Ok(()),
                Err(trouble) => Err(trouble),
            };
            match next {
                Ok(next) => at = next,
                Err(trouble) => return self.give_up(trouble, odds, out),
            }
        };
        self.emit(|| Target::End(end), odds, out);
        Ok(())
    }

    #[cold]
    fn give_up(&mut self, trouble: Trouble, odds: Odds, out: &mut Out<W>) -> Result<(), Trouble> {
        self.solver.runs += 1;
        let end = self.solver.excuse(trouble, self.code.size)?;
        self.emit(|| Target::End(end), odds, out);
        Ok(())
    }

    #[inline(always)]
    fn emit(&mut self, to: impl FnOnce() -> Target<Key>, odds: Odds, out: &mut Out<W>) {
        // Built once there is room for it, a move goes there straight from registers. Copying it
        // from the stack stalls on the narrow stores that have just made it.
        let next =
            || Move { to: to(), via: Via { odds, shift: self.shift, factor: self.factor.take() } };
        out.list.extend(std::iter::once_with(next));
        if let Some(log) = &mut self.log {
            log.end_move();
        }
    }

    /// A move that branches off the present one and ends play.
    pub(super) fn leak(&mut self, end: End, odds: Odds, via: &Via<W>, out: &mut Out<W>) {
        let before = (self.shift, self.factor.clone());
        let odds = self.through(odds, via);
        self.emit(|| Target::End(end), odds, out);
        (self.shift, self.factor) = before;
    }

    /// The odds of the present branch after a fork.
    #[inline(always)]
    pub(super) fn times(&mut self, odds: Odds, by: Odds) -> Odds {
        odds.checked_mul(by).unwrap_or_else(|| {
            self.spill(odds);
            by
        })
    }

    #[cold]
    fn spill(&mut self, odds: Odds) {
        let mut factor = Mass::None;
        factor.add_via(
            &Mass::certain(),
            &Via { odds, shift: 0, factor: self.factor.take() },
            Detail::Outcomes,
        );
        self.factor = Some(Rc::new(factor));
    }

    #[inline(always)]
    pub(super) fn through(&mut self, odds: Odds, via: &Via<W>) -> Odds {
        self.shift += via.shift;
        if let Some(second) = &via.factor {
            self.factor = Some(match &self.factor {
                Some(first) => Rc::new(first.product(second, self.solver.settings.detail)),
                None => second.clone(),
            });
        }
        self.times(odds, via.odds)
    }

    #[inline(always)]
    fn other(&mut self, at: &mut usize, odds: Odds, out: &mut Out<W>) -> Result<Next, Trouble> {
        match self.code.fast[*at] {
            Fast::Merge => return Ok(Next::Stop),
            Fast::Recall(id, end) if self.recall(*at, end as usize, id as usize) => {
                *at = end as usize
            }
            Fast::Recall(..) => {}
            Fast::Remember(id) => self.remember(*at, id as usize),
            Fast::TurnInRun(end) => return self.finish_run(at, end as usize),
            _ => return self.operate(*at, odds, out),
        }
        Ok(Next::GoOn)
    }

    #[inline(always)]
    fn operate(&mut self, at: usize, odds: Odds, out: &mut Out<W>) -> Result<Next, Trouble> {
        let (instr, place) = (&self.code.unit.code[at], &self.code.places[at]);
        Ok(match &instr.op {
            Op::Head(_) => self.turn(at)?,
            Op::Tally(times) => {
                self.tally(self.read(place.ins[0]), times)?;
                Next::GoOn
            }
            Op::End | Op::EndWithTally | Op::EndElsewhere => Next::End(self.end(at)?),
            Op::Coarsen(_) | Op::Relabel(_) | Op::Orbits(_) | Op::Forget | Op::Orders => {
                self.reshape(at)?;
                Next::GoOn
            }
            Op::Discard => Next::End(End::DISCARDED),
            Op::Fail(complaint) => {
                let shown = place.ins.first().map(|&slot| self.read(slot));
                return Err(Trouble::at(complaint.fault(shown, self.solver.heap), instr.span));
            }
            &Op::Choose { opponent, .. }
                if self.may_choose && self.width == 1 && self.shift == 0 && place.sees_all =>
            {
                self.choose(at, opponent, out)?;
                Next::Forked
            }
            Op::Choose { .. } | Op::Yield => Next::Stop,
            _ if self.width >= WIDE => Next::Stop,
            _ => self.chance(at, odds, out)?,
        })
    }

    fn tally(&mut self, value: Word, times: &Ratio) -> Result<(), Trouble> {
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
                    .and_then(|amount| amount.checked_mul(&Ratio::whole(scale)));
                match amount.and_then(|amount| amount.parts()) {
                    Some((_, den @ 2..)) => return Err(Trouble::Rescale(den)),
                    parts => parts.map(|(whole, _)| whole),
                }
            }
        };
        let shift = amount.and_then(|amount| amount.checked_add(self.shift));
        self.shift = shift
            .filter(|shift| shift.unsigned_abs() < LARGEST_SHIFT as u64)
            .ok_or(Trouble::NoTally)?;
        Ok(())
    }

    pub(super) fn end(&mut self, at: usize) -> Result<End, Trouble> {
        if let (Fast::FixedEnd, Some(end)) = (self.code.fast[at], self.fixed_ends[at]) {
            return Ok(end);
        }
        let (op, ins, heap) =
            (&self.code.unit.code[at].op, &self.code.places[at].ins, &mut *self.solver.heap);
        let sort = u32::from(*op == Op::EndWithTally) + 2 * u32::from(*op == Op::EndElsewhere);
        let key = self.solver.packer.pack(
            heap,
            sort,
            ins.iter().map(|&slot| (self.frame[slot as usize], false)),
        );
        let end = match self.ends.get(&key) {
            Some(&end) => end,
            None => self.new_end(at, key)?,
        };
        self.fixed_ends[at] = Some(end);
        Ok(end)
    }

    fn new_end(&mut self, at: usize, key: Key) -> Result<End, Trouble> {
        self.solver.refuse_if_helping()?;
        let end = End(End::FIRST.0 + self.endings.len() as u32);
        let values = self.code.places[at].ins.iter().map(|&slot| self.frame[slot as usize]);
        self.endings.push(match self.code.unit.code[at].op {
            Op::EndWithTally => Ending::Tally,
            Op::EndElsewhere => Ending::Elsewhere,
            _ => Ending::Values(values.map(|word| self.solver.heap.keep(word)).collect()),
        });
        self.help.tell_of_end(&key, end);
        self.ends.insert(key, end);
        Ok(end)
    }

    /// Runs each branch of the fork at `at`. `branch` sets the fork's results and gives its odds.
    #[inline(always)]
    pub(super) fn fork(
        &mut self,
        at: usize,
        count: usize,
        out: &mut Out<W>,
        mut branch: impl FnMut(&mut Self, usize, &mut Out<W>) -> Odds,
    ) -> Result<(), Trouble> {
        let slots = &self.code.places[at].saved;
        let (base, scratch) = (self.saved.len(), self.solver.heap.mark());
        for &slot in slots {
            self.saved.push(self.frame[slot as usize]);
        }
        self.turns_without_chance = 0;
        // A fork with one branch still takes stack, so it counts towards merging.
        let width = self.width.saturating_mul(count as u32).max(self.width + 1);
        let (shift, factor) = (self.shift, self.factor.take());
        for index in 0..count {
            if index > 0 {
                self.solver.heap.release(scratch);
                for (&slot, &word) in slots.iter().zip(&self.saved[base..]) {
                    self.frame[slot as usize] = word;
                }
            }
            (self.width, self.shift, self.branch_base) = (width, shift, scratch);
            // Every branch ends in a move, which takes the factor with it.
            if factor.is_some() {
                self.factor.clone_from(&factor);
            }
            let odds = branch(self, index, out);
            let logged = if self.log.is_some() { self.log_roll(at) } else { 0 };
            self.follow(at + 1, odds, out)?;
            if let Some(log) = &mut self.log {
                log.rewind(logged);
            }
        }
        self.saved.truncate(base);
        Ok(())
    }

    #[inline(never)]
    fn choose(&mut self, at: usize, opponent: bool, out: &mut Out<W>) -> Result<(), Trouble> {
        let place = &self.code.places[at];
        self.may_choose = false;
        let options = self.read(place.ins[0]);
        let count = self.solver.heap.words(options).len();
        if count == 0 {
            let fault = super::chance::nothing_to_choose();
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
            // Many options forget much of the state, so that their plays meet again before the next roll.
            this.width = if count >= MANY_OPTIONS { WIDE } else { 1 };
            Odds::ONE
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

impl<W: Weight> Game<W> for Machine<'_, '_, W> {
    type State = Key;
    type Error = Trouble;

    #[inline]
    fn step(&mut self, state: &Key, out: &mut Out<W>) -> Result<(), Trouble> {
        if self.help.has_crew() && self.take_from_crew(state, out)? {
            return Ok(());
        }
        let at = self.load(state);
        self.solver.observe(self.unit, at, state)?;
        self.step_from(at, out)
    }

    #[inline(always)]
    fn lanes(&mut self, state: &Key, count: usize) -> usize {
        if W::ROUNDS {
            self.lanes.for_states(self.code, state.site(), count, self.solver.meter)
        } else {
            0
        }
    }

    fn step_lanes(&mut self, states: &[Key], out: &mut LaneMoves<Key, W>) -> Result<bool, Trouble> {
        if W::ROUNDS { self.step_side_by_side(states, out) } else { Ok(false) }
    }

    #[inline(always)]
    fn foresee<'k>(&mut self, place: usize, row: impl Fn(usize) -> Option<&'k Key>) {
        if self.help.is_due(self.solver.meter) {
            self.share_out(place, &row);
        }
    }

    #[inline]
    fn features(&self, state: &Key, features: &mut Vec<i64>) -> Stage {
        super::features::of(state, self.code, self.solver.heap, features)
    }
}
