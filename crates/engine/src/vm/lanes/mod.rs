//! Stepping states side by side, so that an instruction is chosen once for many plays.
//!
//! It is for floats, whose arithmetic leaves the machine most of the work. Only what is plain is done
//! here: whole numbers, kept lists, and forks with small odds or a table. At anything else, a fault
//! too, the states are given back to be stepped one by one.

mod bundle;
mod forks;
mod run;

use bundle::{Bundle, Extra, LANES};
use oddsmith_core::{End, LaneMove, LaneMoves, Meter, Odds, Weight};

use super::code::{Code, Fast, Held, Slot};
use super::{Machine, Trouble};
use crate::analysis::flow;
use crate::ir::Op;
use crate::runtime::Key;

/// With fewer plays to an instruction, lanes are slower than steps.
const FEWEST_LANES: usize = 4;
/// A bundle has a kilobyte for each slot.
const MOST_SLOTS: usize = 600;
const MOST_MOVES: usize = 1 << 16;
/// The states that a place sits out after its first failure. Each later pause is longer.
const FIRST_PAUSE: u64 = 64;

pub struct Lanes {
    /// What the meter reads when they are worth setting up.
    due: u64,
    /// By place, once they are set up.
    places: Vec<Place>,
    spare: Vec<Bundle>,
    /// Of the batch at hand: its instructions, and their lanes.
    instructions: usize,
    lanes_run: usize,
}

struct Place {
    /// The slots that are still to be read.
    live: Box<[Slot]>,
    resting: u64,
    pause: u64,
}

/// Why a batch is not finished.
enum Stop {
    NotPlain,
    Trouble(Trouble),
}

impl From<Trouble> for Stop {
    fn from(trouble: Trouble) -> Stop {
        if let Trouble::Fault(_) = trouble { Stop::NotPlain } else { Stop::Trouble(trouble) }
    }
}

type Output<W> = LaneMoves<Key, W>;

impl Lanes {
    pub fn new(meter: &Meter) -> Lanes {
        let due = meter.spent().saturating_add(meter.control.warm_up);
        let (places, spare) = Default::default();
        Lanes { due, places, spare, instructions: 0, lanes_run: 0 }
    }

    /// How many of `count` states at a place to step together, or 0.
    #[inline(always)]
    pub fn for_states(&mut self, code: &Code, at: usize, count: usize, meter: &Meter) -> usize {
        if meter.spent() < self.due || count < fewest(meter) {
            return 0;
        }
        if self.places.is_empty() && !self.set_up(code) {
            return 0;
        }
        let resting = &mut self.places[at].resting;
        *resting = resting.saturating_sub(1);
        if *resting > 0 { 0 } else { count.min(LANES) }
    }

    #[cold]
    fn set_up(&mut self, code: &Code) -> bool {
        if code.frame.len() > MOST_SLOTS {
            self.due = u64::MAX;
            return false;
        }
        let mut slots = vec![0; code.unit.regs.len()];
        for (instr, place) in code.unit.code.iter().zip(&code.places) {
            let regs = instr.ins.iter().zip(&place.ins);
            regs.filter_map(|(arg, &slot)| Some((arg.reg()?, slot)))
                .for_each(|(reg, slot)| slots[reg as usize] = slot);
        }
        let place = |(live, place): (flow::Regs, &super::code::Place)| Place {
            live: live.iter().map(|&reg| slots[reg as usize]).collect(),
            resting: if place.state.iter().any(|held| held.inline) { u64::MAX } else { 0 },
            pause: FIRST_PAUSE,
        };
        self.places = flow::liveness(&code.unit).into_iter().zip(&code.places).map(place).collect();
        true
    }

    fn bundle(&mut self, code: &Code) -> Bundle {
        self.spare.pop().unwrap_or_else(|| Bundle::new(&code.frame))
    }
}

/// Without a warm-up, which is for tests, lanes are used wherever they can be.
#[inline(always)]
fn fewest(meter: &Meter) -> usize {
    FEWEST_LANES.min(meter.control.warm_up as usize)
}

impl<W: Weight> Machine<'_, '_, W> {
    /// False if they are to be stepped one by one.
    pub(super) fn step_side_by_side(
        &mut self,
        states: &[Key],
        out: &mut Output<W>,
    ) -> Result<bool, Trouble> {
        let (code, at) = (self.code, states[0].site());
        let mut bundle = self.lanes.bundle(code);
        let is_head = matches!(code.fast[at], Fast::Merge | Fast::Turn);
        let passes = is_head || code.unit.code[at].op == Op::Yield;
        (bundle.at, bundle.len, bundle.width) = (at + usize::from(passes), states.len(), 1);
        (bundle.has_shift, bundle.has_factor) = (false, false);
        self.load_lanes(states, &mut bundle);
        (self.lanes.instructions, self.lanes.lanes_run) = (0, 0);
        let followed = self.follow_lanes(bundle, out);
        let pays = self.lanes.lanes_run >= fewest(self.solver.meter) * self.lanes.instructions;
        let place = &mut self.lanes.places[at];
        if followed.is_ok() && pays {
            place.pause = FIRST_PAUSE.max(place.pause / 2);
        } else {
            (place.resting, place.pause) = (place.pause, place.pause.saturating_mul(4));
        }
        match followed {
            Ok(()) => {
                for state in states {
                    self.solver.runs += 1;
                    self.solver.observe(self.unit, at, state)?;
                }
                self.turns_without_chance = 0;
                Ok(true)
            }
            Err(Stop::NotPlain) => Ok(false),
            Err(Stop::Trouble(trouble)) => Err(trouble),
        }
    }

