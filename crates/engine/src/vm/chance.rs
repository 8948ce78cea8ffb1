//! The branches of dice, coins, picks and draws.

use std::rc::Rc;

use dashu_int::UBig;
use dashu_ratio::RBig;
use oddsmith_core::{End, Mass, Odds, Ratio, Via, Weight};
use smallvec::{SmallVec, smallvec};

use super::Trouble;
use super::machine::{Machine, Next, Out};
use super::solver::Table;
use crate::ir::Op;
use crate::opt::MOST_COLOURS;
use crate::runtime::{Cmp, Fault, Heap, MOST_ITEMS, Word, is_small};

impl<W: Weight> Machine<'_, '_, W> {
    #[inline(never)]
    pub(super) fn die(&mut self, at: usize, odds: Odds, out: &mut Out<W>) -> Result<(), Trouble> {
        let place = &self.code.places[at];
        let (low, high) = (self.read(place.ins[0]), self.read(place.ins[1]));
        let sides = listed_sides(low, high).map_err(|fault| self.fault(fault, at))?;
        let each = self.times(odds, Odds::new(1, sides as u64));
        self.fork(at, sides, out, |this, index, _| {
            this.frame[place.outs[0] as usize] = low + index as Word;
            each
        })
    }

    #[inline(never)]
    pub(super) fn draw(&mut self, at: usize, odds: Odds, out: &mut Out<W>) -> Result<(), Trouble> {
        let place = &self.code.places[at];
        let bag = self.read(place.ins[0]);
        let size = self.solver.heap.size(bag);
        if size == 0 {
            return Err(self.fault(empty_bag(), at));
        }
        self.fork(at, self.solver.heap.words(bag).len() / 2, out, |this, index, _| {
            let [item, count] = this.solver.heap.words(bag).as_chunks().0[index];
            this.frame[place.outs[0] as usize] = item;
            if place.uses_rest {
                this.frame[place.outs[1] as usize] = this.solver.heap.without_one(bag, index);
            }
            this.times(odds, Odds::new(count as u64, size as u64))
        })
    }

    #[inline(never)]
    pub(super) fn urn(&mut self, at: usize, odds: Odds, out: &mut Out<W>) -> Result<(), Trouble> {
        let (place, Op::Urn(colours)) = (&self.code.places[at], &self.code.unit.code[at].op) else {
            unreachable!("only an urn is drawn from as one");
        };
        // Which colours are left, a bit for each.
        let (mut counts, mut size, mut left) = ([0; MOST_COLOURS], 0, 0u32);
        for (colour, (count, &slot)) in counts.iter_mut().zip(&place.ins).enumerate() {
            *count = self.read(slot);
            size += *count;
            left |= u32::from(*count > 0) << colour;
        }
        if size == 0 {
            return Err(self.fault(empty_bag(), at));
        }
        self.fork(at, left.count_ones() as usize, out, |this, _, _| {
            let drawn = left.trailing_zeros() as usize;
            left &= left - 1;
            this.frame[place.outs[0] as usize] = colours[drawn];
            for (colour, (&slot, &count)) in place.ins.iter().zip(&counts).enumerate() {
                this.frame[slot as usize] = count - Word::from(colour == drawn);
            }
            this.times(odds, Odds::new(counts[drawn] as u64, size as u64))
        })
    }

    /// Every other fork.
    pub(super) fn chance(
        &mut self,
        at: usize,
        odds: Odds,
        out: &mut Out<W>,
    ) -> Result<Next, Trouble> {
        let place = &self.code.places[at];
        let read = |index: usize| place.ins.get(index).map_or(0, |&slot| self.read(slot));
        let (a, b) = (read(0), read(1));
        let heap = &mut *self.solver.heap;
        match self.code.unit.code[at].op {
            Op::Die => self.die(at, odds, out)?,
            Op::Draw => self.draw(at, odds, out)?,
            Op::Urn(_) => self.urn(at, odds, out)?,
            Op::DieAgainst(ref cmps) => {
                let others =
                    place.ins[2..].iter().map(|&slot| heap.ratio(self.frame[slot as usize]));
                let classes = classes(a, b, cmps.iter().copied().zip(others))
                    .map_err(|fault| self.fault(fault, at))?;
                self.weighted(at, &classes, (b - a + 1) as u64, odds, out)?;
            }
            Op::Coin => match coin(heap, a, b).map_err(|fault| self.fault(fault, at))? {
                Ok(Odds { num, den }) => {
                    self.weighted(at, &[(1, num), (0, den - num)], den, odds, out)?
                }
                Err(_) => self.look_up(at, odds, out)?,
            },
            Op::Pick => {
                let size = heap.size(a);
                if size == 0 {
                    return Err(self.fault(nothing_to_pick(), at));
                }
                let entries: SmallVec<[_; 8]> =
                    heap.entries(a).map(|(item, count)| (item, count as u64)).collect();
                self.weighted(at, &entries, size as u64, odds, out)?;
            }
            Op::Follow { id } => {
                let seen: Vec<Word> =
                    place.ins[1..].iter().map(|&slot| self.frame[slot as usize]).collect();
                let pick = self
                    .solver
                    .strategy
                    .pick(id, &seen, &mut self.solver.packer, heap)
                    .map_err(|fault| self.fault(fault, at))?;
                let Some(pick) = pick else { return Ok(Next::End(End::REST)) };
                self.frame[place.outs[0] as usize] = self.solver.heap.words(a)[pick];
                if self.log.is_some() {
                    self.log_roll(at);
                }
                return Ok(Next::GoOn);
            }
            _ => self.look_up(at, odds, out)?,
        }
        Ok(Next::Forked)
    }

