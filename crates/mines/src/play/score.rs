//! Sums of games' results. They are exact, so slices of a run add up to the whole in any order.

mod saved;

use dashu_base::{BitTest, FloatEncoding};
use dashu_int::{IBig, UBig};
use oddsmith_core::estimate::{Z, chance_bounds};

/// Weights are summed in units of 2^-SCALE, of which every double is a whole number.
const SCALE: usize = 1074;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outcome {
    pub won: bool,
    /// An unbiased estimate of the win rate: 1 or 0 in a plain game.
    pub weight: f64,
}

/// A value with its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Score {
    pub games: u64,
    pub wins: u64,
    weights: UBig,
    squares: UBig,
}

impl Score {
    pub fn record(&mut self, outcome: Outcome) {
        self.games += 1;
        self.wins += u64::from(outcome.won);
        let (mantissa, shift) = units(outcome.weight);
        self.weights += UBig::from(mantissa) << shift;
        self.squares += product(outcome.weight, outcome.weight);
    }

    pub fn merge(&mut self, other: &Score) {
        self.games += other.games;
        self.wins += other.wins;
        self.weights += &other.weights;
        self.squares += &other.squares;
    }

    /// The share of games won, with Clopper and Pearson's interval.
    pub fn plain(&self) -> Estimate {
        let value = self.wins as f64 / self.games.max(1) as f64;
        let (low, high) = chance_bounds(self.wins, self.games);
        Estimate { value, low: low.min(value), high: high.max(value) }
    }

    /// The mean weight. Weights are skewed, so the interval is taken on a logarithmic scale.
    pub fn weighted(&self) -> Estimate {
        let (value, error) =
            mean_and_error(self.games, self.weights.clone().into(), self.squares.clone().into());
        if value == 0.0 || self.games < 2 {
            let high = if value == 0.0 { self.plain().high } else { 1.0 };
            return Estimate { value: value.min(1.0), low: 0.0, high };
        }
        // Even if all weights agree, one game in `games / 3` may be of a kind not yet met.
        let reach = libm::hypot(Z * error / value, 3.0 / self.games as f64);
        let [low, value, high] = [-reach, 0.0, reach].map(|log| (value * libm::exp(log)).min(1.0));
        Estimate { value, low, high }
    }
}

/// Two players' results on the same boards.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Paired {
    pub first: Score,
    pub second: Score,
    /// The games that both won.
    pub both_won: u64,
    products: UBig,
}

impl Paired {
    pub fn record(&mut self, first: Outcome, second: Outcome) {
        self.first.record(first);
        self.second.record(second);
        self.both_won += u64::from(first.won && second.won);
        self.products += product(first.weight, second.weight);
    }

    pub fn merge(&mut self, other: &Paired) {
        self.first.merge(&other.first);
        self.second.merge(&other.second);
        self.both_won += other.both_won;
        self.products += &other.products;
    }

    /// The first player's win rate less the second's.
    pub fn difference(&self) -> Estimate {
        let (first, second) = (&self.first, &self.second);
        let sum = IBig::from(first.weights.clone()) - &second.weights;
        let squares = IBig::from(&first.squares + &second.squares) - &self.products * 2u8;
        let (value, error) = mean_and_error(first.games, sum, squares);
        let scale = first.weighted().high.max(second.weighted().high);
        let reach = libm::hypot(Z * error, 3.0 * scale / first.games as f64);
        Estimate { value, low: (value - reach).max(-1.0), high: (value + reach).min(1.0) }
    }
}

/// A weight as a mantissa, and the shift that turns it into units.
fn units(weight: f64) -> (u64, usize) {
    let (mantissa, exponent) = weight.decode().expect("a weight is finite");
    (mantissa.unsigned_abs(), (i64::from(exponent) + SCALE as i64) as usize)
}

fn product(left: f64, right: f64) -> UBig {
    let (left, right) = (units(left), units(right));
    UBig::from(u128::from(left.0) * u128::from(right.0)) << (left.1 + right.1)
}

/// The mean and its standard error, from the sum of some values and of their squares.
fn mean_and_error(count: u64, sum: IBig, squares: IBig) -> (f64, f64) {
    // The top bits of a sum, and the even power of 2 that they stand for.
    let split = |sum: &IBig| {
        let dropped = sum.bit_len().saturating_sub(100) & !1;
        ((sum >> dropped).to_f64().value(), dropped as i32)
    };
    let games = count.max(1) as f64;
    let (mean, mean_shift) = split(&sum);
    let (spread, spread_shift) = split(&(squares * count - &sum * &sum));
    let error = (spread / (games - 1.0).max(1.0)).sqrt() / games;
    (
        libm::scalbn(mean / games, mean_shift - SCALE as i32),
        libm::scalbn(error, spread_shift / 2 - SCALE as i32),
    )
}
