//! Bounding what the unexplored plays can add to a mean.
//!
//! Write ‖X‖ for the 16th root of the mean of X¹⁶. By Hölder's inequality, plays of total chance
//! r add at most ‖X‖·r^(15/16) to the mean of X, and ‖X‖²·r^(7/8) to that of X².

use oddsmith_core::{Figure, Wide, estimate};

/// Widens the mean and variance of the explored plays to hold those of all plays.
pub fn widened(figures: [Figure; 2], norm: f64, rest: &Figure) -> Option<[Figure; 2]> {
    let rest = bounds(rest)?[2].max(1e-300);
    let share = rest / rest.sqrt().sqrt().sqrt();
    // These allow too for scaling the explored plays up to 1, and for squaring the mean.
    let errors = [3.0 * norm * share, 12.0 * norm * norm * share];
    let widen = |index: usize| {
        let [value, low, high] = bounds(&figures[index])?;
        let error = errors[index] + 4.0 * f64::EPSILON * low.abs().max(high.abs());
        error.is_finite().then(|| estimate::interval(value, low - error, high + error))
    };
    (rest <= 0.25).then_some([widen(0)?, widen(1)?])
}

fn bounds(figure: &Figure) -> Option<[f64; 3]> {
    match figure {
        Figure::Exact(exact) => Some([exact.to_f64().value(); 3]),
        Figure::Bounded { value, low, high } => Some([*value, *low, *high].map(Wide::to_f64)),
        _ => None,
    }
}