    #[inline(never)]
    fn weighted(
        &mut self,
        at: usize,
        entries: &[(Word, u64)],
        total: u64,
        odds: Odds,
        out: &mut Out<W>,
    ) -> Result<(), Trouble> {
        let result = self.code.places[at].outs[0] as usize;
        let mut possible = entries.iter().filter(|entry| entry.1 > 0);
        self.fork(at, possible.clone().count(), out, |this, _, _| {
            let (value, weight) = possible.next().copied().unwrap_or_default();
            this.frame[result] = value;
            if weight == total { odds } else { this.times(odds, Odds::new(weight, total)) }
        })
    }

    /// A fork whose branches are worked out once for each list of arguments.
    #[inline(never)]
    pub(super) fn look_up(
        &mut self,
        at: usize,
        odds: Odds,
        out: &mut Out<W>,
    ) -> Result<(), Trouble> {
        let place = &self.code.places[at];
        let table = self.table_at(at)?;
        if table.weight > 1 {
            self.solver.meter.spend(table.words() as u64)?;
        }
        for (end, via) in &table.leaks {
            self.leak(*end, odds, via, out);
        }
        self.fork(at, table.rows.len(), out, |this, index, _| {
            let values = &table.values[index * place.outs.len()..];
            place
                .outs
                .iter()
                .zip(values)
                .for_each(|(&slot, &value)| this.frame[slot as usize] = value);
            // Multiplying long factors branch by branch costs more than merging first.
            this.width = this.width.saturating_mul(table.weight);
            this.through(odds, &table.rows[index])
        })
    }

    /// The table of a fork, for the arguments in the frame.
    #[inline(always)]
    pub(super) fn table_at(&mut self, at: usize) -> Result<Rc<Table<W>>, Trouble> {
        let place = &self.code.places[at];
        let same =
            |args: &[Word]| place.ins.iter().zip(args).all(|(&slot, &arg)| self.read(slot) == arg);
        Ok(match &self.recent[at] {
            Some((args, table)) if same(args) => table.clone(),
            _ => {
                let mut args = self.recent[at].take().map(|recent| recent.0).unwrap_or_default();
                args.clear();
                args.extend(
                    place.ins.iter().map(|&slot| self.solver.heap.keep(self.frame[slot as usize])),
                );
                let (key, table) = self.solver.table(self.unit, at, &args)?;
                self.help.tell_of_table(key, &table);
                self.recent[at] = Some((args, table.clone()));
                table
            }
        })
    }

    fn fault(&self, fault: Fault, at: usize) -> Trouble {
        Trouble::at(fault, self.code.unit.code[at].span)
    }
}

#[inline]
pub fn sides(low: Word, high: Word) -> Result<u64, Fault> {
    if !is_small(high) || !is_small(low) {
        return Err(Fault::limit("a die may have 10^18 sides", "use smaller numbers"));
    }
    Ok((high - low + 1) as u64)
}

/// The sides of a die whose every face is followed.
#[inline]
pub fn listed_sides(low: Word, high: Word) -> Result<usize, Fault> {
    match sides(low, high)? {
        sides if sides <= MOST_ITEMS as u64 => Ok(sides as usize),
        _ => Err(Fault::limit(
            "a die may have 2,000,000 sides, unless it is only compared",
            "compare it where it is rolled, as in `d(n) <= k`",
        )
        .remedied_by(&[oddsmith_core::Remedy::Simulation])),
    }
}

