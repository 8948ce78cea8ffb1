//! The operations that involve no chance.

use std::cmp::Ordering;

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
    /// A list without its first item.
    Tail,
    Last,
    WithoutLast,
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
        match self {
            Cmp::Eq => order.is_eq(),
            Cmp::Ne => order.is_ne(),
            Cmp::Lt => order.is_lt(),
            Cmp::Le => order.is_le(),
            Cmp::Gt => order.is_gt(),
            Cmp::Ge => order.is_ge(),
        }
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

    pub(super) fn fault(self, found: Ratio) -> Fault {
        match self {
            Need::RangeEnd => Fault::new(
                format!("a range must begin and end on whole numbers, but this is {found}"),
                Some("round it with `floor`, `ceil` or `//`"),
            ),
            Need::Count if found.den() == 1 => Fault::new(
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
                format!("this draws {} more than the bag holds", found.num().unsigned_abs()),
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
            Func::Floor => Ok(self.whole(self.ratio(a).floor())),
            Func::Ceil => Ok(self.whole(self.ratio(a).ceil())),
            Func::Compare(cmp) => Ok(Word::from(cmp.holds(self.compare(a, b)))),
            Func::Min => Ok(if self.compare(a, b).is_le() { a } else { b }),
            Func::Max => Ok(if self.compare(a, b).is_ge() { a } else { b }),
            Func::Select => Ok(if a == 0 { arg(2) } else { b }),
            Func::Require(need) => self.require(need, a).map(|_| 0),
            _ => self.apply_to_collection(func, args),
        }
    }

    #[inline]
    pub fn require(&self, need: Need, word: Word) -> Result<i64, Fault> {
        let number = self.ratio(word);
        match number.as_whole() {
            Some(whole) if whole >= need.least() && (is_small(whole) || need == Need::RangeEnd) => {
                Ok(whole)
            }
            Some(whole) if whole >= need.least() => Err(too_many()),
            _ => Err(need.fault(number)),
        }
    }

    pub fn arithmetic(&mut self, func: Func, a: Word, b: Word) -> Result<Word, Fault> {
        if matches!(func, Func::Div | Func::FloorDiv | Func::Rem) && b == 0 {
            return Err(division_by_zero());
        }
        if is_small(a) && is_small(b) && b > 0 {
            match func {
                Func::FloorDiv => return Ok(a.div_euclid(b)),
                Func::Rem => return Ok(a.rem_euclid(b)),
                _ => {}
            }
        }
        let (a, b) = (self.ratio(a), self.ratio(b));
        let (over, under) = a.crossed(b);
        let (over, sign) = (over * under.signum(), under.signum());
        let result = match func {
            Func::Add => a.checked_add(b),
            Func::Sub => a.checked_sub(b),
            Func::Mul => a.checked_mul(b),
            Func::Div => a.checked_div(b),
            Func::FloorDiv => Ratio::new(over.div_euclid(under.abs()), 1),
            Func::Rem => Ratio::new(
                over.rem_euclid(under.abs()) * sign,
                i128::from(a.den()) * i128::from(b.den()),
            ),
            _ => power(a, b)?,
        };
        Ok(self.number(result.ok_or_else(Fault::overflow)?))
    }
}

fn power(base: Ratio, exponent: Ratio) -> Result<Option<Ratio>, Fault> {
    let Some(exponent) = exponent.as_whole() else {
        return Err(Fault::new(format!("an exponent must be whole, but this is {exponent}"), None));
    };
    if base == Ratio::ZERO && exponent < 0 {
        return Err(division_by_zero());
    }
    // Only 0, 1 and -1 have powers this high, and theirs go by parity.
    let times = exponent.unsigned_abs();
    let times = if times > 200 { 200 + times % 2 } else { times } as u32;
    let raise = |part: i64| i128::from(part).checked_pow(times);
    let parts = raise(base.num()).zip(raise(base.den()));
    Ok(parts.and_then(
        |(num, den)| if exponent < 0 { Ratio::new(den, num) } else { Ratio::new(num, den) },
    ))
}

fn division_by_zero() -> Fault {
    Fault::new("division by zero", None)
}

pub(super) fn too_many() -> Fault {
    Fault::limit("a count, or the size of a bag, may be at most 10^18", "use smaller numbers")
}
