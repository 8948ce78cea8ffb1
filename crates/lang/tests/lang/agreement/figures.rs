//! Comparing figures of different modes.

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use oddsmith_core::{Figure, Wide};

pub const PRIME: u64 = 998_244_353;

pub fn exact(wide: Wide) -> RBig {
    let scale = RBig::from(UBig::ONE << wide.exponent.unsigned_abs() as usize);
    let mantissa = RBig::try_from(wide.mantissa).unwrap();
    if wide.exponent < 0 { mantissa / scale } else { mantissa * scale }
}

fn double(wide: Wide) -> f64 {
    if wide.mantissa.is_finite() { exact(wide).to_f64().value() } else { wide.mantissa }
}

pub fn value(figure: &Figure) -> f64 {
    match figure {
        Figure::Exact(exact) => exact.to_f64().value(),
        Figure::Bounded { value, .. } => double(*value),
        Figure::Partial(value) => *value,
        Figure::Residue(_) => panic!("a residue has no size"),
    }
}

/// What the figure promises about the true value.
pub fn bounds(figure: &Figure) -> (f64, f64) {
    match figure {
        Figure::Exact(_) => (value(figure), value(figure)),
        Figure::Bounded { low, high, .. } => (double(*low), double(*high)),
        Figure::Partial(_) | Figure::Residue(_) => (f64::NEG_INFINITY, f64::INFINITY),
    }
}

/// Whether both figures can be right about one value.
pub fn agree(a: &Figure, b: &Figure) -> bool {
    match (a, b) {
        (Figure::Exact(a), Figure::Exact(b)) => a == b,
        (Figure::Exact(a), Figure::Residue(residue)) => {
            (a.numerator() - IBig::from(*residue) * a.denominator()) % IBig::from(PRIME)
                == IBig::ZERO
        }
        (Figure::Exact(a), Figure::Bounded { low, high, .. })
            if low.mantissa.is_finite() && high.mantissa.is_finite() =>
        {
            exact(*low) <= *a && *a <= exact(*high)
        }
        (Figure::Bounded { .. }, Figure::Exact(_)) => agree(b, a),
        _ => bounds(a).0 <= bounds(b).1 && bounds(b).0 <= bounds(a).1,
    }
}

pub fn is_zero(figure: &Figure) -> bool {
    match figure {
        Figure::Exact(exact) => *exact == RBig::ZERO,
        Figure::Bounded { high, .. } => high.mantissa == 0.0,
        Figure::Partial(_) | Figure::Residue(_) => false,
    }
}

pub fn shown(figure: &Figure) -> String {
    match figure {
        Figure::Exact(exact) if exact.to_string().len() < 40 => exact.to_string(),
        Figure::Exact(_) => format!("exactly {}", value(figure)),
        Figure::Bounded { .. } => format!("{} in {:?}", value(figure), bounds(figure)),
        _ => format!("{figure:?}"),
    }
}
