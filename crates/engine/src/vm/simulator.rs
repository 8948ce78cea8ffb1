//! Playing a unit once, at random.

use oddsmith_core::estimate::LONGEST_PLAY;
use oddsmith_core::{Control, Random};

use super::chance::{self, coin, empty_bag, nothing_to_pick};
use super::code::{Code, Fast, Place};
use super::learner::{Offer, Player};
use super::run::{Turns, run};
use super::{Strategy, Trouble};
use crate::ir::{Fold, Op, Source, UnitId};
use crate::runtime::{Fault, Func, Heap, MOST_ITEMS, Need, Packer, Word};

/// Dice whose rolling rolls dice, inside each other, after which a play is cut.
const DEEPEST_DICE: usize = 100;
/// A play of a model that yields stands for one yield, taken at random from the second run of so many.
pub const WARM_UP: u64 = 360;
/// Turns between looks at the watcher and at the scratch space.
const BETWEEN_CHECKS: u64 = 1 << 10;

/// Asked, with the place and frame of a play that has gone on for long, whether it cannot end.
type IsStuck<'a> = &'a mut dyn FnMut(usize, &[Word], &mut Heap) -> bool;

pub enum Played<'a> {
    /// With values that are kept.
    Ended(&'a [Word]),
    Discarded,
    Cut,
}

/// Why a play went no further.
enum Exit {
    Discarded,
    Cut,
    Trouble(Trouble),
}

impl From<Trouble> for Exit {
    fn from(trouble: Trouble) -> Exit {
        Exit::Trouble(trouble)
    }
}

pub struct Simulator<'a> {
    codes: &'a [Code],
    pub heap: &'a mut Heap,
    strategy: Option<&'a Strategy>,
    control: &'a Control,
    /// What the watcher is told: plays done, and plays in all.
    pub progress: (u64, Option<u64>),
    pub is_stuck: Option<IsStuck<'a>>,
    packer: Packer,
    random: Random,
    /// The frames of the units under way.
    stack: Vec<Word>,
    results: Vec<Word>,
    /// Calls, and turns of loops whose length is not known when they begin.
    length: u64,
    turns: u64,
    dice_depth: usize,
    /// Set for a model that yields.
    pub yields: bool,
    /// Yields to pass over before the one that the play stands for.
    yields_left: u64,
    pub player: Player,
    /// Only code that a strategy is learnt on has one.
    pub tally: f64,
    /// What the running function's tally is multiplied by.
    tally_factor: f64,
}

