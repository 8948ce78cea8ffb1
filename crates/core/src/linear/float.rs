//! Solutions in floats, with bounds that hold however slowly play mixes.
//!
//! The elimination runs on middles alone. Its error is bounded twice, beforehand by counting
//! roundings and afterwards from the residual, and the smaller bound is kept. `docs/cycles.md`
//! has the proofs.

use std::cell::{Cell, OnceCell};

use super::doubles::{Middles, Plain, SAFE};
use super::elimination::Triangles;
use super::iteration::iterate;
use super::pattern::Pattern;
use super::{Factors, OUT, Side, System};
use crate::number::ROUNDING;
use crate::{Float, Halt, Meter, Weight};

/// A relative error not worth another solve to improve.
const NEGLIGIBLE: f64 = 1e-12;

/// Multiply-adds that an elimination may always take, and those it may take for each move.
const ELIMINATION_WORK: [u64; 2] = [10_000_000_000, 20_000];

pub struct FloatFactors(Method);

enum Method {
    Eliminated(Box<Eliminated>),
    /// Where elimination would fill in too much.
    Iterated(System<Float>),
}

impl Factors<Float> for FloatFactors {
    fn new(system: System<Float>, meter: &Meter) -> Result<FloatFactors, Halt> {
        let most_work = ELIMINATION_WORK[0].max(ELIMINATION_WORK[1] * system.links.len() as u64);
        let fits =
            |pattern: &Pattern| Triangles::bytes::<Plain>(pattern) <= meter.control.max_memory;
        Ok(FloatFactors(
            match Pattern::new(system.size, &system.links, most_work, meter)?.filter(fits) {
                Some(pattern) => {
                    Method::Eliminated(Box::new(Eliminated::new(system, pattern, meter)?))
                }
                None => Method::Iterated(system),
            },
        ))
    }

    fn solve(&self, side: Side, right: &[Float], meter: &Meter) -> Result<Vec<Float>, Halt> {
        match &self.0 {
            Method::Eliminated(eliminated) => eliminated.solve(side, right, meter),
            Method::Iterated(system) => iterate(system, side, right, meter),
        }
    }
}

struct Eliminated {
    system: System<Float>,
    pattern: Pattern,
    /// None if doubles came near the end of their range.
    plain: Option<Triangles<f64>>,
    wide: OnceCell<Triangles<Float>>,
    /// Bounds the relative error of every entry solved from a right side without negative ones.
    error: f64,
    /// Cleared when the residual fails to give a better bound, as it does if play mixes slowly.
    residual_helps: Cell<bool>,
}

impl Eliminated {
    fn new(system: System<Float>, pattern: Pattern, meter: &Meter) -> Result<Eliminated, Halt> {
        let error = error_bound(&system, &pattern).ok_or(Halt::NotInvertible)?;
        let plain = match doubles(system.chances.iter(), 0) {
            Some(chances) => Triangles::new(&Plain, &pattern, &chances, meter)?,
            None => None,
        };
        let mut wide = OnceCell::new();
        if plain.is_none() {
            let chances: Vec<Float> = system.chances.iter().map(Float::middle).collect();
            let triangles = Triangles::new(&Middles, &pattern, &chances, meter)?;
            wide = triangles.ok_or(Halt::NotInvertible)?.into();
        }
        let residual_helps = Cell::new(error > NEGLIGIBLE);
        Ok(Eliminated { system, pattern, plain, wide, error, residual_helps })
    }

    fn solve(&self, side: Side, right: &[Float], meter: &Meter) -> Result<Vec<Float>, Halt> {
        let solve = |part: fn(&Float) -> Float| self.solve_sizes(side, right, part, meter);
        let mut solution = solve(positive_part)?;
        let mut errors = solution.clone();
        if right.iter().any(|value| value.approx().mantissa < 0.0) {
            let losses = solve(|value| positive_part(&value.negated()))?;
            for ((value, size), loss) in solution.iter_mut().zip(&mut errors).zip(&losses) {
                value.sub(loss);
                size.add(loss);
            }
        }
        // The right side's own radii are a small multiple of it, or else need a solve of their own.
        let vagueness = right.iter().map(Float::relative_radius).fold(0.0, f64::max);
        let by_ratio = vagueness <= self.error + NEGLIGIBLE;
        let growth = 1.0 + self.error;
        let ratio =
            Float::times_power(self.error + if by_ratio { vagueness * growth } else { 0.0 }, 0);
        let growth = Float::times_power(growth, 0);
        errors.iter_mut().for_each(|error| *error = error.mul(&ratio));
        if !by_ratio {
            for (error, carried) in errors.iter_mut().zip(solve(Float::radius)?) {
                error.add_product(&carried, &growth);
            }
        }
        if solution.iter().any(|value| value.approx().mantissa != 0.0) && self.residual_helps.take()
        {
            let residuals = residuals(&self.system, side, right, &solution, meter)?;
            let others = self.solve_sizes(side, &residuals, Float::largest_size, meter)?;
            for (error, other) in errors.iter_mut().zip(others) {
                let other = other.mul(&growth);
                if other.over_power(error.approx().exponent) < error.approx().mantissa {
                    *error = other;
                    self.residual_helps.set(true);
                }
            }
        }
        solution.iter_mut().zip(&errors).for_each(|(value, error)| value.widen(error));
        Ok(solution)
    }

