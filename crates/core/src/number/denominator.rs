//! Denominators kept as products, so that bringing two fractions together needs no gcd.
//!
//! Many numbers share one denominator, and meet the same others again and again: what it takes to
//! align them is worked out once and remembered.

use std::borrow::Cow;
use std::cell::RefCell;
use std::cmp::Ordering;
use std::sync::{Arc, OnceLock};

use dashu_int::{UBig, Word};
use foldhash::{HashMap, HashSet};

/// Trial division stops here. What is left counts as a factor, prime or not: a common multiple
/// then may not be the least, which costs digits but never truth.
const TRIAL_LIMIT: u64 = 4096;
/// Alignments remembered before the table starts afresh.
const REMEMBERED: usize = 1 << 14;

/// 1 is `None`.
#[derive(Clone, Debug, Default)]
pub struct Denominator(Option<Arc<Product>>);

#[derive(Debug)]
struct Product {
    /// Ascending, with positive exponents.
    factors: Vec<(Factor, u64)>,
    value: OnceLock<UBig>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Factor {
    Small(u64),
    Large(Arc<UBig>),
}

/// How to add a fraction over `a × b × small` to one over `sum`.
pub struct Alignment {
    pub common: Denominator,
    /// Multiplied out only on demand: a sum that is still zero does not need it.
    sum_by: Product,
    pub term_by: UBig,
    /// Keeps alive the addresses that the table is keyed by.
    _parts: [Denominator; 3],
}

#[derive(Default)]
struct Memory {
    alignments: HashMap<(usize, usize, usize, u64), Alignment>,
    /// Makes equal products share an address, without which alignments would seldom be reused.
    products: HashSet<Arc<Product>>,
}

thread_local! {
    static MEMORY: RefCell<Memory> = RefCell::default();
}

impl Denominator {
    pub fn of(value: &UBig) -> Denominator {
        let mut factors = Vec::new();
        let mut rest = value.clone();
        for divisor in (2..100).filter(|n| (2..*n).take(9).all(|d| n % d != 0)) {
            if u64::try_from(&rest).is_ok() {
                break;
            }
            if &rest % divisor == 0 {
                let exponent = rest.remove(&UBig::from(divisor)).unwrap_or(0);
                factors.push((Factor::Small(divisor), exponent as u64));
            }
        }
        let others = match u64::try_from(&rest) {
            Ok(small) => factorise(small),
            Err(_) => vec![(Factor::Large(Arc::new(rest)), 1)],
        };
        Denominator::shared(combine(&factors, &others, |a, b| a + b))
    }

    #[inline]
    pub fn is(&self, other: &Denominator) -> bool {
        self.address() == other.address()
    }

    pub fn value(&self) -> &UBig {
        static ONE: UBig = UBig::ONE;
        self.0.as_ref().map_or(&ONE, |product| product.value())
    }

    /// Each factor with its exponent.
    pub fn powers(&self) -> impl Iterator<Item = (UBig, u64)> {
        self.factors().iter().map(|(factor, exponent)| (factor.value(), *exponent))
    }

    #[inline]
    pub fn align<T>(parts: [&Denominator; 3], small: u64, then: impl FnOnce(&Alignment) -> T) -> T {
        MEMORY.with_borrow_mut(|memory| {
            let key = (parts[0].address(), parts[1].address(), parts[2].address(), small);
            match memory.alignments.get(&key) {
                Some(alignment) => then(alignment),
                None => {
                    let alignment = memory.work_out(parts, small);
                    then(memory.alignments.entry(key).or_insert(alignment))
                }
            }
        })
    }

    /// A multiple of both.
    pub fn join(&self, other: &Denominator) -> Denominator {
        Denominator::shared(combine(self.factors(), other.factors(), u64::max))
    }

    /// The factors that the two have in common.
    pub fn meet(&self, other: &Denominator) -> Denominator {
        Denominator::shared(combine(self.factors(), other.factors(), u64::min))
    }

    /// The part of `self` that divides `number`, factor by whole factor.
    pub fn within(&self, mut number: UBig) -> Denominator {
        let mut factors = Vec::new();
        for (factor, most) in self.factors() {
            let divisor = factor.value();
            let times = if (&number % &divisor).is_zero() { number.remove(&divisor) } else { None };
            let exponent = (times.unwrap_or(0) as u64).min(*most);
            factors.extend((exponent > 0).then(|| (factor.clone(), exponent)));
        }
        Denominator::shared(factors)
    }

    /// `self / part`, where `part` was made from its factors.
    pub fn without(&self, part: &Denominator) -> Denominator {
        Denominator::shared(combine(self.factors(), part.factors(), |a, b| a - b))
    }

    fn shared(factors: Vec<(Factor, u64)>) -> Denominator {
        MEMORY.with_borrow_mut(|memory| memory.share(factors))
    }

    fn factors(&self) -> &[(Factor, u64)] {
        self.0.as_ref().map_or(&[], |product| &product.factors)
    }

