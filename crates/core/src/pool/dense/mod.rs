//! Polynomials with positive coefficients, laid out as each arithmetic is fastest.

mod doubles;
mod whole;

use super::common_step;
use crate::{Residue, Weight};

/// What the dice kernels need of an arithmetic beyond [`Weight`].
pub trait Dense: Sized {
    type Row: Row<Self>;
    /// Whether results are rounded, so that subtraction loses digits and division is harmless.
    const ROUNDS: bool = false;

    /// The weights as multiples of a unit, and that unit.
    fn in_units(terms: &[(i64, Self)]) -> (Vec<Self>, Self);

    /// Multiplies two polynomials whose exponents are `step` apart or a multiple of that. Each
    /// term of the product goes to `found`, ascending, with its steps from the first. Gives false,
    /// having found nothing, if there is no better way than term by term.
    fn convolve(
        _factors: [&[(i64, Self)]; 2],
        _step: u64,
        _found: impl FnMut(usize, Self),
    ) -> bool {
        false
    }
}

/// A polynomial whose coefficients are positive multiples of a unit of [`Dense::in_units`].
pub trait Row<W> {
    /// An empty row. No whole coefficient will pass `2^bits`.
    fn new(bits: f64) -> Self;
    fn add_term(&mut self, at: u64, term: &W);
    /// `self += source × factor × x^shift`.
    fn add_row(&mut self, source: &Self, shift: u64, factor: &W);
    /// None if the numbers left the range of this layout.
    fn into_terms(self) -> Option<Vec<(u64, W)>>;
}

/// The sum of two independent tallies and `shift`, unless working term by term is as good.
pub fn convolve<W: Weight>(a: &[(i64, W)], b: &[(i64, W)], shift: i64) -> Option<Vec<(i64, W)>> {
    if a.len().min(b.len()) < 4 || a.len().saturating_mul(b.len()) < 256 {
        return None;
    }
    let step = common_step(b, common_step(a, 0));
    if [a, b].iter().any(|terms| span(terms, step) / 8 > terms.len() as u64) {
        return None;
    }
    let first = a[0].0 + b[0].0 + shift;
    let mut terms = Vec::with_capacity(a.len() + b.len());
    let found = |at, weight| terms.push((first.wrapping_add_unsigned(at as u64 * step), weight));
    W::convolve([a, b], step, found).then_some(terms)
}

/// The steps from the first term to the last.
fn span<W>(terms: &[(i64, W)], step: u64) -> u64 {
    place(terms[terms.len() - 1].0, terms[0].0, step)
}

#[inline]
fn place(value: i64, first: i64, step: u64) -> u64 {
    // A division costs more than the rest of laying a term out.
    if step == 1 { value.abs_diff(first) } else { value.abs_diff(first) / step }
}

/// A row for any arithmetic and any exponents: only the terms that are there, ascending.
pub struct Sparse<W>(Vec<(u64, W)>);

impl<W: Weight> Row<W> for Sparse<W> {
    fn new(_bits: f64) -> Sparse<W> {
        Sparse(Vec::new())
    }

    fn add_term(&mut self, at: u64, term: &W) {
        match self.0.binary_search_by_key(&at, |term| term.0) {
            Ok(index) => self.0[index].1.add(term),
            Err(index) => self.0.insert(index, (at, term.clone())),
        }
    }

    fn add_row(&mut self, source: &Sparse<W>, shift: u64, factor: &W) {
        let sums = &mut self.0;
        let known = sums.len();
        let mut index = sums.partition_point(|sum| sum.0 < shift);
        let mut in_order = true;
        for (at, term) in &source.0 {
            let at = at + shift;
            while index < known && sums[index].0 < at {
                index += 1;
            }
            if index < known && sums[index].0 == at {
                sums[index].1.add_product(term, factor);
            } else {
                in_order &= index == known;
                sums.push((at, term.mul(factor)));
            }
        }
        if !in_order {
            sums.sort_by_key(|sum| sum.0);
        }
    }

    fn into_terms(self) -> Option<Vec<(u64, W)>> {
        Some(self.0)
    }
}

impl Dense for Residue {
    type Row = Sparse<Residue>;

    fn in_units(terms: &[(i64, Residue)]) -> (Vec<Residue>, Residue) {
        (terms.iter().map(|term| term.1).collect(), Residue::one())
    }
}
