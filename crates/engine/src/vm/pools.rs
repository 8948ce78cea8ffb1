//! The tables of pools: their faces, how many dice show one, and whole folds.

use std::rc::Rc;

use dashu_int::UBig;
use foldhash::HashMap;
use oddsmith_core::{Detail, End, Exact, Halt, Mass, Meter, Odds, Ratio, Via, Weight, pool};

use super::Trouble;
use super::chance::{self, listed_sides, shares, via_of};
use super::solver::{Solver, Table, tally_via};
use crate::ir::Span;
use crate::ir::{Fold, Instr, Op, Source};
use crate::runtime::{Fault, Key, Need, Word, is_small};

/// What has been worked out about dice.
pub struct Dice<W> {
    dice: HashMap<Key, Rc<Die<W>>>,
    /// Deals that depend only on a few counts.
    deals: HashMap<[i64; 3], Rc<Table<W>>>,
}

struct Die<W> {
    /// Ascending.
    faces: Vec<(Word, W)>,
    /// The chance of the faces before each, and of those after it.
    before: Vec<W>,
    after: Vec<W>,
    leaks: Vec<(End, W)>,
    /// The last sum of such dice, which the next is likely to be one more than.
    last_sum: std::cell::Cell<Option<(u64, Detail, Mass<W>)>>,
}

impl<W> Default for Dice<W> {
    fn default() -> Dice<W> {
        Dice { dice: HashMap::default(), deals: HashMap::default() }
    }
}