    #[inline]
    pub fn address(&self) -> usize {
        self.0.as_ref().map_or(0, |product| Arc::as_ptr(product).addr())
    }
}

impl Alignment {
    /// None if it is 1.
    #[inline]
    pub fn sum_by(&self) -> Option<&UBig> {
        (!self.sum_by.factors.is_empty()).then(|| self.sum_by.value())
    }
}

impl Product {
    fn value(&self) -> &UBig {
        self.value.get_or_init(|| multiply(&self.factors))
    }
}

impl Memory {
    #[cold]
    fn work_out(&mut self, parts: [&Denominator; 3], small: u64) -> Alignment {
        let [sum, a, b] = parts.map(Denominator::factors);
        let term = match (b, small) {
            ([], 1) => Cow::Borrowed(a),
            _ => combine(a, &combine(b, &factorise(small), |a, b| a + b), |a, b| a + b).into(),
        };
        let (mut sum_by, mut term_by) = (Vec::new(), Vec::new());
        side_by_side(sum, &term, |factor, in_sum, in_term| match in_sum.cmp(&in_term) {
            Ordering::Less => sum_by.push((factor.clone(), in_term - in_sum)),
            Ordering::Greater => term_by.push((factor.clone(), in_sum - in_term)),
            Ordering::Equal => {}
        });
        let length = term.len();
        let common = match term {
            _ if sum_by.is_empty() => parts[0].clone(),
            Cow::Borrowed(_) if term_by.is_empty() => parts[1].clone(),
            Cow::Owned(term) if term_by.is_empty() => self.share(term),
            _ => self.share(combine(sum, &term, u64::max)),
        };
        let (sum_by, term_by) =
            (Product { factors: sum_by, value: OnceLock::new() }, multiply(&term_by));
        if self.alignments.len() >= REMEMBERED / (1 + length / 64) {
            self.alignments.clear();
        }
        Alignment { common, sum_by, term_by, _parts: parts.map(Denominator::clone) }
    }

    fn share(&mut self, factors: Vec<(Factor, u64)>) -> Denominator {
        if factors.is_empty() {
            return Denominator(None);
        }
        if self.products.len() == self.products.capacity() {
            self.products.retain(|product| Arc::strong_count(product) > 1);
            self.products.reserve(self.products.len() + 256);
        }
        let product = Arc::new(Product { factors, value: OnceLock::new() });
        if let Some(known) = self.products.get(&product) {
            return Denominator(Some(known.clone()));
        }
        self.products.insert(product.clone());
        Denominator(Some(product))
    }
}

impl Factor {
    fn value(&self) -> UBig {
        match self {
            Factor::Small(value) => UBig::from(*value),
            Factor::Large(value) => UBig::clone(value),
        }
    }
}

impl PartialEq for Product {
    fn eq(&self, other: &Product) -> bool {
        self.factors == other.factors
    }
}

impl Eq for Product {}

impl std::hash::Hash for Product {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        for (factor, exponent) in &self.factors {
            let low = match factor {
                Factor::Small(value) => *value as Word,
                Factor::Large(value) => value.as_words()[0],
            };
            (low, exponent).hash(state);
        }
    }
}

fn factorise(mut rest: u64) -> Vec<(Factor, u64)> {
    let mut factors = Vec::new();
    let mut divisor = 2;
    while divisor < TRIAL_LIMIT && divisor * divisor <= rest {
        let mut exponent = 0;
        while rest.is_multiple_of(divisor) {
            (rest, exponent) = (rest / divisor, exponent + 1);
        }
        factors.extend((exponent > 0).then_some((Factor::Small(divisor), exponent)));
        divisor += 1 + divisor % 2;
    }
    factors.extend((rest > 1).then_some((Factor::Small(rest), 1)));
    factors
}

/// Joins two products factor by factor.
fn combine(
    left: &[(Factor, u64)],
    right: &[(Factor, u64)],
    exponent: impl Fn(u64, u64) -> u64,
) -> Vec<(Factor, u64)> {
    let mut factors = Vec::with_capacity(left.len().max(right.len()) + 2);
    side_by_side(left, right, |factor, a, b| {
        if let joined @ 1.. = exponent(a, b) {
            factors.push((factor.clone(), joined));
        }
    });
    factors
}

/// Visits each factor of either product, ascending, with its exponent in each.
#[inline]
fn side_by_side(
    mut left: &[(Factor, u64)],
    mut right: &[(Factor, u64)],
    mut visit: impl FnMut(&Factor, u64, u64),
) {
    while let ([(a, in_left), later_left @ ..], [(b, in_right), later_right @ ..]) = (left, right) {
        match a.cmp(b) {
            Ordering::Equal => {
                visit(a, *in_left, *in_right);
                (left, right) = (later_left, later_right);
            }
            Ordering::Less => {
                visit(a, *in_left, 0);
                left = later_left;
            }
            Ordering::Greater => {
                visit(b, 0, *in_right);
                right = later_right;
            }
        }
    }
    left.iter().for_each(|(factor, exponent)| visit(factor, *exponent, 0));
    right.iter().for_each(|(factor, exponent)| visit(factor, 0, *exponent));
}

fn multiply(factors: &[(Factor, u64)]) -> UBig {
    let times = |product: u64, (factor, exponent): &(Factor, u64)| match factor {
        Factor::Small(value) => {
            product.checked_mul(value.checked_pow(u32::try_from(*exponent).ok()?)?)
        }
        Factor::Large(_) => None,
    };
    if let Some(small) = factors.iter().try_fold(1, times) {
        return small.into();
    }
    match factors {
        [(factor, exponent)] => factor.value().pow(*exponent as usize),
        _ => {
            let (left, right) = factors.split_at(factors.len() / 2);
            multiply(left) * multiply(right)
        }
    }
}
