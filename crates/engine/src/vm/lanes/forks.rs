//! The branches of forks, for all the lanes of a bundle.

use std::rc::Rc;

use oddsmith_core::{Odds, Weight};
use smallvec::SmallVec;

use super::bundle::{Bundle, Extra, LANES, Selection};
use super::{MOST_MOVES, Output, Stop};
use crate::ir::Op;
use crate::runtime::{Word, is_small};
use crate::vm::Machine;
use crate::vm::chance::{classes, listed_sides};
use crate::vm::code::Fast;
use crate::vm::solver::Table;

/// Branches share a bundle until it has this many lanes. Apart, they mostly pass their tests alike.
const ENOUGH_LANES: usize = 32;

/// The lanes of a bundle after a fork.
struct Branches<'b> {
    bundle: &'b mut Bundle,
    origins: Origins<'b>,
}

#[derive(Clone, Copy)]
enum Origins<'b> {
    /// All the lanes have taken the branch with this number.
    Same(usize),
    /// By lane: the one that it came from, and the number of its branch.
    Listed(&'b [u8], &'b [u32]),
}

impl Origins<'_> {
    /// Visits each item with the lane and the branch that it is for.
    #[inline(always)]
    fn each<T>(self, items: impl Iterator<Item = T>, mut visit: impl FnMut(T, usize, usize)) {
        match self {
            Origins::Same(number) => {
                for (lane, item) in items.enumerate() {
                    visit(item, lane, number);
                }
            }
            Origins::Listed(parents, numbers) => {
                for ((item, &parent), &number) in items.zip(parents).zip(numbers) {
                    visit(item, parent.into(), number as usize);
                }
            }
        }
    }
}

impl Branches<'_> {
    /// Multiplies the odds of each lane. None if they grow too long.
    #[inline(always)]
    fn weigh(&mut self, odds: impl Fn(usize, usize) -> Odds) -> Option<()> {
        let slots = [self.bundle.slot_of(Extra::Num), self.bundle.slot_of(Extra::Den)];
        let ([nums, dens], mut overflows) = (self.bundle.cells(slots), false);
        self.origins.each(nums.iter().zip(dens), |(num, den), lane, number| {
            let odds = odds(lane, number);
            let (product, is_long) = den.get().overflowing_mul(odds.den as Word);
            // No numerator is above its denominator.
            num.set(num.get().wrapping_mul(odds.num as Word));
            den.set(product);
            overflows |= is_long;
        });
        (!overflows).then_some(())
    }

    #[inline(always)]
    fn set(&mut self, slot: u32, value: impl Fn(usize, usize) -> Word) {
        let column = self.bundle.column_mut(slot).iter_mut();
        self.origins.each(column, |word, lane, number| *word = value(lane, number));
    }
}

impl<W: Weight> Machine<'_, '_, W> {
    pub(super) fn fork_lanes(&mut self, bundle: &Bundle, out: &mut Output<W>) -> Result<(), Stop> {
        match (self.code.fast[bundle.at], &self.code.unit.code[bundle.at].op) {
            (Fast::Die, _) => self.die_lanes(bundle, out),
            (_, Op::Urn(colours)) => self.urn_lanes(bundle, colours, out),
            (_, Op::Coin) => self.coin_lanes(bundle, out),
            (_, Op::DieAgainst(_) | Op::Pick) => self.listed_lanes(bundle, out),
            // Factors are multiplied once plays have merged.
            (Fast::Table, _) | (_, Op::PickWeighted) if bundle.has_factor => {
                self.stop_lanes(bundle, out)
            }
            (Fast::Table, _) | (_, Op::PickWeighted) => self.table_lanes(bundle, out),
            _ => Err(Stop::NotPlain),
        }
    }