impl<W: Weight> Solver<'_, W> {
    pub(super) fn pool_table(
        &mut self,
        instr: &Instr,
        args: &[Word],
    ) -> Result<Rc<Table<W>>, Trouble> {
        match instr.op {
            Op::Faces { source, .. } => self.faces(source, args, instr.span).map(Rc::new),
            Op::Deal { source, descending } => self.deal(source, descending, args, instr.span),
            Op::Share => self.share(args[1], Some(args[2]), args[3], instr.span),
            Op::Total { source, fold, times } => {
                let total = self.total(source, fold, times, args, instr.span);
                total
                    .map(Rc::new)
                    .map_err(|trouble| trouble.limit_at(instr.span, "use fewer or smaller dice"))
            }
            _ => unreachable!("{:?} has no table", instr.op),
        }
    }

    fn die(&mut self, source: Source, args: &[Word], span: Span) -> Result<Rc<Die<W>>, Trouble> {
        let key = match source {
            Source::Unit(unit) => self.key(1, unit, args),
            _ => self.key(0, 0, args),
        };
        if let Some(die) = self.dice.dice.get(&key) {
            return Ok(die.clone());
        }
        let (mut faces, leaks): (Vec<_>, _) = if let Source::Unit(unit) = source {
            let table = self.unit_table(unit, args)?;
            let leaks = table.leaks.iter().map(|(end, via)| (*end, via.chance())).collect();
            (table.values.iter().copied().zip(table.rows.iter().map(Via::chance)).collect(), leaks)
        } else {
            let sides = self.sides(args, span).and_then(|_| {
                listed_sides(args[0], args[1]).map_err(|fault| Trouble::at(fault, span))
            })?;
            let each = W::of(Odds::new(1, sides as u64));
            ((args[0]..=args[1]).map(|face| (face, each.clone())).collect(), Vec::new())
        };
        faces.sort_by(|a, b| self.heap.compare(a.0, b.0));
        let running = |sum: &mut W, face: &(Word, W)| {
            let before = sum.clone();
            sum.add(&face.1);
            Some(before)
        };
        let before = faces.iter().scan(W::zero(), running).collect();
        let mut after: Vec<W> = faces.iter().rev().scan(W::zero(), running).collect();
        after.reverse();
        let die = Rc::new(Die { faces, before, after, leaks, last_sum: None.into() });
        self.dice.dice.insert(key, die.clone());
        Ok(die)
    }

    fn sides(&self, faces: &[Word], span: Span) -> Result<u64, Trouble> {
        let sides = self
            .heap
            .require(Need::Sides, faces[1])
            .and_then(|_| chance::sides(faces[0], faces[1]));
        sides.map_err(|fault| Trouble::at(fault, span))
    }

    fn faces(&mut self, source: Source, args: &[Word], span: Span) -> Result<Table<W>, Trouble> {
        let mut table = Table::new(vec![Via::of(Odds::ONE)], Vec::new());
        let faces: Vec<Word> = match source {
            _ if args[0] == 0 => Vec::new(),
            _ => {
                let die = self.die(source, &args[1..], span)?;
                if !die.leaks.is_empty() {
                    table.leaks = die.leaks_of(args[0] as u64);
                    table.rows = die
                        .total()
                        .map(|total| via_of(Mass::Point(0, total.pow(args[0] as u64))))
                        .into_iter()
                        .collect();
                }
                die.faces.iter().map(|face| face.0).collect()
            }
        };
        let list = self.heap.collect(faces, false);
        table.values = vec![self.heap.keep(list), 0];
        Ok(table)
    }

    fn deal(
        &mut self,
        source: Source,
        descending: bool,
        args: &[Word],
        span: Span,
    ) -> Result<Rc<Table<W>>, Trouble> {
        let (face, left, of) = (args[0], args[1], &args[3..]);
        let sure = |count: Word| Ok(Rc::new(Table::new(vec![Via::of(Odds::ONE)], vec![count])));
        match source {
            _ if left == 0 => sure(0),
            Source::Uniform if !(of[0]..=of[1]).contains(&face) => sure(0),
            Source::Uniform => {
                self.share(left, None, if descending { face - of[0] } else { of[1] - face }, span)
            }
            Source::Unit(_) => {
                let die = self.die(source, of, span)?;
                match die.faces.binary_search_by(|other| self.heap.compare(other.0, face)) {
                    Err(_) => sure(0),
                    Ok(index) if index == if descending { 0 } else { die.faces.len() - 1 } => {
                        sure(left)
                    }
                    Ok(index) => {
                        self.room_for_deal(left, span)?;
                        binomial(
                            left as usize,
                            &die.faces[index].1,
                            if descending { &die.before[index] } else { &die.after[index] },
                        )
                        .map(Rc::new)
                    }
                }
            }
        }
    }

    /// How many of `left` dice show one face, or of `left` cards are among the `here` of one face,
    /// when there are `later` other faces or cards.
    fn share(
        &mut self,
        left: i64,
        here: Option<i64>,
        later: i64,
        span: Span,
    ) -> Result<Rc<Table<W>>, Trouble> {
        if later == 0 || left == 0 || here == Some(0) {
            return Ok(Rc::new(Table::new(
                vec![Via::of(Odds::ONE)],
                vec![if later == 0 { left } else { 0 }],
            )));
        }
        let key = [here.unwrap_or(0), later, left];
        if let Some(table) = self.dice.deals.get(&key) {
            return Ok(table.clone());
        }
        self.room_for_deal(left, span)?;
        let table = Rc::new(if let Some(here) = here {
            hand(here, later, left)
        } else {
            uniform_dice(later as u64, left as usize)
        });
        self.account(&table)?;
        self.dice.deals.insert(key, table.clone());
        Ok(table)
    }

    fn room_for_deal(&self, count: i64, span: Span) -> Result<(), Trouble> {
        const MOST_IN_A_POOL: i64 = 100_000;
        if count > MOST_IN_A_POOL {
            let message =
                "a pool or hand may hold 100,000 dice or cards, unless it is only added up";
            return Err(Trouble::at(
                Fault::limit(message, "").remedied_by(&[oddsmith_core::Remedy::Simulation]),
                span,
            ));
        }
        Ok(self.meter.spend((100 + count as u64 / 4) * count as u64)?)
    }

    fn total(
        &mut self,
        source: Source,
        fold: Fold,
        times: Option<i64>,
        args: &[Word],
        span: Span,
    ) -> Result<Table<W>, Trouble> {
        let ([count, skipped, kept], of) =
            ([args[0], args[1], args[2]].map(|count| count as u64), &args[3..]);
        let detail = if times.is_some() { self.settings.detail } else { Detail::Outcomes };
        if (source, fold, times) == (Source::Uniform, Fold::Sum, None)
            && (1..=20).contains(&count)
            && let sides @ ..=100 = self.sides(of, span)?
            && let Some(all) = (sides as i64).checked_pow(count as u32)
        {
            return few_dice(count, of[0], of[1], all as u64, self.meter);
        }
        let (mut scale, mut leaks) = (1, Vec::new());
        let total = if count == 0 {
            Mass::certain()
        } else if (source, fold) == (Source::Uniform, Fold::Sum) {
            self.sides(of, span)?;
            fits(of[0].abs().max(of[1].abs()), count)?;
            pool::uniform_sum(count, of[0], of[1], detail, self.meter)?
        } else {
            let die = self.die(source, of, span)?;
            leaks = die.leaks_of(count);
            let faces: Vec<(i64, W)>;
            (scale, faces) = match fold {
                Fold::LargestSet { .. } => {
                    (1, (0..).zip(die.faces.iter().map(|face| face.1.clone())).collect())
                }
                _ => self.whole_faces(&die, count)?,
            };
            match fold {
                _ if faces.is_empty() => Mass::None,
                Fold::Sum => self.sum(&die, faces, count, detail)?,
                Fold::KeptSum => Mass::of_terms(
                    pool::kept_sum(&faces, count, skipped, kept, self.meter)?,
                    detail,
                ),
                Fold::LargestSet { cap } => {
                    Mass::of_terms(pool::largest_set(&faces, count, cap, self.meter)?, detail)
                }
                Fold::LongestStraight { cap } => {
                    Mass::of_terms(pool::longest_straight(&faces, count, cap, self.meter)?, detail)
                }
            }
        };
        let table = match times {
            _ if total.is_none() => Table::new(Vec::new(), Vec::new()),
            Some(times) => {
                let times =
                    Ratio::new(i128::from(times) * i128::from(self.settings.scale), scale.into())
                        .ok_or(Trouble::NoTally)?;
                let times = times.as_whole().ok_or(
                    times.parts().map_or(Trouble::NoTally, |parts| Trouble::Rescale(parts.1)),
                )?;
                Table::new(
                    vec![if times == 1 && detail == Detail::Outcomes && small(&total) {
                        via_of(total)
                    } else {
                        tally_via(&total, times)?
                    }],
                    Vec::new(),
                )
            }
            None => {
                let value = |(sum, _): (i64, &W)| {
                    Ratio::new(sum.into(), scale.into()).map_or(0, |value| self.heap.number(value))
                };
                let values = total.terms().map(value).collect();
                Table::new(
                    total.terms().map(|term| via_of(Mass::Point(0, term.1.clone()))).collect(),
                    values,
                )
            }
        };
        Ok(Table { leaks, ..table })
    }

    /// The faces as whole numbers of some part, and how many such parts make 1.
    fn whole_faces(&self, die: &Die<W>, count: u64) -> Result<(i64, Vec<(i64, W)>), Trouble> {
        let times = |face: Word, scale: i64| {
            self.heap
                .ratio(face)
                .checked_mul(&Ratio::whole(scale))
                .and_then(|parts| parts.parts())
                .ok_or(Trouble::NoDense)
        };
        let mut scale: i64 = 1;
        for face in &die.faces {
            scale = scale.checked_mul(times(face.0, scale)?.1).ok_or(Trouble::NoDense)?;
        }
        let whole = |face: &(Word, W)| {
            let whole = times(face.0, scale)?.0;
            fits(whole, count).map(|()| (whole, face.1.clone()))
        };
        Ok((scale, die.faces.iter().map(whole).collect::<Result<_, _>>()?))
    }

    /// Sums of a random number of dice come in a row, and each is the last with a die or two more.
    fn sum(
        &self,
        die: &Die<W>,
        faces: Vec<(i64, W)>,
        count: u64,
        detail: Detail,
    ) -> Result<Mass<W>, Halt> {
        let one = Mass::of_terms(faces, detail);
        let sum = match die.last_sum.take() {
            Some((last, last_detail, sum))
                if last_detail == detail && (last..last + 4).contains(&count) =>
            {
                self.meter.spend((sum.words() * one.words() / 4) as u64)?;
                sum.product(&pool::power(&one, count - last, detail, self.meter)?, detail)
            }
            _ => pool::power(&one, count, detail, self.meter)?,
        };
        die.last_sum.set(Some((count, detail, sum.clone())));
        Ok(sum)
    }
}

