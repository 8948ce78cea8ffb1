//! Systems too tangled to eliminate: a guess by iteration, and then a proof of how good it is.
//!
//! The inverse of I − P has no negative entry. So if (I − P)t is no less than the size of the
//! guess's residual in every equation, t is no less than its error in every unknown.

use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use super::float::residuals;
use super::{OUT, Side, System};
use crate::groups::Groups;
use crate::number::ROUNDING;
use crate::{Float, Halt, Meter, Stop, Weight};

const MOST_ITERATIONS: usize = 5000;
/// Iterations between two looks at the true residual, from which the running one drifts.
const RESTART: usize = 250;
/// Bounds wider than this share of the largest unknown are not worth reporting.
const USEFUL: f64 = 1e-4;

pub fn iterate(
    system: &System<Float>,
    side: Side,
    right: &[Float],
    meter: &Meter,
) -> Result<Vec<Float>, Halt> {
    let Some((scaled, exponent)) = scaled_down(right.iter().copied()) else {
        return Ok(right.to_vec());
    };
    meter.control.allow(40 * system.links.len() as u64 + 200 * system.size as u64)?;
    let matrix = Matrix::new(system, side);
    let scaled_up = |values: Vec<f64>, exponent| -> Vec<Float> {
        values.into_iter().map(|value| Float::times_power(value, exponent)).collect()
    };
    let mut guess = scaled_up(matrix.solve(&scaled, 0.0, meter)?, exponent);
    let misses = residuals(system, side, right, &guess, meter)?;
    let Some((mut sizes, exponent)) = scaled_down(misses.iter().map(Float::largest_size)) else {
        return Ok(guess);
    };
    // Aiming above every residual by a margin lets a rough solution do.
    let margin = sizes.iter().sum::<f64>() / sizes.len() as f64;
    sizes.iter_mut().for_each(|size| *size += margin);
    let errors = scaled_up(matrix.solve(&sizes, margin / 2.0, meter)?, exponent);

    let sizes: Vec<Float> = misses.iter().map(|miss| miss.largest_size().negated()).collect();
    let errors_negated: Vec<Float> = errors.iter().map(Float::negated).collect();
    let excess = residuals(system, side, &sizes, &errors_negated, meter)?;
    let largest = |values: &[Float]| {
        values.iter().map(|value| value.approx().log2()).fold(f64::NEG_INFINITY, f64::max)
    };
    let proved = excess.iter().all(|excess| excess.low().mantissa >= 0.0);
    let radii: Vec<Float> = right.iter().map(Float::radius).collect();
    let as_good_as_given = largest(&misses) <= largest(&radii);
    if !proved || !(as_good_as_given || largest(&errors) <= largest(&guess) + USEFUL.log2()) {
        let message = format!("a loop through {} states is too tangled to solve", system.size);
        return Err(Stop::limit(message, "try smaller numbers")
            .remedied_by(&[crate::Remedy::Simulation])
            .into());
    }
    guess.iter_mut().zip(&errors).for_each(|(value, error)| value.widen(error));
    Ok(guess)
}

/// The middles over a power of two that suits the largest, and its exponent. None if all are 0.
fn scaled_down(values: impl Iterator<Item = Float> + Clone) -> Option<(Vec<f64>, i64)> {
    let sizes = values.clone().map(|value| value.largest_size().approx());
    let exponent = sizes.filter(|size| size.mantissa != 0.0).map(|size| size.exponent).max()?;
    Some((values.map(|value| value.over_power(exponent)).collect(), exponent))
}

/// Equation i is `diagonal[i] × x[i] − Σ chance × x[j]`, over its `earlier` and `later` j.
struct Matrix {
    diagonal: Vec<f64>,
    earlier: Groups<(u32, f64)>,
    later: Groups<(u32, f64)>,
}

impl Matrix {
    fn new(system: &System<Float>, side: Side) -> Matrix {
        let chances: Vec<f64> = system.chances.iter().map(|chance| chance.over_power(0)).collect();
        let mut diagonal = vec![0.0; system.size];
        for link in &system.links {
            diagonal[link.from as usize] += chances[link.chance as usize];
        }
        let half = |earlier: bool| {
            let terms = system.links.iter().filter(|link| link.to != OUT).filter_map(|link| {
                let (equation, unknown) = side.orient(link.from, link.to);
                let term = (unknown as u32, chances[link.chance as usize]);
                ((unknown < equation) == earlier).then_some((equation as u32, term))
            });
            Groups::new(system.size, terms)
        };
        Matrix { earlier: half(true), later: half(false), diagonal }
    }