    /// Follows those of `count` branches that each lane has. `enter` sets the fork's results and odds.
    #[inline(always)]
    fn each_branch(
        &mut self,
        from: &Bundle,
        count: usize,
        has_branch: impl Fn(usize, usize) -> bool,
        enter: impl Fn(&mut Branches) -> Option<()>,
        out: &mut Output<W>,
    ) -> Result<(), Stop> {
        if count * from.len > MOST_MOVES {
            return Err(Stop::NotPlain);
        }
        let width = from.width.saturating_mul(count as u32).max(from.width + 1);
        let (mut parents, mut numbers) = (Selection::new(), [0; LANES]);
        for number in 0..count {
            let before = parents.lanes().len();
            let is_taken_by_all =
                || (0..from.len).fold(true, |all, lane| all & has_branch(lane, number));
            let origins = if before == 0 && from.len >= ENOUGH_LANES && is_taken_by_all() {
                Origins::Same(number)
            } else {
                parents.add(from.len, |lane| has_branch(lane, number));
                let len = parents.lanes().len();
                numbers[before..len].fill(number as u32);
                if len == 0 || number + 1 < count && len < ENOUGH_LANES && len + from.len <= LANES {
                    continue;
                }
                Origins::Listed(parents.lanes(), &numbers[..len])
            };
            let (mut bundle, live) =
                (self.lanes.bundle(self.code), &self.lanes.places[from.at].live);
            match origins {
                Origins::Same(_) => bundle.copy(from, live),
                Origins::Listed(parents, _) => bundle.gather(from, parents, live),
            }
            (bundle.at, bundle.width) = (from.at + 1, width);
            enter(&mut Branches { bundle: &mut bundle, origins }).ok_or(Stop::NotPlain)?;
            self.follow_lanes(bundle, out)?;
            parents.clear();
        }
        Ok(())
    }

    fn die_lanes(&mut self, from: &Bundle, out: &mut Output<W>) -> Result<(), Stop> {
        let place = &self.code.places[from.at];
        let (low, high) = (from.column(place.ins[0]), from.column(place.ins[1]));
        let mut count = 0;
        for (&low, &high) in low.iter().zip(high) {
            count = count.max(listed_sides(low, high).map_err(|_| Stop::NotPlain)?);
        }
        let sides = |lane: usize| (high[lane] - low[lane] + 1) as usize;
        let enter = |branches: &mut Branches| {
            branches.set(place.outs[0], |lane, face| low[lane] + face as Word);
            branches.weigh(|lane, _| Odds::new(1, sides(lane) as u64))
        };
        self.each_branch(from, count, |lane, face| face < sides(lane), enter, out)
    }

    fn urn_lanes(
        &mut self,
        from: &Bundle,
        colours: &[Word],
        out: &mut Output<W>,
    ) -> Result<(), Stop> {
        let place = &self.code.places[from.at];
        let counts: SmallVec<[&[Word]; 8]> =
            place.ins.iter().map(|&slot| from.column(slot)).collect();
        let (counts, mut sizes) = (&counts[..], [0; LANES]);
        for counts in counts {
            sizes.iter_mut().zip(*counts).for_each(|(size, count)| *size += count);
        }
        if sizes[..from.len].contains(&0) {
            return Err(Stop::NotPlain);
        }
        let enter = |branches: &mut Branches| {
            branches.set(place.outs[0], |_, drawn| colours[drawn]);
            for (colour, (&slot, counts)) in place.ins.iter().zip(counts).enumerate() {
                branches.set(slot, |lane, drawn| counts[lane] - Word::from(drawn == colour));
            }
            branches.weigh(|lane, drawn| Odds::new(counts[drawn][lane] as u64, sizes[lane] as u64))
        };
        self.each_branch(from, counts.len(), |lane, colour| counts[colour][lane] > 0, enter, out)
    }

    fn coin_lanes(&mut self, from: &Bundle, out: &mut Output<W>) -> Result<(), Stop> {
        let place = &self.code.places[from.at];
        let (num, den) = (from.column(place.ins[0]), from.column(place.ins[1]));
        if !num
            .iter()
            .zip(den)
            .all(|(num, &den)| is_small(den) && den > 0 && (0..=den).contains(num))
        {
            return Err(Stop::NotPlain);
        }
        let ways =
            |lane: usize, loses: usize| if loses == 0 { num[lane] } else { den[lane] - num[lane] };
        let enter = |branches: &mut Branches| {
            branches.set(place.outs[0], |_, loses| 1 - loses as Word);
            branches.weigh(|lane, loses| share(ways(lane, loses) as u64, den[lane] as u64))
        };
        self.each_branch(from, 2, |lane, loses| ways(lane, loses) > 0, enter, out)
    }