impl<W: Weight> Die<W> {
    /// The chance that it shows a face at all, if it can.
    fn total(&self) -> Option<W> {
        let mut total = self.faces.first()?.1.clone();
        total.add(&self.after[0]);
        Some(total)
    }

    /// The chance, for each way, that one of `count` dice is the first not to show a face.
    fn leaks_of(&self, count: u64) -> Vec<(End, Via<W>)> {
        if self.leaks.is_empty() {
            return Vec::new();
        }
        // 1 + total + … + total^(count − 1), by doubling and without a subtraction.
        let (total, mut series, mut power) =
            (self.total().unwrap_or_else(W::zero), W::zero(), W::one());
        for bit in (0..=count.ilog2()).rev() {
            series.add(&series.mul(&power));
            power = power.mul(&power);
            if count >> bit & 1 == 1 {
                series.add(&power);
                power = power.mul(&total);
            }
        }
        self.leaks
            .iter()
            .map(|(end, chance)| (*end, via_of(Mass::Point(0, chance.mul(&series)))))
            .collect()
    }
}

/// A sum whose chances are all small odds, which cost less to carry than weights.
fn few_dice<W: Weight>(
    count: u64,
    low: Word,
    high: Word,
    all: u64,
    meter: &Meter,
) -> Result<Table<W>, Trouble> {
    fits(low.abs().max(high.abs()), count)?;
    let sums = pool::uniform_sum::<Exact>(count, low, high, Detail::Outcomes, meter)?;
    let ways = |chance: &Exact| {
        u64::try_from(chance.numerator() * all / chance.denominator()).unwrap_or(0)
    };
    let rows = sums.terms().map(|term| Via::of(Odds::new(ways(term.1), all))).collect();
    Ok(Table::new(rows, sums.terms().map(|term| term.0).collect()))
}