    fn load_lanes(&mut self, states: &[Key], bundle: &mut Bundle) {
        let place = &self.code.places[states[0].site()];
        for (lane, state) in states.iter().enumerate() {
            if let (Some(slots), Some(words)) = (place.few, state.few()) {
                slots
                    .iter()
                    .zip(words)
                    .for_each(|(&slot, word)| bundle.column_mut(slot)[lane] = word);
            } else {
                self.load(state);
                for held in &place.state {
                    bundle.column_mut(held.slot)[lane] = self.read(held.slot);
                }
            }
        }
        (0..)
            .zip(bundle.column_mut(bundle.slot_of(Extra::Source)))
            .for_each(|(lane, word)| *word = lane);
        bundle.column_mut(bundle.slot_of(Extra::Num)).fill(1);
        bundle.column_mut(bundle.slot_of(Extra::Den)).fill(1);
    }

    /// Ends each lane in the state that it has there.
    fn stop_lanes(&mut self, bundle: &Bundle, out: &mut Output<W>) -> Result<(), Stop> {
        let (at, place) = (bundle.at as u32, &self.code.places[bundle.at]);
        let is_modest = |held: &Held| {
            let spills =
                bundle.column(held.slot).iter().map(|word| word.wrapping_add(1 << 31) as u64);
            spills.fold(0, |all, word| all | word) >> 32 == 0
        };
        if let Some([a, b, c, d, e]) = place.few.filter(|_| place.state.iter().all(is_modest)) {
            let column = |slot: Slot| bundle.column(slot);
            let (a, b, c, d, e) = (column(a), column(b), column(c), column(d), column(e));
            let few = |lane: usize| [a[lane], b[lane], c[lane], d[lane], e[lane]];
            out.targets.extend((0..bundle.len).map(|lane| Key::of_modest(at, few(lane))));
        } else {
            let solver = &mut *self.solver;
            out.targets.extend((0..bundle.len).map(|lane| {
                let value = |held: &Held| (bundle.column(held.slot)[lane], held.inline);
                solver.packer.pack(solver.heap, at, place.state.iter().map(value))
            }));
        }
        add_moves(bundle, &mut out.to_states)
    }

    fn end_lanes(&mut self, bundle: &Bundle, out: &mut Output<W>) -> Result<(), Stop> {
        match self.code.fast[bundle.at] {
            Fast::FixedEnd => out.ends.push((self.end(bundle.at)?, bundle.len)),
            _ if self.code.unit.code[bundle.at].op == Op::Discard => {
                out.ends.push((End::DISCARDED, bundle.len))
            }
            _ => {
                for lane in 0..bundle.len {
                    match (self.load_operands(bundle, lane), out.ends.last_mut()) {
                        (false, Some((_, length))) if lane > 0 => *length += 1,
                        _ => out.ends.push((self.end(bundle.at)?, 1)),
                    }
                }
            }
        }
        add_moves(bundle, &mut out.to_ends)
    }

    /// Puts a lane's operands in the frame, and says whether that changed it.
    #[inline(always)]
    fn load_operands(&mut self, bundle: &Bundle, lane: usize) -> bool {
        let mut changed = false;
        for &slot in &self.code.places[bundle.at].ins {
            let word = bundle.column(slot)[lane];
            changed |= std::mem::replace(&mut self.frame[slot as usize], word) != word;
        }
        changed
    }
}

#[inline(always)]
fn add_moves(bundle: &Bundle, moves: &mut Vec<LaneMove>) -> Result<(), Stop> {
    let column = |extra: Extra| bundle.column(bundle.slot_of(extra));
    let (source, num, den) = (column(Extra::Source), column(Extra::Num), column(Extra::Den));
    let (shift, factor) = (column(Extra::Shift), column(Extra::Factor));
    let (has_shift, has_factor) = (bundle.has_shift, bundle.has_factor);
    moves.extend((0..bundle.len).map(move |lane| LaneMove {
        odds: Odds::new(num[lane] as u64, den[lane] as u64),
        shift: if has_shift { shift[lane] } else { 0 },
        factor: if has_factor { factor[lane] as u32 } else { 0 },
        source: source[lane] as u32,
    }));
    if moves.len() <= MOST_MOVES { Ok(()) } else { Err(Stop::NotPlain) }
}
