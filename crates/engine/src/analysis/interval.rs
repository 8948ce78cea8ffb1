//! Bounds on values, and how operations carry them.

use foldhash::HashSet;
use oddsmith_core::Ratio;

use crate::runtime::{Cmp, Func, Heap, Word};

/// Stands for no bound.
pub const INFINITE: i128 = 1 << 100;

/// Holds a number, or every number inside a collection; `fewest..=most` then holds its size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Range {
    pub low: i128,
    pub high: i128,
    pub whole: bool,
    pub fewest: i128,
    pub most: i128,
}

impl Range {
    pub const ANY: Range =
        Range { low: -INFINITE, high: INFINITE, whole: false, fewest: 0, most: INFINITE };

    /// Bounds past 64 bits are weakened, so that sums and products of bounds cannot overflow.
    pub fn new(low: i128, high: i128, whole: bool) -> Range {
        const EDGE: i128 = 1 << 64;
        let low = if low < -EDGE { -INFINITE } else { low.min(EDGE) };
        let high = if high > EDGE { INFINITE } else { high.max(-EDGE) };
        Range { low, high, whole, fewest: 0, most: 0 }
    }

    pub fn exactly(value: i64) -> Range {
        Range::new(value.into(), value.into(), true)
    }

    pub fn of(word: Word, heap: &Heap) -> Range {
        if heap.is_number(word) {
            let number = heap.ratio(word);
            let bound = |whole: Ratio| match whole.as_whole() {
                Some(whole) => whole.into(),
                None if whole.is_negative() => -INFINITE,
                None => INFINITE,
            };
            let (low, high) = (bound(number.floor()), bound(number.ceil()));
            return Range::new(
                low.min(i64::MAX.into()),
                high.max(i64::MIN.into()),
                number.is_whole(),
            );
        }
        // Each part is visited once: a list may hold the same long list a million times.
        let (mut parts, mut seen, mut items) = (vec![word], HashSet::default(), None);
        let mut include = |range: Range| items = Some(range.join(items.unwrap_or(range)));
        while let Some(part) = parts.pop() {
            if heap.words(part).is_empty() {
                include(Range::exactly(0));
            }
            for (item, _) in heap.entries(part) {
                if heap.is_number(item) {
                    include(Range::of(item, heap));
                } else if seen.insert(item) {
                    parts.push(item);
                }
            }
        }
        let size = heap.size(word).into();
        items.unwrap_or(Range::exactly(0)).sized(size, size)
    }

    pub fn sized(self, fewest: i128, most: i128) -> Range {
        let size = Range::new(fewest.max(0), most.max(0), true);
        Range { fewest: size.low, most: size.high, ..self }
    }

    /// An item of this collection, which may be a collection of any size itself.
    pub fn item(self) -> Range {
        self.sized(0, INFINITE)
    }

    pub fn size(self) -> Range {
        Range::new(self.fewest, self.most, true)
    }

    /// How many values a whole number in it can have.
    pub fn width(self) -> Option<i128> {
        (self.whole && self.has_bounds()).then_some(self.high - self.low + 1)
    }

    pub fn join(self, other: Range) -> Range {
        Range {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            whole: self.whole && other.whole,
            fewest: self.fewest.min(other.fewest),
            most: self.most.max(other.most),
        }
    }

    /// What lies in both. If nothing does, no play gets here, and any range will do.
    pub fn meet(self, other: Range) -> Range {
        let (low, high) = (self.low.max(other.low), self.high.min(other.high));
        let (fewest, most) = (self.fewest.max(other.fewest), self.most.min(other.most));
        let both = Range { low, high, whole: self.whole || other.whole, fewest, most };
        if low <= high && fewest <= most { both } else { other }
    }

    pub fn has_bounds(self) -> bool {
        self.low > -INFINITE && self.high < INFINITE
    }

    /// Whether it is surely a whole number, `least` or more.
    pub fn is_whole_from(self, least: i64) -> bool {
        self.whole && self.low >= least.into()
    }

    pub fn times(self, other: Range) -> Range {
        let corners =
            [self.low, self.high].map(|a| [other.low, other.high].map(|b| a.saturating_mul(b)));
        let corners = corners.as_flattened().iter().copied();
        Range::new(
            corners.clone().min().unwrap_or(0),
            corners.max().unwrap_or(0),
            self.whole && other.whole,
        )
    }

