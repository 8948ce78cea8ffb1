//! Random numbers for simulation.

use rand_xoshiro::rand_core::{Rng, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};

/// One play's stream. It depends only on the seed and the play's number, so plays can be shared
/// out among threads and machines in any way.
#[derive(Clone, Debug)]
pub struct Random(Xoshiro256PlusPlus);

impl Random {
    #[inline]
    pub fn for_play(seed: u64, play: u64) -> Random {
        let series = SplitMix64::seed_from_u64(seed).next_u64();
        // Without the factor, which is odd, seed 1's play 2 would be seed 2's play 1.
        let own = SplitMix64::seed_from_u64(play.wrapping_mul(series | 1)).next_u64();
        let mut words = SplitMix64::seed_from_u64(series ^ own);
        Random(Xoshiro256PlusPlus::from_rng(&mut words))
    }

    /// Exactly uniform on `0..bound`, which is not empty (Lemire's method).
    #[inline]
    pub fn below(&mut self, bound: u64) -> u64 {
        loop {
            let wide = u128::from(self.0.next_u64()) * u128::from(bound);
            if wide as u64 >= bound || wide as u64 >= bound.wrapping_neg() % bound {
                return (wide >> 64) as u64;
            }
        }
    }

    /// The index of one of some chances that add up to 1.
    pub fn pick(&mut self, mut chances: impl ExactSizeIterator<Item = f64>) -> usize {
        let (last, mut point) = (chances.len() - 1, self.unit());
        let holds = |chance: f64| {
            point -= chance;
            point < 0.0
        };
        chances.position(holds).unwrap_or(last)
    }

    /// Uniform on `[0, 1)`.
    #[inline]
    pub fn unit(&mut self) -> f64 {
        (self.0.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }
}