    /// Solves for a `part` of the right side that has no radius and is not negative.
    fn solve_sizes(
        &self,
        side: Side,
        right: &[Float],
        part: fn(&Float) -> Float,
        meter: &Meter,
    ) -> Result<Vec<Float>, Halt> {
        let pattern = &self.pattern;
        let work = (100 + pattern.entries + 30 * right.len()) as u64;
        meter.spend(work)?;
        let mut sizes: Vec<Float> =
            pattern.order.iter().map(|&state| part(&right[state as usize])).collect();
        let nonzero = sizes.iter().map(Float::approx).filter(|size| size.mantissa != 0.0);
        let Some(exponent) = nonzero.map(|size| size.exponent).max() else { return Ok(sizes) };
        if let Some(triangles) = &self.plain
            && let Some(mut sums) = doubles(sizes.iter(), exponent)
        {
            let mut found = vec![0.0; right.len()];
            if triangles.solve(&Plain, pattern, side, &mut sums, &mut found) {
                for (&state, value) in pattern.order.iter().zip(found) {
                    sizes[state as usize] = Float::times_power(value, exponent);
                }
                return Ok(sizes);
            }
        }
        if let (Some(plain), None) = (&self.plain, self.wide.get()) {
            meter.control.allow(Triangles::bytes::<Middles>(pattern))?;
            self.wide.get_or_init(|| plain.map(|&value| Float::times_power(value, 0)));
        }
        meter.spend(8 * pattern.entries as u64)?;
        let mut found = vec![Float::zero(); right.len()];
        let wide = self.wide.get().ok_or(Halt::NotInvertible)?;
        wide.solve(&Middles, pattern, side, &mut sizes, &mut found);
        for (&state, value) in pattern.order.iter().zip(found) {
            sizes[state as usize] = value;
        }
        Ok(sizes)
    }
}

/// What the middles of `solution` leave of each equation, with the radii of all the inputs.
pub fn residuals(
    system: &System<Float>,
    side: Side,
    right: &[Float],
    solution: &[Float],
    meter: &Meter,
) -> Result<Vec<Float>, Halt> {
    meter.spend(10 * system.links.len() as u64)?;
    let mut residuals = right.to_vec();
    for link in &system.links {
        let (from, chance) = (link.from as usize, &system.chances[link.chance as usize]);
        residuals[from].sub(&solution[from].middle().mul(chance));
        if link.to != OUT {
            let (equation, unknown) = side.orient(link.from, link.to);
            residuals[equation].add_product(&solution[unknown].middle(), chance);
        }
    }
    Ok(residuals)
}

/// Changing one state's chances by a factor within e^±ε changes a solution by one within e^±2ε.
/// This adds up such changes: the inputs' radii and every rounding. None if they are too large.
fn error_bound(system: &System<Float>, pattern: &Pattern) -> Option<f64> {
    let mut vagueness = vec![0.0f64; system.size];
    for link in &system.links {
        let chance = &system.chances[link.chance as usize];
        if chance.approx().mantissa < 0.0 {
            return None;
        }
        let row = &mut vagueness[link.from as usize];
        *row = row.max(chance.relative_radius());
    }
    // Adding a move to its cell, and a front's remainder to its parent, is one rounding a row.
    let mut roundings = 2 * system.links.len() as u64;
    for front in &pattern.fronts {
        let size = pattern.members(front).len() as u64;
        roundings += 2 * (size - u64::from(front.pivots));
        for later in size - u64::from(front.pivots)..size {
            // Summing the pivot, inverting it, and scaling by it.
            let scaling = u64::from((later + 1).next_power_of_two().ilog2()) + 2;
            // The update of the later rows, then the forward and the backward half of a solve.
            roundings += 2 * later * (scaling + 2) + (scaling + 2) + (scaling + later + 1);
        }
    }
    let most = vagueness.iter().copied().fold(0.0, f64::max);
    let inputs = 2.0 * vagueness.iter().sum::<f64>() / (1.0 - most);
    let exponent = inputs + roundings as f64 * ROUNDING;
    // No less than e^exponent − 1.
    (most < 0.25 && exponent < 0.5).then(|| exponent / (1.0 - exponent))
}

fn positive_part(value: &Float) -> Float {
    if value.approx().mantissa > 0.0 { value.middle() } else { Float::zero() }
}

/// The middles over `2^exponent`, if all are safe as doubles.
fn doubles<'a>(values: impl Iterator<Item = &'a Float>, exponent: i64) -> Option<Vec<f64>> {
    let double = |value: &Float| match value.approx().mantissa {
        0.0 => Some(0.0),
        _ => Some(value.over_power(exponent)).filter(|double| SAFE.contains(double)),
    };
    values.map(double).collect()
}