fn small<W: Weight>(total: &Mass<W>) -> bool {
    total.terms().all(|term| term.0.abs() < super::machine::LARGEST_SHIFT)
}

fn fits(face: i64, count: u64) -> Result<(), Trouble> {
    face.checked_mul(count as i64).filter(|&sum| is_small(sum)).map(drop).ok_or(Trouble::NoDense)
}

/// `C(n, 0)` to `C(n, most)`.
fn binomials(n: i64, most: i64) -> Vec<UBig> {
    let next = |ways: &mut UBig, k: i64| {
        Some(std::mem::replace(ways, &*ways * (n - k).max(0) as u64 / (k + 1) as u64))
    };
    (0..=most).scan(UBig::ONE, next).collect()
}

/// How many of `count` cards are among the `here` of one face, with `later` others.
fn hand<W: Weight>(here: i64, later: i64, count: i64) -> Table<W> {
    // Choosing places for the face's cards gives the same chances as choosing cards for the hand,
    // over a denominator that hands of every size share.
    let (marked, chosen) = if here <= count.max(16) { (count, here) } else { (here, count) };
    let unmarked = here + later - marked;
    let (these, others) = (binomials(marked, chosen.min(marked)), binomials(unmarked, chosen));
    let counts: Vec<Word> = ((chosen - unmarked).max(0)..=chosen.min(marked)).collect();
    let ways: Vec<UBig> =
        counts.iter().map(|&k| &these[k as usize] * &others[(chosen - k) as usize]).collect();
    Table::new(shares(&ways, &ways.iter().sum()), counts)
}

/// How many of `count` fair dice show one face, with `later` others.
fn uniform_dice<W: Weight>(later: u64, count: usize) -> Table<W> {
    let (mut ways, mut others) = (binomials(count as i64, count as i64), UBig::ONE);
    for way in ways.iter_mut().rev() {
        *way *= &others;
        others *= later;
    }
    let total = UBig::from(later + 1).pow(count);
    if i64::try_from(&total).is_ok() {
        return Table::new(shares(&ways, &total), (0..=count as Word).collect());
    }
    // As a power, the denominator keeps its factors.
    let unit = W::of(Odds::new(1, later + 1)).pow(count as u64);
    let row = |way: UBig| via_of(Mass::Point(0, W::fraction(&way.into(), &UBig::ONE).mul(&unit)));
    Table::new(ways.into_iter().map(row).collect(), (0..=count as Word).collect())
}

/// The same for a face with chance `here`, where the later ones have `later`.
fn binomial<W: Weight>(count: usize, here: &W, later: &W) -> Result<Table<W>, Trouble> {
    let mut both = here.clone();
    both.add(later);
    let unit = both.inverse().ok_or(Halt::NotInvertible)?;
    let powers = |chance: &W| {
        let mut share = chance.mul(&unit);
        W::tidy(&mut [&mut share]);
        std::iter::successors(Some(W::one()), |power| Some(power.mul(&share)))
            .take(count + 1)
            .collect::<Vec<W>>()
    };
    let (these, others) = (powers(here), powers(later));
    let row = |(k, ways): (usize, UBig)| {
        via_of(Mass::Point(
            0,
            W::fraction(&ways.into(), &UBig::ONE).mul(&these[k]).mul(&others[count - k]),
        ))
    };
    Ok(Table::new(
        binomials(count as i64, count as i64).into_iter().enumerate().map(row).collect(),
        (0..=count as Word).collect(),
    ))
}
