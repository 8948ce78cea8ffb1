//! Figures as people read them.

use std::fmt;

use super::{Figure, Round, Scaled, Trust};
use crate::Fraction;

/// Past this many decimals a percentage close to 100 is shown as a bound.
const MOST_DECIMALS: usize = 7;

impl Figure {
    /// The value with at most this many significant digits (1 to 14), and with an exponent if it
    /// is very small or large. A residue is written as it is.
    ///
    /// ```
    /// # use oddsmith::{Figure, Fraction};
    /// assert_eq!(Figure::from(Fraction::new(2, 3)).decimal(4), "0.6667");
    /// assert_eq!(Figure::from(Fraction::new(1, 6).pow(1000)).decimal(3), "7.06e-779");
    /// ```
    pub fn decimal(&self, digits: usize) -> String {
        match self.0 {
            Trust::Residue(residue) => residue.to_string(),
            _ => self.scaled().significant(digits),
        }
    }

    /// The value as a percentage with this many decimals, or more where fewer would make a chance
    /// look like 0% or 100%. Only a chance known to be 0 or 1 is written so.
    ///
    /// ```
    /// # use oddsmith::{Figure, Fraction};
    /// let percent = |top, bottom| Figure::from(Fraction::new(top, bottom)).percent(2);
    /// assert_eq!(percent(1, 6), "16.67%");
    /// assert_eq!(percent(1, 46656), "0.0021%");
    /// assert_eq!(percent(46655, 46656), "99.998%");
    /// assert_eq!(percent(1, 1), "100%");
    /// ```
    pub fn percent(&self, decimals: usize) -> String {
        let value = self.scaled();
        let (low, high) = match (&self.0, self.scaled_bounds()) {
            (Trust::Residue(residue), _) => return residue.to_string(),
            (_, bounds) => bounds.unwrap_or((value, value)),
        };
        let percent = value.to_f64(Round::Nearest) * 100.0;
        let unit = 0.1f64.powi(decimals.min(15) as i32);
        if self.is_zero() {
            return "0%".into();
        } else if low == Scaled::ONE && high == Scaled::ONE {
            return "100%".into();
        } else if value.is_zero() {
            return format!("<{}%", small(high.times(100.0), Round::Up));
        } else if percent.abs() < unit {
            return format!("{}%", small(value.times(100.0), Round::Nearest));
        } else if (percent - 100.0).abs() > unit * 0.51 || low > Scaled::ONE {
            return match self.exact() {
                Some(exact) if exact.0.denominator().as_words().len() == 1 => {
                    format!("{:.decimals$}%", exact * Fraction::from(100))
                }
                _ => format!("{percent:.decimals$}%"),
            };
        }
        let mut texts = (decimals..=MOST_DECIMALS).map(|decimals| format!("{percent:.decimals$}%"));
        texts.find(|text| !text.starts_with("100")).unwrap_or_else(|| {
            let gap = (1.0 - low.to_f64(Round::Down)) * 100.0;
            let nines = (-gap.log10()).floor().clamp(0.0, MOST_DECIMALS as f64) as usize;
            let bound = 100.0 - gap.ceil().max(1.0) * 0.1f64.powi(nines as i32);
            format!(">{bound:.nines$}%")
        })
    }

    /// How far the farther bound is from the value; `None` without bounds.
    pub(crate) fn margin(&self) -> Option<Scaled> {
        let Trust::Bounded { value, low, high } = self.0 else { return None };
        let above = high.add(value.negated(), Round::Up);
        let below = value.add(low.negated(), Round::Up);
        Some(if above > below { above } else { below })
    }

    /// The value to `digits` significant digits, with its margin if that could change them.
    pub(crate) fn with_margin(&self, digits: usize) -> String {
        let value = self.scaled();
        let Some(margin) = self.margin().filter(|margin| !margin.is_zero()) else {
            return self.decimal(digits);
        };
        let sure = value.log10().floor() - margin.log10().floor();
        if sure > digits as f64 {
            return self.decimal(digits);
        }
        let digits = (sure + 2.0).clamp(1.0, digits as f64) as usize;
        format!("{} ± {}", self.decimal(digits), small(margin, Round::Up))
    }
}

impl Scaled {
    pub(crate) fn significant(self, digits: usize) -> String {
        let digits = digits.clamp(1, 14);
        let power = self.log10().floor();
        if !(-5.0..15.0).contains(&power) {
            return self.scientific(digits, Round::Nearest);
        }
        let decimals = (digits as f64 - 1.0 - power).max(0.0) as usize;
        let text = format!("{:.decimals$}", self.to_f64(Round::Nearest));
        if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').into() }
    }
}

/// A number to two significant digits.
pub(crate) fn small(number: Scaled, round: Round) -> String {
    let text = number.scientific(2, round);
    match text.parse::<f64>() {
        Ok(rounded) if (1e-5..1e9).contains(&rounded.abs()) => rounded.to_string(),
        _ => text,
    }
}

/// An exact figure is its fraction. Any other is a decimal, with `±` its margin if that shows in
/// twelve digits. With a precision, as in `{:.9}`, a figure is a plain decimal.
impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Trust::Exact(exact) => exact.fmt(f),
            Trust::Residue(residue) => residue.fmt(f),
            _ if f.precision().is_some() => self.to_f64().fmt(f),
            Trust::Bounded { .. } => f.pad(&self.with_margin(12)),
            Trust::Partial(_) => f.pad(&format!("{} (partial)", self.decimal(12))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_certainty_reads_as_0_or_100_percent() {
        let tiny = Fraction::new(1, 10).pow(400);
        assert_eq!(Figure::from(tiny.clone()).percent(2), "1e-398%");
        assert_eq!(Figure::from(Fraction::ONE - tiny).percent(2), ">99.9999999%");
        assert_eq!(Figure::from(Fraction::new(1, 32)).percent(2), "3.13%");
        assert_eq!(Figure::bounded(0.0, 0.0, 3.84e-6).percent(2), "<0.00039%");
        assert_eq!(Figure::bounded(1.0, 0.99996, 1.0).percent(2), ">99.99%");
        assert_eq!(Figure::bounded(1.0, 0.722, 1.0).percent(2), ">72%");
        assert_eq!(Figure::bounded(0.0, 0.0, 0.0).percent(2), "0%");
        assert_eq!(Figure::bounded(1.0, 1.0, 1.0).percent(2), "100%");
    }

    #[test]
    fn a_margin_shows_when_it_matters() {
        assert_eq!(Figure::bounded(0.492_93, 0.491_96, 0.493_9).to_string(), "0.49293 ± 0.00098");
        assert_eq!(Figure::bounded(0.25, 0.25 - 1e-16, 0.25 + 1e-16).to_string(), "0.25");
    }
}