impl<'a> Simulator<'a> {
    pub fn new(
        codes: &'a [Code],
        heap: &'a mut Heap,
        strategy: Option<&'a Strategy>,
        control: &'a Control,
    ) -> Simulator<'a> {
        Simulator {
            codes,
            heap,
            strategy,
            control,
            progress: (0, None),
            is_stuck: None,
            packer: Packer::default(),
            random: Random::for_play(0, 0),
            stack: Vec::new(),
            results: Vec::new(),
            length: 0,
            turns: 0,
            dice_depth: 0,
            yields: false,
            yields_left: 0,
            player: Player::default(),
            tally: 0.0,
            tally_factor: 1.0,
        }
    }

    #[inline]
    pub fn play(&mut self, random: Random) -> Result<Played<'_>, Trouble> {
        (self.random, self.length, self.dice_depth) = (random, 0, 0);
        (self.tally, self.tally_factor) = (0.0, 1.0);
        self.player.begin();
        if self.yields {
            self.yields_left = WARM_UP + self.random.below(WARM_UP);
        }
        self.stack.clear();
        self.heap.release(0);
        match self.call(0, &[]) {
            Ok(()) => Ok(Played::Ended(&self.results)),
            Err(Exit::Discarded) => Ok(Played::Discarded),
            Err(Exit::Cut) => Ok(Played::Cut),
            Err(Exit::Trouble(trouble)) => Err(trouble),
        }
    }

    /// Gives where the new frame begins.
    fn enter(&mut self, unit: UnitId, args: &[Word]) -> usize {
        let base = self.stack.len();
        self.stack.extend_from_slice(&self.codes[unit].frame);
        self.codes[unit]
            .params
            .iter()
            .zip(args)
            .for_each(|(&slot, &arg)| self.stack[base + slot as usize] = arg);
        base
    }

    /// Runs a unit to its end, which is left in `results`.
    fn call(&mut self, unit: UnitId, args: &[Word]) -> Result<(), Exit> {
        let mut callers: Vec<(&Code, usize, usize, f64)> = Vec::new();
        let (mut code, mut base, mut at) = (&self.codes[unit], self.enter(unit, args), 0);
        loop {
            at = run(code, &mut self.stack[base..], self.heap, at, &mut { Turns::ALL })?;
            let (instr, place) = (&code.unit.code[at], &code.places[at]);
            match (code.fast[at], &instr.op) {
                (Fast::Turn | Fast::TurnInRun(_) | Fast::Merge, Op::Head(_)) => {
                    let open = instr.is_unbounded_loop();
                    self.turn(open, (base == 0).then_some(at))?;
                }
                (Fast::Recall(..) | Fast::Remember(_), _) | (_, Op::Forget | Op::Merge { .. }) => {}
                (_, Op::Yield) if self.yields_left > 0 => self.yields_left -= 1,
                (_, Op::Tally(times)) => {
                    let amount = self.heap.ratio(self.stack[base + place.ins[0] as usize]).to_f64();
                    self.tally += self.tally_factor * times.to_f64() * amount;
                }
                (_, Op::End | Op::EndWithTally | Op::Yield) => {
                    self.results.clear();
                    self.results.extend(
                        place
                            .ins
                            .iter()
                            .map(|&slot| self.heap.keep(self.stack[base + slot as usize])),
                    );
                    self.stack.truncate(base);
                    let Some(caller) = callers.pop() else { return Ok(()) };
                    (code, base, at, self.tally_factor) = caller;
                    for (&slot, &result) in code.places[at].outs.iter().zip(&self.results) {
                        self.stack[base + slot as usize] = result;
                    }
                }
                (_, Op::Call { unit, times }) => {
                    self.turn(true, None)?;
                    callers.push((code, base, at, self.tally_factor));
                    self.tally_factor *= times.unwrap_or(1) as f64;
                    let args = self.arguments(place, base);
                    (code, base, at) = (&self.codes[*unit], self.enter(*unit, &args), 0);
                    continue;
                }
                (_, Op::Discard) => return Err(Exit::Discarded),
                (_, Op::Fail(complaint)) => {
                    let shown = self.arguments(place, base).first().copied();
                    return Err(Trouble::at(complaint.fault(shown, self.heap), instr.span).into());
                }
                (_, op) => self.roll(op, place, base).map_err(|exit| match exit {
                    Ok(fault) => Trouble::at(fault, instr.span).into(),
                    Err(exit) => exit,
                })?,
            }
            at += 1;
        }
    }

    /// `head` is the loop's place if it is in the model itself.
    #[inline]
    fn turn(&mut self, open: bool, head: Option<usize>) -> Result<(), Exit> {
        self.turns += 1;
        self.length += u64::from(open);
        if self.turns.is_multiple_of(BETWEEN_CHECKS) || self.heap.mark() > 1 << 24 {
            self.look_around()?;
        }
        if open
            && self.length >= 64
            && self.length.is_power_of_two()
            && let (Some(is_stuck), Some(head)) = (&mut self.is_stuck, head)
            && is_stuck(head, &self.stack, self.heap)
        {
            return Err(Exit::Cut);
        }
        if self.length > LONGEST_PLAY { Err(Exit::Cut) } else { Ok(()) }
    }

    #[cold]
    fn look_around(&mut self) -> Result<(), Trouble> {
        // A die's caller holds handles of its own.
        if self.heap.mark() > 1 << 16 && self.dice_depth == 0 {
            self.heap.compact(0, &mut self.stack);
        }
        self.control.allow(self.heap.bytes() + 8 * self.stack.len() as u64)?;
        if self.turns.is_multiple_of(64 * BETWEEN_CHECKS) {
            self.control.tick("plays", self.progress.0, self.progress.1)?;
        }
        Ok(())
    }

    fn arguments(&self, place: &Place, base: usize) -> Vec<Word> {
        place.ins.iter().map(|&slot| self.stack[base + slot as usize]).collect()
    }

    /// A fault of its own comes back as `Err(Ok(…))`, to be given its place.
    #[inline]
    fn roll(&mut self, op: &Op, place: &Place, base: usize) -> Result<(), Result<Fault, Exit>> {
        let read = |index: usize| self.stack[base + place.ins[index] as usize];
        let first = read(0);
        let result = match *op {
            Op::Die | Op::DieAgainst(_) => {
                first + self.random.below(chance::sides(first, read(1)).map_err(Ok)?) as Word
            }
            Op::Total { source: Source::Uniform, fold: Fold::Sum, times: None }
                if (1..=64).contains(&first) && (1..1 << 32).contains(&read(4)) =>
            {
                let (low, sides) = (read(3), (read(4) - read(3) + 1) as u64);
                (0..first).map(|_| low + self.random.below(sides) as Word).sum()
            }
            Op::Coin => {
                let den = read(1);
                Word::from(match coin(self.heap, first, den).map_err(Ok)? {
                    Ok(odds) => self.random.below(odds.den) < odds.num,
                    Err(chance) => self.random.unit() < chance.to_f64(),
                })
            }
            Op::Pick => self.pick(first).ok_or_else(|| Ok(nothing_to_pick()))?.1,
            Op::Draw => {
                let (entry, item) = self.pick(first).ok_or_else(|| Ok(empty_bag()))?;
                self.stack[base + place.outs[1] as usize] = self.heap.without_one(first, entry);
                item
            }
            Op::Deal { .. } => {
                self.heap.entries(read(2)).find(|entry| entry.0 == first).map_or(0, |entry| entry.1)
            }
            _ => return self.roll_slowly(op, place, base),
        };
        self.stack[base + place.outs[0] as usize] = result;
        Ok(())
    }

    fn roll_slowly(
        &mut self,
        op: &Op,
        place: &Place,
        base: usize,
    ) -> Result<(), Result<Fault, Exit>> {
        let args = self.arguments(place, base);
        let result = match op {
            Op::PickWeighted => {
                let entries = chance::weights(self.heap, args[0], args[1]).map_err(Ok)?;
                let mut left =
                    self.random.unit() * entries.iter().map(|entry| entry.1.to_f64()).sum::<f64>();
                let passed = entries[..entries.len() - 1].iter().take_while(|entry| {
                    left -= entry.1.to_f64();
                    left >= 0.0
                });
                entries[passed.count()].0
            }
            Op::Follow { id }
                if let Some(Strategy { learned: Some(learned), .. }) = self.strategy =>
            {
                if self.heap.size(args[0]) == 0 {
                    return Err(Ok(chance::nothing_to_choose()));
                }
                let offer =
                    Offer { choice: *id, options: args[0], seen: &args[1..], tally: self.tally };
                self.heap.words(args[0])
                    [learned.pick(&offer, &mut self.player, self.heap, &mut self.random)]
            }
            Op::Follow { id } if let Some(strategy) = self.strategy => {
                let pick =
                    strategy.pick(*id, &args[1..], &mut self.packer, self.heap).map_err(Ok)?;
                self.heap.words(args[0])[pick.ok_or(Err(Exit::Cut))?]
            }
            Op::Faces { source, .. } => {
                let pool = self.pool(*source, args[0], &args[1..])?;
                self.stack[base + place.outs[1] as usize] = pool;
                let faces: Vec<Word> = self.heap.entries(pool).map(|entry| entry.0).collect();
                self.heap.collect(faces, false)
            }
            Op::Roll(source) => self.pool(*source, args[0], &args[1..])?,
            Op::Share => {
                let args = &args[1..];
                let (mut here, all) = (args[1], args[1] + args[2]);
                (0..args[0]).for_each(|taken| {
                    here -= Word::from((self.random.below((all - taken) as u64) as Word) < here)
                });
                args[1] - here
            }
            Op::Hand => {
                let cards =
                    self.cards(args[0], args[1]).map_err(Ok)?.into_iter().map(|card| (card, 1));
                let hand = self.heap.bag_of(cards.collect()).map_err(Ok)?;
                self.stack[base + place.outs[1] as usize] =
                    self.heap.apply(Func::Minus, &[args[0], hand]).map_err(Ok)?;
                hand
            }
            Op::Shuffle => {
                let cards = self.cards(args[0], self.heap.size(args[0])).map_err(Ok)?;
                self.heap.collect(cards, false)
            }
            Op::Total { source, fold, times } => {
                let pool = self.pool(*source, args[0], &args[3..])?;
                let total = self.fold(pool, *fold, args[1], args[2]).map_err(Ok)?;
                if let Some(times) = times {
                    self.tally +=
                        self.tally_factor * *times as f64 * self.heap.ratio(total).to_f64();
                    return Ok(());
                }
                total
            }
            Op::Coarsen(_) => args[0],
            Op::Orders => self.heap.collect([], false),
            _ => unreachable!("{op:?} is not simulated"),
        };
        self.stack[base + place.outs[0] as usize] = result;
        Ok(())
    }

    /// One item at random, with the place of its entry.
    #[inline]
    fn pick(&mut self, items: Word) -> Option<(usize, Word)> {
        let size = Some(self.heap.size(items)).filter(|&size| size > 0)?;
        let mut left = self.random.below(size as u64) as i64;
        if !self.heap.is_bag(items) {
            return Some((left as usize, self.heap.words(items)[left as usize]));
        }
        self.heap.entries(items).enumerate().find_map(|(entry, (item, count))| {
            left -= count;
            (left < 0).then_some((entry, item))
        })
    }

    /// So many cards of a deck, in the order that they are drawn.
    fn cards(&mut self, deck: Word, count: Word) -> Result<Vec<Word>, Fault> {
        room_for_pool(count)?;
        let size = self.heap.size(deck);
        if size > (4 * count).max(64) {
            let mut deck: Vec<(Word, i64)> = self.heap.entries(deck).collect();
            let draw = |taken: i64| {
                let mut left = self.random.below((size - taken) as u64) as i64;
                deck.iter_mut().find_map(|(card, copies)| {
                    left -= *copies;
                    (left < 0).then(|| (*copies -= 1, *card).1)
                })
            };
            return Ok((0..count).filter_map(draw).collect());
        }
        let mut cards: Vec<Word> = self
            .heap
            .entries(deck)
            .flat_map(|(card, copies)| std::iter::repeat_n(card, copies as usize))
            .collect();
        for place in 0..count as usize {
            cards.swap(place, place + self.random.below(size as u64 - place as u64) as usize);
        }
        cards.truncate(count as usize);
        Ok(cards)
    }

    fn pool(
        &mut self,
        source: Source,
        count: Word,
        args: &[Word],
    ) -> Result<Word, Result<Fault, Exit>> {
        room_for_pool(count).map_err(Ok)?;
        if self.dice_depth >= DEEPEST_DICE {
            return Err(Err(Exit::Cut));
        }
        self.dice_depth += 1;
        let mut dice = Vec::with_capacity(count as usize);
        for _ in 0..count {
            self.turn(false, None).map_err(Err)?;
            let scratch = self.heap.mark();
            let face = match source {
                Source::Uniform => {
                    self.heap.require(Need::Sides, args[1]).map_err(Ok)?;
                    args[0]
                        + self.random.below(chance::sides(args[0], args[1]).map_err(Ok)?) as Word
                }
                Source::Unit(unit) => {
                    self.call(unit, args).map_err(Err)?;
                    self.heap.release(scratch);
                    self.results[0]
                }
            };
            dice.push((face, 1));
        }
        self.dice_depth -= 1;
        self.heap.bag_of(dice).map_err(Ok)
    }

    fn fold(&mut self, pool: Word, fold: Fold, skipped: Word, kept: Word) -> Result<Word, Fault> {
        match fold {
            Fold::Sum => self.heap.apply(Func::Sum, &[pool]),
            Fold::KeptSum => {
                let lowest = self.heap.apply(Func::Lowest, &[pool, skipped + kept])?;
                let window = self.heap.apply(Func::Highest, &[lowest, kept])?;
                self.heap.apply(Func::Sum, &[window])
            }
            Fold::LargestSet { .. } => self.heap.apply(Func::LargestSet, &[pool]),
            Fold::LongestStraight { .. } => self.heap.apply(Func::LongestStraight, &[pool]),
        }
    }
}

fn room_for_pool(count: Word) -> Result<(), Fault> {
    let too_many =
        || Fault::limit("a simulated pool may hold 2,000,000 dice or cards", "use a smaller pool");
    (count <= MOST_ITEMS as Word).then_some(()).ok_or_else(too_many)
}
