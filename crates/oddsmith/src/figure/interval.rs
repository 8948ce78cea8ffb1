//! Arithmetic on figures, which keeps track of their bounds.

use std::cmp::Ordering;

use dashu_ratio::RBig;

use super::{Figure, Round, Scaled, Trust};
use crate::Fraction;

/// A best guess, and what the true value lies between, if that is known. A truth is 1 or 0.
#[derive(Clone, Debug)]
pub(crate) struct Interval {
    pub(crate) value: RBig,
    pub(crate) bounds: Option<[RBig; 2]>,
}

impl Interval {
    pub(crate) fn exactly(value: impl Into<RBig>) -> Interval {
        let value = value.into();
        Interval { bounds: Some([value.clone(), value.clone()]), value }
    }

    pub(crate) fn of(figure: &Figure) -> Interval {
        if let Some(exact) = figure.exact() {
            return Interval::exactly(exact.0.clone());
        }
        let exact = |double: f64| RBig::try_from(double).ok();
        let bounds = figure.bounds().and_then(|(low, high)| Some([exact(low)?, exact(high)?]));
        Interval { value: exact(figure.to_f64()).unwrap_or_default(), bounds }
    }

    pub(crate) fn figure(&self) -> Figure {
        let scaled = |number: &RBig, round| Scaled::of(&Fraction(number.clone()), round);
        Figure(match &self.bounds {
            None => Trust::Partial(self.value.to_f64().value()),
            Some([low, high]) if low == high => Trust::Exact(Fraction(low.clone())),
            Some([low, high]) => Trust::Bounded {
                value: scaled((&self.value).clamp(low, high), Round::Nearest),
                low: scaled(low, Round::Down),
                high: scaled(high, Round::Up),
            },
        })
    }

    /// For an operation that only rises or only falls with each operand, while the other stays.
    pub(crate) fn join(
        &self,
        other: &Interval,
        operation: impl Fn(&RBig, &RBig) -> RBig,
    ) -> Interval {
        let bounds = self.bounds.as_ref().zip(other.bounds.as_ref()).and_then(|(own, others)| {
            let corners: Vec<RBig> =
                own.iter().flat_map(|a| others.iter().map(|b| operation(a, b))).collect();
            Some([corners.iter().min()?.clone(), corners.iter().max()?.clone()])
        });
        Interval { value: operation(&self.value, &other.value), bounds }
    }

    /// None if the divisor may be 0.
    pub(crate) fn over(&self, divisor: &Interval) -> Option<Interval> {
        let holds_zero = divisor
            .bounds
            .as_ref()
            .is_some_and(|[low, high]| *low <= RBig::ZERO && RBig::ZERO <= *high);
        (!holds_zero && divisor.value != RBig::ZERO).then(|| self.join(divisor, |a, b| a / b))
    }

    /// Whether the order of the two is one that `holds`.
    pub(crate) fn compared(&self, other: &Interval, holds: impl Fn(Ordering) -> bool) -> Interval {
        let (least, most) = match (&self.bounds, &other.bounds) {
            (Some([low, high]), Some([other_low, other_high])) => {
                (low.cmp(other_high), high.cmp(other_low))
            }
            _ => (Ordering::Less, Ordering::Greater),
        };
        let possible = [Ordering::Less, Ordering::Equal, Ordering::Greater]
            .into_iter()
            .filter(|order| (least..=most).contains(order));
        let bounds = [possible.clone().all(&holds), possible.clone().any(&holds)]
            .map(|truth| RBig::from(u8::from(truth)));
        Interval {
            value: u8::from(holds(self.value.cmp(&other.value))).into(),
            bounds: Some(bounds),
        }
    }

    /// None if the bounds leave it open.
    pub(crate) fn truth(&self) -> Option<bool> {
        let [low, high] = self.bounds.as_ref()?;
        (low == high).then(|| *low != RBig::ZERO)
    }
}
