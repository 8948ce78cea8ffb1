//! A short formula for a curve of win rates.
//!
//! The log-odds of losing are fitted by a few functions of the density, picked from a small stock.

use super::Estimate;

/// A function of the density `d`, and how it is written.
type Term = (&'static str, fn(f64) -> f64);

const TERMS: [Term; 10] = [
    ("", |_| 1.0),
    ("*d", |d| d),
    ("*d^2", |d| d * d),
    ("*d^3", |d| d * d * d),
    ("*d^4", |d| libm::pow(d, 4.0)),
    ("*d^5", |d| libm::pow(d, 5.0)),
    ("*d^6", |d| libm::pow(d, 6.0)),
    ("*sqrt(d)", f64::sqrt),
    ("*ln(d)", libm::log),
    ("*ln(1-d)", |d| libm::log(1.0 - d)),
];
const MOST_TERMS: usize = 6;
/// A longer formula must cut the misfit to this share of a shorter one's.
const WORTHWHILE: f64 = 0.8;
/// No rate is trusted to better than this share of itself, or a few sharp ones would decide the fit.
const LEAST_DOUBT: f64 = 0.05;

#[derive(Clone, Debug, PartialEq)]
pub struct Fit {
    /// The win rate in terms of `d`, the mines divided by the cells.
    pub formula: String,
    /// The largest error at any point, as a share of the rate there.
    pub worst_error: f64,
    /// The root mean square of the errors, each in units of its rate's doubt.
    misfit: f64,
    coefficients: Vec<(usize, f64)>,
}

impl Fit {
    /// Fits pairs of a density and a rate, both above 0 and the density below 1. It takes three or more.
    pub fn new(points: &[(f64, Estimate)]) -> Option<Fit> {
        let doubt = |rate: Estimate| libm::hypot(rate.high / rate.value - 1.0, LEAST_DOUBT);
        let points: Vec<_> = points.iter().map(|&(d, rate)| (d, rate.value, doubt(rate))).collect();
        let mut best: Option<Fit> = None;
        for size in 2..=MOST_TERMS.min(points.len().saturating_sub(1)) {
            let choices =
                (0..1u32 << TERMS.len()).filter(|choice| choice.count_ones() as usize == size);
            let fits = choices.filter_map(|choice| Fit::with_terms(choice, &points));
            let bar = best.as_ref().map_or(f64::INFINITY, |best| best.misfit * WORTHWHILE - 0.01);
            let fitter = fits.filter(|fit| fit.misfit < bar);
            best = fitter.min_by(|a, b| a.misfit.total_cmp(&b.misfit)).or(best);
        }
        best
    }

    pub fn rate(&self, density: f64) -> f64 {
        let sum: f64 =
            self.coefficients.iter().map(|&(term, factor)| factor * TERMS[term].1(density)).sum();
        1.0 / (1.0 + libm::exp(sum))
    }

    fn with_terms(choice: u32, points: &[(f64, f64, f64)]) -> Option<Fit> {
        let terms: Vec<usize> = (0..TERMS.len()).filter(|term| choice >> term & 1 == 1).collect();
        // An error in the log-odds changes the rate by that share of the chance of losing.
        let column = |value: &dyn Fn(f64, f64) -> f64| -> Vec<f64> {
            points
                .iter()
                .map(|&(d, rate, doubt)| value(d, rate) * (1.0 - rate).max(0.01) / doubt)
                .collect()
        };
        let columns = terms.iter().map(|&term| column(&|d, _| TERMS[term].1(d))).collect();
        let target = column(&|_, rate| libm::log((1.0 - rate).max(1e-4) / rate));
        let rounded = |factor: f64| format!("{factor:.4e}").parse().unwrap_or(factor);
        let coefficients = terms
            .into_iter()
            .zip(least_squares(columns, target)?.into_iter().map(rounded))
            .collect();
        let mut fit = Fit { formula: String::new(), worst_error: 0.0, misfit: 0.0, coefficients };
        let errors = points.iter().map(|&(d, rate, doubt)| libm::log(fit.rate(d) / rate) / doubt);
        fit.misfit = (errors.map(|error| error * error).sum::<f64>() / points.len() as f64).sqrt();
        fit.worst_error =
            points.iter().map(|&(d, rate, _)| (fit.rate(d) / rate - 1.0).abs()).fold(0.0, f64::max);
        let written =
            fit.coefficients.iter().map(|&(term, factor)| format!("{factor}{}", TERMS[term].0));
        fit.formula =
            format!("1/(1+exp({}))", written.collect::<Vec<_>>().join(" + ").replace("+ -", "- "));
        Some(fit)
    }
}

/// The factors that bring a sum of `columns` closest to `target`, by Gram-Schmidt. There are none if the
/// columns are nearly dependent.
fn least_squares(mut columns: Vec<Vec<f64>>, target: Vec<f64>) -> Option<Vec<f64>> {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let size = columns.len();
    columns.push(target);
    let mut along = vec![vec![0.0; size + 1]; size];
    for (row, along) in along.iter_mut().enumerate() {
        let (done, later) = columns.split_at_mut(row + 1);
        let length = Some(dot(&done[row], &done[row])).filter(|&length| length > 1e-20)?;
        for (share, column) in along[row + 1..].iter_mut().zip(later) {
            *share = dot(&done[row], column) / length;
            column.iter_mut().zip(&done[row]).for_each(|(value, base)| *value -= *share * base);
        }
    }
    let mut factors = vec![0.0; size];
    for row in (0..size).rev() {
        factors[row] = along[row][size] - dot(&along[row][..size], &factors);
    }
    Some(factors)
}
