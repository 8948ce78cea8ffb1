//! Float rows: plain doubles under one relative error bound.
//!
//! Nothing is subtracted and nothing leaves the normal range, so each rounding adds at most 2^-53
//! to the relative error, and only what is impossible is 0. Products and sums are rounded apart
//! and in a fixed order, so every instruction set gives the same bits.

use fearless_simd::{Level, dispatch};

use super::{Dense, Row, place, span};
use crate::{Float, Weight};

const ROUNDING: f64 = f64::EPSILON / 2.0;
/// Products of two such numbers can be summed a billion times without leaving the normal range.
const FACTOR_RANGE: std::ops::Range<f64> = 1e-148..1e148;
const ENTRY_RANGE: std::ops::Range<f64> = 1e-290..1e290;
/// One bound serves a whole row, so a number vaguer than this would spoil its neighbours.
const VAGUEST: f64 = 1e-8;
/// Outputs kept in registers at a time.
const LANES: usize = 32;

pub struct Doubles {
    entries: Vec<f64>,
    /// Bounds on the entries that are not 0.
    least: f64,
    most: f64,
    error: f64,
    spoiled: bool,
}

/// A stretch of a polynomial whose terms are near enough in size to share an exponent.
struct Block {
    start: usize,
    exponent: i64,
    /// With [`LANES`] zeros at each end.
    padded: Vec<f64>,
}

impl Dense for Float {
    type Row = Doubles;
    const ROUNDS: bool = true;

    fn in_units(terms: &[(i64, Float)]) -> (Vec<Float>, Float) {
        (terms.iter().map(|term| term.1).collect(), Float::one())
    }

    fn convolve(
        factors: [&[(i64, Float)]; 2],
        step: u64,
        mut found: impl FnMut(usize, Float),
    ) -> bool {
        let [Some((left, left_error)), Some((right, right_error))] =
            factors.map(|terms| blocks(terms, step))
        else {
            return false;
        };
        let carried = compounded(left_error, right_error);
        let mut sums = Vec::new();
        let mut multiply = |a: &Block, b: &Block, found: &mut dyn FnMut(usize, Float)| {
            let (short, long) = if a.padded.len() <= b.padded.len() { (a, b) } else { (b, a) };
            let short = &short.padded[LANES..short.padded.len() - LANES];
            dispatch!(Level::new(), _ => convolve_doubles(short, &long.padded, &mut sums));
            let error = rounded(carried, short.len());
            for (at, &sum) in sums.iter().enumerate().filter(|(_, sum)| **sum > 0.0) {
                let term = Float::within_share(sum, a.exponent + b.exponent, error);
                found(a.start + b.start + at, term);
            }
        };
        if let ([a], [b]) = (&left[..], &right[..]) {
            multiply(a, b, &mut found);
            return true;
        }
        let len = span(factors[0], step) + span(factors[1], step) + 1;
        let mut totals = vec![Float::zero(); len as usize];
        for (a, b) in left.iter().flat_map(|a| right.iter().map(move |b| (a, b))) {
            multiply(a, b, &mut |at, term| totals[at].add(&term));
        }
        let possible = totals.into_iter().enumerate().filter(|(_, sum)| *sum != Float::zero());
        possible.for_each(|(at, sum)| found(at, sum));
        true
    }
}

