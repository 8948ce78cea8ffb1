//! Figures as the cells of a table.

use dashu_base::BitTest;

use crate::figure::{Round, Scaled, small};
use crate::{Figure, Fraction, Output, text};

const BAR_WIDTH: usize = 30;
/// A fraction with more bits than this in all is shown as a decimal.
const SHORT_FRACTION: usize = 80;
pub(super) const DIGITS: usize = 10;

/// A percentage, with its margin if that reaches the digits shown.
pub(super) fn percent(chance: &Figure, decimals: usize) -> String {
    let text = chance.percent(decimals);
    let margin = chance.margin().filter(|margin| {
        *margin > Scaled::from(0.005 * 0.1f64.powi(decimals as i32))
            || *margin > chance.scaled().times(0.01)
    });
    match margin {
        _ if chance.is_partial() => "unknown".into(),
        // What was not explored can only add to a chance.
        Some(margin)
            if let Some((low, high)) = chance.bounds()
                && margin > Scaled::from(0.01)
                && low > 0.0
                && chance.to_f64() - low < 1e-6 =>
        {
            format!("{text} to {}%", (100.0 * high).ceil())
        }
        Some(margin) if !text.starts_with(['<', '>']) => {
            format!("{text} ± {}%", small(margin.times(100.0), Round::Up))
        }
        _ => text,
    }
}

/// A chance that would round to 1 is written as what it lacks, if that is known.
pub(super) fn decimal_chance(chance: &Figure) -> String {
    let text = chance.with_margin(DIGITS);
    match chance.exact().map(|exact| Figure::from(Fraction::ONE - exact)) {
        _ if text != "1" || chance.bounds() == Some((1.0, 1.0)) => text,
        Some(lack) => format!("1 - {}", lack.decimal(DIGITS)),
        None => String::new(),
    }
}

pub(super) fn amount(figure: &Figure, digits: usize) -> String {
    figure.with_margin(digits) + if figure.is_partial() { " (partial)" } else { "" }
}

pub(super) fn median(output: &Output) -> Option<String> {
    let (low, high) = output.quantile_bounds(&Fraction::new(1, 2))?;
    let name = |value: &crate::Value| text::for_terminal(&value.plain()).into_owned();
    Some(if low == high { name(low) } else { format!("{} to {}", name(low), name(high)) })
}

pub(super) fn is_short(exact: &Fraction) -> bool {
    exact.0.numerator().bit_len() + exact.0.denominator().bit_len() <= SHORT_FRACTION
}

pub(super) fn bar(share: f64) -> String {
    let eighths = (share.clamp(0.0, 1.0) * (8 * BAR_WIDTH) as f64).round() as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

#[test]
fn a_wide_lower_bound_reads_as_a_range() {
    assert_eq!(percent(&Figure::bounded(0.5, 0.5, 1.0), 2), "50.00% to 100%");
    assert_eq!(percent(&Figure::bounded(0.5, 0.375, 0.625), 2), "50.00% ± 13%");
}
