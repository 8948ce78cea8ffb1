//! The operations that involve no chance.

use std::cmp::Ordering;

use dashu_ratio::RBig;
use oddsmith_core::Ratio;

use super::{Fault, Heap, Word, is_small};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Func {
    Copy,
    Add,
    Sub,
    Mul,
    Div,
    FloorDiv,
    Rem,
    Pow,
    Abs,
    Floor,
    Ceil,
    Compare(Cmp),
    Min,
    Max,
    /// `(test, a, b)`: `a` unless the test is 0.
    Select,
    /// Faults unless its argument is fit for a use; has no result.
    Require(Need),
    /// Also makes tuples.
    List,
    Range,
    /// `(list, index)`.
    Index,
    /// `(list, index, item)`.
    SetIndex,
    Slice,
    /// `(list, item)`: where it first is, or -1.
    Find,
    /// `(list, index)`, which is in range.
    RemoveAt,
    /// `(keys, key)`: the keys of a map, once it has this one.
    WithKey,
    /// `(values, value, keys, key)`: its values then.
    Put,
    /// `(list, item, times)`.
    Push,
    Concat,
    Reverse,
    /// `(bag, item, times)`.
    Insert,
    Remove,
    Union,
    Minus,
    /// `(items, times)`.
    ToBag,
    Size,
    Sum,
    Least,
    Greatest,
    /// `(items, item)`.
    Count,
    Sorted,
    Counts,
    Distinct,
    Highest,
    Lowest,
    LargestSet,
    LongestStraight,
    Subsets,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cmp {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Need {
    RangeEnd,
    Count,
    Sides,
    /// Of a size, for `min` or `max`.
    Something,
    /// Of a size, for `pop`.
    Item,
    /// Of what a draw would leave in its bag.
    Enough,
}

impl Cmp {
    #[inline]
    pub fn holds(self, order: Ordering) -> bool {
        // For each test, a bit for less, for equal and for greater.
        const HOLDS: [u8; 6] = [0b010, 0b101, 0b001, 0b011, 0b100, 0b110];
        HOLDS[self as usize] >> (order as i8 + 1) & 1 == 1
    }

    pub fn negated(self) -> Cmp {
        [Cmp::Ne, Cmp::Eq, Cmp::Ge, Cmp::Gt, Cmp::Le, Cmp::Lt][self as usize]
    }

    /// The same test with its sides exchanged.
    pub fn mirrored(self) -> Cmp {
        [Cmp::Eq, Cmp::Ne, Cmp::Gt, Cmp::Ge, Cmp::Lt, Cmp::Le][self as usize]
    }
}

impl Need {
    /// The least whole number that will do.
    pub fn least(self) -> i64 {
        match self {
            Need::RangeEnd => i64::MIN,
            Need::Count | Need::Enough => 0,
            Need::Sides | Need::Something | Need::Item => 1,
        }
    }

    pub fn fault(self, found: Ratio) -> Fault {
        match self {
            Need::RangeEnd => Fault::new(
                format!("a range must begin and end on whole numbers, but this is {found}"),
                Some("round it with `floor`, `ceil` or `//`"),
            ),
            Need::Count if found.is_whole() => Fault::new(
                format!("a count cannot be negative, but this is {found}"),
                Some("`max(n, 0)` stops it at none"),
            ),
            Need::Count => Fault::new(
                format!("a count must be whole, but this is {found}"),
                Some("round it with `floor`, `ceil` or `//`"),
            ),
            Need::Sides => Fault::new(
                format!("a die needs a whole number of sides, 1 or more, but this has {found}"),
                None,
            ),
            Need::Something => {
                Fault::new("there is no `min` or `max` of nothing", Some("check `size()` first"))
            }
            Need::Item => Fault::new(
                "there is nothing to pop: the list is empty",
                Some("check `size()` first"),
            ),
            Need::Enough => Fault::new(
                format!("this draws {} more than the bag holds", found.negated()),
                Some("check `size()` first, or draw `min(n, bag.size())`"),
            ),
        }
    }
}

impl Heap {
    pub fn apply(&mut self, func: Func, args: &[Word]) -> Result<Word, Fault> {
        let arg = |index: usize| args.get(index).copied().unwrap_or(0);
        let (a, b) = (arg(0), arg(1));
        match func {
            Func::Copy => Ok(a),
            Func::Add
            | Func::Sub
            | Func::Mul
            | Func::Div
            | Func::FloorDiv
            | Func::Rem
            | Func::Pow => self.arithmetic(func, a, b),
            Func::Abs if self.compare(a, 0).is_lt() => self.arithmetic(Func::Sub, 0, a),
            Func::Abs => Ok(a),
            Func::Floor => Ok(self.number(self.ratio(a).floor())),
            Func::Ceil => Ok(self.number(self.ratio(a).ceil())),
            Func::Compare(cmp) => Ok(Word::from(cmp.holds(self.compare(a, b)))),
            Func::Min => Ok(if self.compare(a, b).is_le() { a } else { b }),
            Func::Max => Ok(if self.compare(a, b).is_ge() { a } else { b }),
            Func::Select => Ok(if a == 0 { arg(2) } else { b }),
            Func::Require(Need::RangeEnd) if self.ratio(a).is_whole() => Ok(0),
            Func::Require(need) => self.require(need, a).map(|_| 0),
            _ => self.apply_to_collection(func, args),
        }
    }

    #[inline]
    pub fn require(&self, need: Need, word: Word) -> Result<i64, Fault> {
        if is_small(word) && word >= need.least() {
            Ok(word)
        } else {
            self.require_slowly(need, word)
        }
    }

    fn require_slowly(&self, need: Need, word: Word) -> Result<i64, Fault> {
        let number = self.ratio(word);
        match number.as_whole() {
            Some(whole) if whole >= need.least() && (is_small(whole) || need == Need::RangeEnd) => {
                Ok(whole)
            }
            _ if number.is_whole() && (need == Need::RangeEnd || number >= Ratio::whole(1)) => {
                Err(too_many())
            }
            _ => Err(need.fault(number)),
        }
    }

    pub fn arithmetic(&mut self, func: Func, a: Word, b: Word) -> Result<Word, Fault> {
        if matches!(func, Func::Div | Func::FloorDiv | Func::Rem) && b == 0 {
            return Err(division_by_zero());
        }
        let quick = match func {
            _ if !is_small(a) || !is_small(b) => None,
            Func::Add => Some(a + b),
            Func::Sub => Some(a - b),
            Func::Mul => a.checked_mul(b),
            Func::FloorDiv if b > 0 => Some(a.div_euclid(b)),
            Func::Rem if b > 0 => Some(a.rem_euclid(b)),
            _ => None,
        };
        if let Some(whole) = quick {
            return Ok(self.whole(whole));
        }
        let (a, b) = (self.ratio(a), self.ratio(b));
        // What comes between may be longer than a number can be.
        let quotient = || RBig::from((a.to_big() / b.to_big()).floor());
        let short = || a.checked_div(&b).map(|quotient| quotient.floor());
        let result = match func {
            Func::Add => a.checked_add(&b),
            Func::Sub => a.checked_sub(&b),
            Func::Mul => a.checked_mul(&b),
            Func::Div => a.checked_div(&b),
            Func::FloorDiv => short().or_else(|| Ratio::from_big(quotient())),
            Func::Rem => short()
                .and_then(|times| a.checked_sub(&times.checked_mul(&b)?))
                .or_else(|| Ratio::from_big(a.to_big() - quotient() * b.to_big())),
            _ => power(&a, &b)?,
        };
        Ok(self.number(result.ok_or_else(Fault::overflow)?))
    }
}

fn power(base: &Ratio, exponent: &Ratio) -> Result<Option<Ratio>, Fault> {
    const HIGHEST: u64 = 2 * Ratio::MOST_BITS as u64;
    if !exponent.is_whole() {
        return Err(Fault::new(format!("an exponent must be whole, but this is {exponent}"), None));
    }
    if *base == Ratio::ZERO && exponent.is_negative() {
        return Err(division_by_zero());
    }
    // Only 0, 1 and -1 have higher powers than that, and theirs go by parity.
    let odd = || exponent.checked_div(&Ratio::whole(2)).is_some_and(|half| !half.is_whole());
    let times = exponent.as_whole().map(i64::unsigned_abs).filter(|&times| times <= HIGHEST);
    let times = times.unwrap_or_else(|| HIGHEST + u64::from(odd()));
    let result =
        (0..u64::BITS - times.leading_zeros()).rev().try_fold(Ratio::ONE, |result, bit| {
            let squared = result.checked_mul(&result)?;
            if times >> bit & 1 == 1 { squared.checked_mul(base) } else { Some(squared) }
        });
    Ok(if exponent.is_negative() {
        result.and_then(|by| Ratio::ONE.checked_div(&by))
    } else {
        result
    })
}

impl Func {
    /// Its fault, for when the operands that it had are not known.
    pub fn fault(self) -> Fault {
        match self {
            Func::Div | Func::FloorDiv | Func::Rem => division_by_zero(),
            Func::Pow => Fault::new("an exponent is not whole, or 0 has a negative one", None),
            Func::Require(need @ (Need::Something | Need::Item)) => need.fault(Ratio::ZERO),
            Func::Require(Need::Enough) => Fault::new("this draws more than the bag holds", None),
            Func::Require(Need::Sides) => {
                Fault::new("a die needs a whole number of sides, 1 or more", None)
            }
            Func::Require(Need::Count) => {
                Fault::new("a count must be whole and not negative", None)
            }
            Func::Require(Need::RangeEnd) => {
                Fault::new("a range must begin and end on whole numbers", None)
            }
            Func::Remove | Func::Minus => super::collections::lacking(),
            _ => Fault::new("an index is out of range, or not whole", None),
        }
    }
}

fn division_by_zero() -> Fault {
    Fault::new("division by zero", None)
}

pub(super) fn too_many() -> Fault {
    Fault::limit("a count, or the size of a bag, may be at most 10^18", "use smaller numbers")
}
