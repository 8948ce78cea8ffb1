//! The princess's chance as one sum.
//!
//! Nobody sees the mouse that jumps out, so it may as well stay in the bag and only cap the draws
//! at n − ⌊n/3⌋. The first k draws are black with chance S(k) = C(n − k, w) / C(n, w), and the
//! princess wins with chance S(0) − S(1) + S(2) − …, up to the cap.
//!
//! With many white mice that sum shrinks quickly. With few, Euler's transform turns it into one
//! that does: A(m) = Σ C(m − j, w − j) / 2^(j + 1) over j = 0..=w has A(m) + A(m − 1) = C(m, w), so
//! the alternating sum telescopes. Either way each term is at most half of the one before.

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use oddsmith_core::{Float, Halt, Meter, Odds, Weight, Wide};

use crate::plan;

/// Floats stop at a term below this. The answer is 0 or at least 1/3.
const NEGLIGIBLE: f64 = 1.0 / (1u128 << 64) as f64;

pub fn exactly(white: u64, black: u64, meter: &Meter) -> Result<RBig, Halt> {
    let words = white.min(black) as f64 * (white as f64 + black as f64 + 2.0).log2() / 32.0;
    // Reducing the fraction is most of the work.
    plan(words * (words + 500.0), 64.0 * words, "use floats", meter)?;
    meter.control.tick("terms", 0, None)?;
    Ok(chance(white, black))
}

pub fn in_floats(white: u64, black: u64) -> Float {
    chance(white, black)
}

fn chance<N: Number>(white: u64, black: u64) -> N {
    let mice = white + black;
    if white == 0 {
        return N::of(0, 1);
    }
    // The draws that count, rounded up to whole rounds.
    let draws = (mice - mice / 3).next_multiple_of(2);
    if black <= white {
        // From the princess's winning in one round to her winning in the next, in two steps.
        let rounds = (draws / 2).min(black / 2 + 1);
        let ratio = |k: u64| Term { odds: Odds::new(black - k, mice - k - 1), counts: k % 2 == 1 };
        return N::of(white, mice).times(&N::series(2 * (rounds - 1), &ratio).sum);
    }
    let halved = |top: u64| {
        N::series(white, &|i| Term { odds: Odds::new(white - i, 2 * (top - i)), counts: true })
    };
    let from_start = halved(mice);
    let from_end = if draws > black {
        // The black mice run out before the cap, and of A(w − 1) only the last term is not 0.
        if black.is_multiple_of(2) { from_start.last } else { from_start.last.negative() }
    } else {
        let left = mice - draws;
        let ratio = |i: u64| Term { odds: Odds::new(left - i, mice - i), counts: false };
        N::series(white, &ratio).last.times(&halved(left).sum).negative()
    };
    from_start.sum.plus(&from_end).times(&N::of(1, 2))
}

/// A term's ratio to the one before, at most 1/2, and whether it is part of the sum.
struct Term {
    odds: Odds,
    counts: bool,
}

struct Series<N> {
    /// Of 1 and the terms that count.
    sum: N,
    last: N,
}

trait Number: Sized {
    fn of(num: u64, den: u64) -> Self;
    fn plus(self, other: &Self) -> Self;
    fn times(self, other: &Self) -> Self;
    fn negative(self) -> Self;
    fn series(terms: u64, term: &dyn Fn(u64) -> Term) -> Series<Self>;
}

impl Number for Float {
    fn of(num: u64, den: u64) -> Float {
        if num == 0 { Float::zero() } else { Weight::of(Odds::new(num, den)) }
    }

    fn plus(mut self, other: &Float) -> Float {
        self.add(other);
        self
    }

    fn times(self, other: &Float) -> Float {
        self.mul(other)
    }

    fn negative(self) -> Float {
        self.negated()
    }

    fn series(terms: u64, term: &dyn Fn(u64) -> Term) -> Series<Float> {
        let (mut sum, mut last) = (Float::one(), Float::one());
        for Term { odds, counts } in (0..terms).map(term) {
            if last.approx().mantissa < NEGLIGIBLE {
                // The later terms add up to no more than this one.
                let tail = Float::around(Wide::from(0.0), last.high());
                return Series { sum: sum.plus(&tail), last: tail };
            }
            last = last.scaled(odds);
            if counts {
                sum.add(&last);
            }
        }
        Series { sum, last }
    }
}

impl Number for RBig {
    fn of(num: u64, den: u64) -> RBig {
        RBig::from_parts(num.into(), den.into())
    }

    fn plus(self, other: &RBig) -> RBig {
        self + other
    }

    fn times(self, other: &RBig) -> RBig {
        self * other
    }

    fn negative(self) -> RBig {
        -self
    }

    fn series(terms: u64, term: &dyn Fn(u64) -> Term) -> Series<RBig> {
        let [sum, last, den] = split(0, terms, term);
        let over = |num: UBig| RBig::from_parts(IBig::from(num), den.clone());
        Series { sum: over(sum + &den), last: over(last) }
    }
}

/// The sum and the last of a run of terms, and their denominator. Halving the run keeps the factors
/// of each product alike in size, which is where long multiplication is quick.
fn split(from: u64, to: u64, term: &dyn Fn(u64) -> Term) -> [UBig; 3] {
    match to - from {
        0 => [UBig::ZERO, UBig::ONE, UBig::ONE],
        1 => {
            let Term { odds, counts } = term(from);
            [if counts { odds.num } else { 0 }, odds.num, odds.den].map(UBig::from)
        }
        _ => {
            let [sum, last, den] = split(from, from.midpoint(to), term);
            let [later_sum, later_last, later_den] = split(from.midpoint(to), to, term);
            [sum * &later_den + &last * later_sum, last * later_last, den * later_den]
        }
    }
}