    /// The best finite guess that BiCGSTAB finds. It stops once no residual is above `enough`, or
    /// when rounding keeps it from improving.
    fn solve(&self, right: &[f64], enough: f64, meter: &Meter) -> Result<Vec<f64>, Halt> {
        let size = right.len();
        let work = (20 * size + 4 * (self.earlier.items.len() + self.later.items.len())) as u64;
        let mut random = SplitMix64::seed_from_u64(0);
        let [mut guess, mut best, mut step, mut along, mut across] =
            [(); 5].map(|_| vec![0.0; size]);
        let (mut residual, mut least) = (right.to_vec(), largest(right));
        for _ in 0..MOST_ITERATIONS / RESTART {
            let shadow: Vec<f64> = (0..size).map(|_| f64::from(random.next_u32())).collect();
            let mut direction = residual.clone();
            let mut overlap = dot(&shadow, &residual);
            let floor = |guess: &[f64]| ROUNDING * self.largest_term(guess);
            for _ in 0..RESTART {
                meter.spend(work)?;
                self.apply(&direction, &mut step, &mut along);
                let stride = overlap / dot(&shadow, &along);
                if !stride.is_finite() {
                    break;
                }
                add_times(&mut guess, stride, &step);
                add_times(&mut residual, -stride, &along);
                self.apply(&residual, &mut step, &mut across);
                let polish = dot(&across, &residual) / dot(&across, &across);
                if !polish.is_finite() {
                    break;
                }
                add_times(&mut guess, polish, &step);
                add_times(&mut residual, -polish, &across);
                if largest(&residual) <= floor(&guess).max(enough / 2.0) {
                    break;
                }
                let earlier_overlap = std::mem::replace(&mut overlap, dot(&shadow, &residual));
                let keep = overlap / earlier_overlap * stride / polish;
                for ((direction, residual), along) in
                    direction.iter_mut().zip(&residual).zip(&along)
                {
                    *direction = residual + keep * (*direction - polish * along);
                }
            }
            if !guess.iter().all(|value| value.is_finite()) {
                guess.clone_from(&best);
            }
            for (at, residual) in residual.iter_mut().enumerate() {
                let arriving = sum(&self.earlier, at, &guess) + sum(&self.later, at, &guess);
                *residual = right[at] + arriving - self.diagonal[at] * guess[at];
            }
            let miss = largest(&residual);
            let stalled = miss > least / 2.0 && miss <= 1000.0 * floor(&guess);
            if miss < least {
                least = miss;
                best.clone_from(&guess);
            }
            if stalled || miss <= enough.max(8.0 * floor(&guess)) {
                break;
            }
        }
        Ok(best)
    }

    /// Makes `step` by a Gauss-Seidel pass each way on `right`, and `image` the matrix times it.
    fn apply(&self, right: &[f64], step: &mut [f64], image: &mut [f64]) {
        for at in 0..right.len() {
            image[at] = right[at] + sum(&self.earlier, at, step);
            step[at] = image[at] / self.diagonal[at];
        }
        for at in (0..right.len()).rev() {
            step[at] = (image[at] + sum(&self.later, at, step)) / self.diagonal[at];
        }
        for (at, image) in image.iter_mut().enumerate() {
            *image -= sum(&self.earlier, at, step);
        }
    }

    fn largest_term(&self, unknowns: &[f64]) -> f64 {
        self.diagonal.iter().zip(unknowns).map(|(a, b)| (a * b).abs()).fold(0.0, f64::max)
    }
}

#[inline]
fn sum(terms: &Groups<(u32, f64)>, equation: usize, unknowns: &[f64]) -> f64 {
    terms.get(equation as u32).iter().map(|&(at, chance)| chance * unknowns[at as usize]).sum()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn add_times(sums: &mut [f64], factor: f64, terms: &[f64]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += factor * term);
}

fn largest(values: &[f64]) -> f64 {
    values.iter().map(|value| value.abs()).fold(0.0, f64::max)
}