    /// A pick, or a die that is only compared.
    fn listed_lanes(&mut self, from: &Bundle, out: &mut Output<W>) -> Result<(), Stop> {
        let (place, mut entries) = (&self.code.places[from.at], Vec::<(Word, u64)>::new());
        // By lane: where its entries begin, how many they are, and their total weight.
        let mut lists = [(0, 0, 0); LANES];
        for lane in 0..from.len {
            if !self.load_operands(from, lane) && lane > 0 {
                lists[lane] = lists[lane - 1];
                continue;
            }
            let (heap, first, start) = (&*self.solver.heap, self.read(place.ins[0]), entries.len());
            if let Op::DieAgainst(cmps) = &self.code.unit.code[from.at].op {
                let others = place.ins[2..].iter().map(|&slot| heap.ratio(self.read(slot)));
                let classes =
                    classes(first, self.read(place.ins[1]), cmps.iter().copied().zip(others));
                entries.extend(classes.map_err(|_| Stop::NotPlain)?);
            } else {
                entries.extend(heap.entries(first).map(|(item, count)| (item, count as u64)));
            }
            let total = entries[start..].iter().map(|entry| entry.1).sum();
            if total == 0 || entries.len() > MOST_MOVES {
                return Err(Stop::NotPlain);
            }
            lists[lane] = (start, entries.len() - start, total);
        }
        let count = lists[..from.len].iter().map(|list| list.1).max().unwrap_or(0);
        let entry = |lane: usize, number: usize| entries[lists[lane].0 + number];
        let enter = |branches: &mut Branches| {
            branches.set(place.outs[0], |lane, number| entry(lane, number).0);
            branches.weigh(|lane, number| share(entry(lane, number).1, lists[lane].2))
        };
        let has_branch = |lane: usize, number| number < lists[lane].1 && entry(lane, number).1 > 0;
        self.each_branch(from, count, has_branch, enter, out)
    }

    fn table_lanes(&mut self, from: &Bundle, out: &mut Output<W>) -> Result<(), Stop> {
        // Each with the number of the factor of its first row, or 0 if it has none.
        let mut tables = SmallVec::<[(Rc<Table<W>>, usize); 4]>::new();
        let (mut by_lane, mut count) = ([0u8; LANES], 0);
        for (lane, own) in by_lane[..from.len].iter_mut().enumerate() {
            if self.load_operands(from, lane) || lane == 0 {
                let table = self.table_at(from.at)?;
                let (first, factors) = (out.factors.len() + 1, &mut out.factors);
                factors.extend(table.rows.iter().filter_map(|row| row.factor.clone()));
                let added = factors.len() + 1 - first;
                let is_plain =
                    table.weight == 1 && table.leaks.is_empty() && factors.len() < MOST_MOVES;
                if !is_plain || added != 0 && added != table.rows.len() {
                    return Err(Stop::NotPlain);
                }
                count = count.max(table.rows.len());
                tables.push((table, if added == 0 { 0 } else { first }));
            }
            *own = tables.len() as u8 - 1;
        }
        let (outs, tables) = (&self.code.places[from.at].outs, &tables[..]);
        let table = |lane: usize| &tables[usize::from(by_lane[lane])];
        let has_factor = tables.iter().any(|table| table.1 != 0);
        let shifts = tables.iter().any(|table| table.0.rows.iter().any(|row| row.shift != 0));
        let enter = |branches: &mut Branches| {
            for (index, &slot) in outs.iter().enumerate() {
                branches.set(slot, |lane, row| table(lane).0.values[row * outs.len() + index]);
            }
            if has_factor {
                branches.bundle.has_factor = true;
                let number = |lane: usize, row: usize| {
                    if table(lane).1 == 0 { 0 } else { table(lane).1 + row }
                };
                branches.set(from.slot_of(Extra::Factor), |lane, row| number(lane, row) as Word);
            }
            if shifts {
                let slot = from.slot_of(Extra::Shift);
                let before = |lane: usize| if from.has_shift { from.column(slot)[lane] } else { 0 };
                branches.bundle.has_shift = true;
                branches.set(slot, |lane, row| before(lane) + table(lane).0.rows[row].shift);
            }
            branches.weigh(|lane, row| table(lane).0.rows[row].odds)
        };
        self.each_branch(from, count, |lane, row| row < table(lane).0.rows.len(), enter, out)
    }
}

/// What is certain leaves a denominator as it is.
#[inline(always)]
fn share(ways: u64, total: u64) -> Odds {
    if ways == total { Odds::ONE } else { Odds::new(ways, total) }
}
