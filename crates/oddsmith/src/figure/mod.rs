//! A result together with how far it can be trusted.

mod digits;
mod interval;
mod root;
mod scaled;
mod words;

use oddsmith_core::Figure as Core;
use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::Fraction;
pub(crate) use interval::Interval;
pub(crate) use scaled::{Round, Scaled};
pub(crate) use words::small;

/// A number that says how far it can be trusted. It is one of: exact; between bounds, which are
/// certain when solved and a 95% interval when simulated; a residue modulo a prime; or partial,
/// covering only the outcomes that were listed or played.
///
/// It serializes as in the command line's JSON.
///
/// ```
/// use oddsmith::{Figure, Fraction};
///
/// let figure = Figure::from(Fraction::new(1, 4));
/// assert_eq!(figure.to_string(), "1/4");
/// assert_eq!(serde_json::to_string(&figure)?, r#"{"value":0.25,"exact":"1/4"}"#);
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Figure(pub(crate) Trust);

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Trust {
    Exact(Fraction),
    Bounded { value: Scaled, low: Scaled, high: Scaled },
    Residue(u64),
    Partial(f64),
}

/// JavaScript rounds whole numbers past this, so JSON also gives those as text.
pub(crate) const LARGEST_IN_JSON: u64 = 1 << 53;

/// The significant digits of a decimal beyond a double's range.
const WIDE_DIGITS: usize = 13;

impl Figure {
    /// The nearest double: 0 or infinite beyond a double's range, and NaN for a residue.
    ///
    /// ```
    /// # use oddsmith::{Figure, Fraction};
    /// assert_eq!(Figure::from(Fraction::new(1, 4)).to_f64(), 0.25);
    /// ```
    pub fn to_f64(&self) -> f64 {
        match &self.0 {
            Trust::Exact(exact) => exact.to_f64(),
            _ => self.scaled().to_f64(Round::Nearest),
        }
    }

    /// The exact value, if it is known.
    ///
    /// ```
    /// # use oddsmith::{Figure, Fraction};
    /// assert_eq!(Figure::from(Fraction::ONE).exact(), Some(&Fraction::ONE));
    /// ```
    pub fn exact(&self) -> Option<&Fraction> {
        match &self.0 {
            Trust::Exact(exact) => Some(exact),
            _ => None,
        }
    }

    /// Doubles that the true value lies between, rounded outward. A residue and a partial figure
    /// have none.
    ///
    /// ```
    /// # use oddsmith::{Figure, Fraction};
    /// let (low, high) = Figure::from(Fraction::new(1, 3)).bounds().unwrap();
    /// assert!(low < high && high - low < 1e-15);
    /// ```
    pub fn bounds(&self) -> Option<(f64, f64)> {
        let (low, high) = self.scaled_bounds()?;
        Some((low.to_f64(Round::Down), high.to_f64(Round::Up)))
    }

    /// The exact value modulo the prime that was asked for, if one was.
    ///
    /// ```
    /// # use oddsmith::{Figure, Fraction};
    /// assert_eq!(Figure::from(Fraction::ONE).residue(), None);
    /// ```
    pub fn residue(&self) -> Option<u64> {
        match self.0 {
            Trust::Residue(residue) => Some(residue),
            _ => None,
        }
    }

    /// Whether it covers only the listed outcomes, so that the true value may be far off.
    ///
    /// ```
    /// # use oddsmith::{Figure, Fraction};
    /// assert!(!Figure::from(Fraction::ONE).is_partial());
    /// ```
    pub fn is_partial(&self) -> bool {
        matches!(self.0, Trust::Partial(_))
    }

    pub(crate) fn from_core(figure: Core) -> Figure {
        Figure(match figure {
            Core::Exact(exact) => Trust::Exact(Fraction(exact)),
            Core::Bounded { value, low, high } => {
                Trust::Bounded { value: value.into(), low: low.into(), high: high.into() }
            }
            Core::Residue(residue) => Trust::Residue(residue),
            Core::Partial(value) => Trust::Partial(value),
        })
    }

    pub(crate) fn bounded(value: f64, low: f64, high: f64) -> Figure {
        Figure(Trust::Bounded { value: value.into(), low: low.into(), high: high.into() })
    }

    /// Whether it is certainly 0. Of a residue, whether the residue is.
    pub(crate) fn is_zero(&self) -> bool {
        match &self.0 {
            Trust::Exact(exact) => exact.0.is_zero(),
            Trust::Bounded { low, high, .. } => low.is_zero() && high.is_zero(),
            Trust::Residue(residue) => *residue == 0,
            Trust::Partial(_) => false,
        }
    }

    /// The value, without underflow.
    pub(crate) fn scaled(&self) -> Scaled {
        match &self.0 {
            Trust::Exact(exact) => Scaled::of(exact, Round::Nearest),
            Trust::Bounded { value, .. } => *value,
            Trust::Residue(_) => f64::NAN.into(),
            Trust::Partial(value) => (*value).into(),
        }
    }

    pub(crate) fn scaled_bounds(&self) -> Option<(Scaled, Scaled)> {
        match &self.0 {
            Trust::Exact(exact) => {
                Some((Scaled::of(exact, Round::Down), Scaled::of(exact, Round::Up)))
            }
            Trust::Bounded { low, high, .. } => Some((*low, *high)),
            Trust::Residue(_) | Trust::Partial(_) => None,
        }
    }
}

impl From<Fraction> for Figure {
    fn from(exact: Fraction) -> Figure {
        Figure(Trust::Exact(exact))
    }
}

impl Serialize for Figure {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        if let Trust::Residue(residue) = self.0 {
            map.serialize_entry("residue", &residue)?;
            if residue > LARGEST_IN_JSON {
                map.serialize_entry("text", &residue.to_string())?;
            }
            return map.end();
        }
        let value = self.scaled();
        let fits = value.fits_a_double();
        let double = if fits { value.to_f64(Round::Nearest) } else { self.to_f64() };
        map.serialize_entry("value", &double)?;
        match &self.0 {
            Trust::Exact(exact) => map.serialize_entry("exact", &exact.to_string())?,
            Trust::Bounded { low, high, .. } => {
                map.serialize_entry("low", &low.to_f64(Round::Down))?;
                map.serialize_entry("high", &high.to_f64(Round::Up))?;
            }
            _ => map.serialize_entry("partial", &true)?,
        }
        if !fits {
            map.serialize_entry("decimal", &value.scientific(WIDE_DIGITS, Round::Nearest))?;
            if let Trust::Bounded { low, high, .. } = &self.0 {
                map.serialize_entry("decimal_low", &low.scientific(WIDE_DIGITS, Round::Down))?;
                map.serialize_entry("decimal_high", &high.scientific(WIDE_DIGITS, Round::Up))?;
            }
        }
        map.end()
    }
}
