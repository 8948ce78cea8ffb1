//! From a variance to a standard deviation.

use dashu_base::SquareRootRem;
use dashu_ratio::RBig;

use super::{Figure, Round, Trust};
use crate::Fraction;

impl Figure {
    /// The square root; a residue has none.
    pub(crate) fn root(&self) -> Option<Figure> {
        if let Some(root) = self.exact().and_then(rational_root) {
            return Some(root.into());
        } else if let Trust::Partial(value) = self.0 {
            return Some(Figure(Trust::Partial(value.max(0.0).sqrt())));
        }
        let (low, high) = self.scaled_bounds()?;
        let value = self.scaled().sqrt(Round::Nearest);
        Some(Figure(Trust::Bounded {
            value,
            low: low.sqrt(Round::Down),
            high: high.sqrt(Round::Up),
        }))
    }
}

fn rational_root(square: &Fraction) -> Option<Fraction> {
    let root = |whole: &dashu_int::UBig| {
        let (root, left) = whole.sqrt_rem();
        left.is_zero().then_some(root)
    };
    let bottom = root(square.0.denominator())?;
    Some(Fraction(RBig::from_parts(root(square.0.numerator().as_ubig()?)?.into(), bottom)))
}
