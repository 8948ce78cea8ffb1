//! A result together with how far it can be trusted.

use dashu_ratio::RBig;

/// `mantissa × 2^exponent`: a double that cannot underflow. The mantissa need not be normalised.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wide {
    pub mantissa: f64,
    pub exponent: i64,
}

impl From<f64> for Wide {
    fn from(mantissa: f64) -> Wide {
        Wide { mantissa, exponent: 0 }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Figure {
    Exact(RBig),
    /// The true value lies in `low..=high`: certainly when solved, at 95% when simulated.
    Bounded {
        value: Wide,
        low: Wide,
        high: Wide,
    },
    /// The exact value modulo the prime that was asked for.
    Residue(u64),
    /// A mean or variance over the listed outcomes only.
    Partial(f64),
}