/// One face for each run of faces that the tests treat alike, with how many it stands for.
pub fn classes(
    low: Word,
    high: Word,
    tests: impl Iterator<Item = (Cmp, Ratio)>,
) -> Result<SmallVec<[(Word, u64); 4]>, Fault> {
    sides(low, high)?;
    let mut starts: SmallVec<[Word; 8]> = smallvec![low, high + 1];
    for (cmp, other) in tests {
        let not_below = other.negated().saturating_floor().saturating_neg();
        let above = other.saturating_floor().saturating_add(1);
        let cuts = match cmp {
            Cmp::Lt | Cmp::Ge => [not_below; 2],
            Cmp::Le | Cmp::Gt => [above; 2],
            Cmp::Eq | Cmp::Ne => [not_below, above],
        };
        starts.extend(cuts.into_iter().filter(|cut| (low..=high).contains(cut)));
    }
    starts.sort_unstable();
    starts.dedup();
    Ok(starts.windows(2).map(|run| (run[0], (run[1] - run[0]) as u64)).collect())
}

/// The chance `num / den`, which may be 0: as odds, or as a ratio if it is too long for that.
#[inline]
pub fn coin(heap: &mut Heap, num: Word, den: Word) -> Result<Result<Odds, Ratio>, Fault> {
    if is_small(den) && den > 0 && (0..=den).contains(&num) {
        return Ok(Ok(Odds::new(num as u64, den as u64)));
    }
    let chance = heap.arithmetic(crate::runtime::Func::Div, num, den)?;
    let chance = heap.ratio(chance);
    if chance.is_negative() || chance > Ratio::ONE {
        let message = format!("a chance must be between 0 and 1, but this is {chance}");
        return Err(Fault::new(message, Some("write 35% as 0.35 or 35/100")));
    }
    Ok(chance.parts().map(|(num, den)| Odds::new(num as u64, den as u64)).ok_or(chance))
}

/// The values of a weighted pick that can come up, with their weights.
pub fn weights(heap: &Heap, values: Word, weights: Word) -> Result<Vec<(Word, Ratio)>, Fault> {
    let (values, weights) = (heap.words(values), heap.words(weights));
    if values.len() != weights.len() {
        return Err(Fault::new(
            format!("there are {} values to pick from but {} weights", values.len(), weights.len()),
            None,
        ));
    }
    let mut entries: Vec<_> =
        values.iter().zip(weights).map(|(&value, &weight)| (value, heap.ratio(weight))).collect();
    if let Some((_, negative)) = entries.iter().find(|entry| entry.1 < Ratio::ZERO) {
        return Err(Fault::new(
            format!("a weight cannot be negative, but one is {negative}"),
            None,
        ));
    }
    entries.retain(|entry| entry.1 != Ratio::ZERO);
    if entries.is_empty() {
        return Err(Fault::new("there is nothing to pick: no weight is above 0", None));
    }
    Ok(entries)
}

/// Weights rescaled to add up to 1.
pub fn rescaled<W: Weight>(weights: impl Iterator<Item = RBig> + Clone) -> Vec<Via<W>> {
    use dashu_base::Gcd;
    let common = weights.clone().fold(UBig::ONE, |common, weight| {
        let den = weight.into_parts().1;
        &common / (&common).gcd(&den) * den
    });
    let whole = |weight: RBig| (weight * RBig::from(common.clone())).into_parts().0.into_parts().1;
    let wholes: Vec<UBig> = weights.map(whole).collect();
    shares(&wholes, &wholes.iter().sum())
}

/// Each count over their total.
pub fn shares<W: Weight>(counts: &[UBig], total: &UBig) -> Vec<Via<W>> {
    if let Ok(den) = i64::try_from(total) {
        return counts
            .iter()
            .map(|count| Via::of(Odds::new(count.try_into().unwrap_or(0), den as u64)))
            .collect();
    }
    let unit = W::fraction(&1.into(), total);
    counts
        .iter()
        .map(|count| {
            via_of(Mass::Point(0, W::fraction(&count.clone().into(), &UBig::ONE).mul(&unit)))
        })
        .collect()
}

pub fn via_of<W>(factor: Mass<W>) -> Via<W> {
    Via { odds: Odds::ONE, shift: 0, factor: Some(Rc::new(factor)) }
}

pub fn empty_bag() -> Fault {
    Fault::new("there is nothing to draw: the bag is empty", Some("check `size()` first"))
}

pub fn nothing_to_pick() -> Fault {
    Fault::new("there is nothing to pick from", Some("check `size()` first"))
}

pub fn nothing_to_choose() -> Fault {
    Fault::new("there is nothing to choose from: the list is empty", Some("check `size()` first"))
}