/// The blocks of a polynomial and its largest relative error, if plain doubles suit it.
fn blocks(terms: &[(i64, Float)], step: u64) -> Option<(Vec<Block>, f64)> {
    let mut blocks = Vec::new();
    let mut error = 0.0;
    let mut rest = terms;
    while let Some((value, first)) = rest.first() {
        let (start, exponent) = (place(*value, terms[0].0, step), first.approx().exponent);
        let mut padded = Vec::with_capacity(rest.len().min(1 << 13) + 2 * LANES);
        while let Some((value, term)) = rest.first() {
            let (size, own_error) = (term.approx(), term.relative_radius());
            if !(size.mantissa > 0.0 && own_error <= VAGUEST) {
                return None;
            }
            let gap = (size.exponent - exponent).clamp(-1000, 1000);
            let entry = size.mantissa * f64::from_bits(((1023 + gap) as u64) << 52);
            if !FACTOR_RANGE.contains(&entry) {
                break;
            }
            padded.resize(LANES + (place(*value, terms[0].0, step) - start) as usize, 0.0);
            padded.push(entry);
            error = if own_error > error { own_error } else { error };
            rest = &rest[1..];
        }
        padded.resize(padded.len() + LANES, 0.0);
        blocks.push(Block { start: start as usize, exponent, padded });
        if blocks.len() > 1 + terms.len() / 8 {
            return None;
        }
    }
    Some((blocks, error))
}

/// Always inlined, so that each instruction set gets its own copy.
#[inline(always)]
fn convolve_doubles(short: &[f64], padded: &[f64], sums: &mut Vec<f64>) {
    let long = padded.len() - 2 * LANES;
    sums.clear();
    for first in (0..short.len() + long - 1).step_by(LANES) {
        let (from, to) = ((first + 1).saturating_sub(long), short.len().min(first + LANES));
        let windows = padded[first + LANES + 1 - to..first + 2 * LANES - from].array_windows();
        let mut lanes = [0.0; LANES];
        for (factor, window) in short[from..to].iter().rev().zip(windows) {
            let window: &[f64; LANES] = window;
            for lane in 0..LANES {
                lanes[lane] += factor * window[lane];
            }
        }
        sums.extend_from_slice(&lanes);
    }
}

/// The relative error of a product.
fn compounded(a: f64, b: f64) -> f64 {
    a + b + a * b
}

/// A relative error after this many more roundings.
fn rounded(error: f64, roundings: usize) -> f64 {
    let more = roundings as f64 * ROUNDING;
    compounded(error, more * (1.0 + 2.0 * more))
}

impl Doubles {
    /// Makes room for `source × factor`, and gives the factor as a double.
    fn admit(&mut self, end: usize, source: &Doubles, factor: &Float) -> f64 {
        let size = factor.approx().to_f64();
        self.least = self.least.min(source.least * size);
        self.most += source.most * size;
        let error = rounded(compounded(source.error, factor.relative_radius()), 1);
        self.error = rounded(self.error.max(error), 1);
        let in_range = [size, self.least, self.most].iter().all(|size| ENTRY_RANGE.contains(size));
        self.spoiled |= source.spoiled || !in_range || error > VAGUEST;
        if self.entries.len() < end {
            self.entries.resize(end, 0.0);
        }
        size
    }
}

impl Row<Float> for Doubles {
    fn new(_bits: f64) -> Doubles {
        Doubles { entries: Vec::new(), least: f64::INFINITY, most: 0.0, error: 0.0, spoiled: false }
    }

    fn add_term(&mut self, at: u64, term: &Float) {
        let one = Doubles { least: 1.0, most: 1.0, ..Doubles::new(0.0) };
        let term = self.admit(at as usize + 1, &one, term);
        self.entries[at as usize] += term;
    }

    fn add_row(&mut self, source: &Doubles, shift: u64, factor: &Float) {
        if source.entries.is_empty() {
            return;
        }
        let factor = self.admit(shift as usize + source.entries.len(), source, factor);
        if !self.spoiled {
            let pairs = self.entries[shift as usize..].iter_mut().zip(&source.entries);
            dispatch!(Level::new(), _ => for (sum, entry) in pairs {
                *sum += factor * entry;
            });
        }
    }

    fn into_terms(self) -> Option<Vec<(u64, Float)>> {
        let possible = (0..).zip(&self.entries).filter(|(_, entry)| **entry > 0.0);
        let terms = possible.map(|(at, &entry)| (at, Float::within_share(entry, 0, self.error)));
        (!self.spoiled).then(|| terms.collect())
    }
}
