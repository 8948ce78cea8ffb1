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
    /// A mean or variance over the listed outcomes only, or over the simulated ones.
    Partial(f64),
}

impl Wide {
    /// The nearest double, which may be 0 or infinite.
    pub fn to_f64(self) -> f64 {
        // In steps, since the power of two alone may be out of range when the product is not.
        let exponent = self.exponent.clamp(-2400, 2400);
        let third = exponent / 3;
        self.mantissa * two_to(third) * two_to(third) * two_to(exponent - 2 * third)
    }

    /// Of the magnitude; minus infinity for 0.
    pub fn log2(self) -> f64 {
        self.mantissa.abs().log2() + self.exponent as f64
    }
}

/// Exactly `2^exponent`, for an exponent of a normal double. Rust promises no precision for `powi`.
pub fn two_to(exponent: i64) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}