    /// What is left of a number if `self cmp other` holds.
    pub fn given(self, cmp: Cmp, other: Range) -> Option<Range> {
        let step = i128::from(self.whole && other.whole);
        let (mut low, mut high) = (self.low, self.high);
        match cmp {
            Cmp::Lt => high = high.min(other.high - step),
            Cmp::Le => high = high.min(other.high),
            Cmp::Gt => low = low.max(other.low + step),
            Cmp::Ge => low = low.max(other.low),
            Cmp::Eq => (low, high) = (low.max(other.low), high.min(other.high)),
            Cmp::Ne if other.low == other.high => {
                (low, high) = (
                    low + step * i128::from(low == other.low),
                    high - step * i128::from(high == other.low),
                );
            }
            Cmp::Ne => {}
        }
        (low <= high).then(|| Range::new(low, high, self.whole))
    }

    /// The result of a function. `scalar` says that it is not a collection.
    pub fn after(func: Func, args: &[Range], scalar: bool) -> Range {
        let [a, b, c] = [0, 1, 2].map(|index| args.get(index).copied().unwrap_or(Range::ANY));
        let whole = a.whole && b.whole;
        let largest = a.low.abs().max(a.high.abs());
        match func {
            Func::Copy | Func::Reverse | Func::Sorted => a,
            Func::Add => Range::new(a.low + b.low, a.high + b.high, whole),
            Func::Sub => Range::new(a.low - b.high, a.high - b.low, whole),
            Func::Mul => a.times(b),
            Func::Div | Func::FloorDiv if b.low >= 1 => {
                let high = if a.high > 0 && a.high < INFINITE {
                    (a.high + b.low - 1) / b.low
                } else {
                    a.high.max(0)
                };
                let low =
                    if a.low > 0 && b.high < INFINITE { a.low / b.high } else { a.low.min(0) };
                Range::new(low, high, func == Func::FloorDiv)
            }
            Func::Rem if b.low >= 1 => Range::new(0, b.high - i128::from(whole), whole),
            Func::Pow if a.low >= 0 => Range::new(0, INFINITE, a.whole && b.is_whole_from(0)),
            Func::FloorDiv => Range { whole: true, ..Range::ANY },
            Func::Div | Func::Rem | Func::Pow | Func::Require(_) => Range::ANY,
            Func::Abs => Range::new(a.low.max(-a.high).max(0), largest, a.whole),
            Func::Floor | Func::Ceil => Range { whole: true, ..a },
            Func::Compare(_) => Range::new(0, 1, true),
            Func::Min if scalar => Range::new(a.low.min(b.low), a.high.min(b.high), whole),
            Func::Max if scalar => Range::new(a.low.max(b.low), a.high.max(b.high), whole),
            Func::Min | Func::Max => a.join(b),
            Func::Select => b.join(c),
            Func::List => {
                let items = args.iter().copied().reduce(Range::join).unwrap_or(Range::exactly(0));
                items.sized(args.len() as i128, args.len() as i128)
            }
            Func::Range => Range::new(a.low.min(b.high), b.high, true)
                .sized(b.low - a.high + 1, b.high - a.low + 1),
            Func::Index | Func::Least | Func::Greatest => a.item(),
            Func::SetIndex => a.join(c).sized(a.fewest, a.most),
            Func::Slice | Func::Remove | Func::Minus | Func::Distinct => a.sized(0, a.most),
            Func::Highest | Func::Lowest => a.sized(a.fewest.min(b.low), a.most.min(b.high)),
            Func::Push | Func::Insert => a.join(b).sized(a.fewest + c.low.max(0), a.most + c.high),
            Func::Concat | Func::Union => a.join(b).sized(a.fewest + b.fewest, a.most + b.most),
            Func::ToBag => {
                a.sized(a.fewest.saturating_mul(b.low.max(0)), a.most.saturating_mul(b.high))
            }
            Func::Find => Range::new(-1, a.most.max(0) - 1, true),
            Func::RemoveAt => a.sized(a.fewest - 1, a.most - 1),
            Func::WithKey | Func::Put => a.join(b).sized(a.fewest, a.most + 1),
            Func::Size => a.size(),
            Func::Sum => a.times(a.size()),
            Func::Count | Func::LargestSet | Func::LongestStraight => Range::new(0, a.most, true),
            Func::Counts => a.join(Range::new(1, a.most.max(1), true)).sized(0, a.most),
            Func::Subsets => a.sized(0, INFINITE),
        }
    }
}
