//! A first guess at the best strategies, on plain doubles. Only speed depends on it.

use super::cycle::Cycle;
use crate::{Float, Halt};

/// Passes in a row that change no pick, after which the guess stands.
const QUIET_PASSES: usize = 2;

impl Cycle<'_, Float> {
    /// Value iteration. Each pass takes in the new values of earlier nodes, so only the links that
    /// close a cycle carry old ones.
    pub fn guess(&self, picks: &mut [u32]) -> Result<(), Halt> {
        let arena = self.arena;
        let bases: Vec<f64> = self.bases.iter().map(|base| base.over_power(0)).collect();
        let chance = |via: u32| self.steps[via as usize].chance.over_power(0);
        let chances: Vec<f64> = arena.links.iter().map(|link| chance(link.via)).collect();
        let mut is_cut = vec![false; picks.len()];
        for (option, choice) in arena.options.iter().enumerate() {
            for link in arena.links_of(option).iter().filter(|link| link.to >= choice.node) {
                is_cut[link.to as usize] = true;
            }
        }
        let cuts: Vec<usize> = (0..picks.len()).filter(|&node| is_cut[node]).collect();

        // By node: its value, and how much of that is still an old value.
        let mut values = vec![(0.0, 1.0); picks.len()];
        let mut old = vec![0.0; cuts.len()];
        let mut quiet_passes = 0;
        // A few evaluations' worth: on a grid, each costs about the root of the size in passes.
        for _ in 0..40 + 8 * cuts.len().isqrt() {
            arena.spend(2)?;
            quiet_passes += 1;
            let mut chances = chances.iter();
            for (node, pick) in picks.iter_mut().enumerate() {
                let sign = if arena.aims[node].is_lt() { -1.0 } else { 1.0 };
                let mut best = (*pick, (sign * f64::NEG_INFINITY, 1.0));
                for option in arena.options_of(node) {
                    let (mut worth, mut stale) = (bases[option], 0.0);
                    for (link, chance) in arena.links_of(option).iter().zip(&mut chances) {
                        worth += chance * values[link.to as usize].0;
                        stale += chance * values[link.to as usize].1;
                    }
                    if sign * worth > sign * best.1.0 {
                        best = (option as u32, (worth, stale));
                    }
                }
                if *pick != best.0 {
                    quiet_passes = 0;
                }
                (*pick, values[node]) = best;
            }
            if quiet_passes == QUIET_PASSES {
                break;
            }
            let leap =
                leap(cuts.iter().zip(&old).map(|(&cut, old)| (values[cut].0 - old, values[cut].1)));
            for (&cut, old) in cuts.iter().zip(&mut old) {
                *old = values[cut].0 + leap;
                values[cut] = (*old, 1.0);
            }
        }
        Ok(())
    }
}

/// How much further all the cuts are sure to move under these picks, from each one's last change
/// and the share of it that will come round again. For one cut this is Newton's method.
fn leap(changes: impl Iterator<Item = (f64, f64)>) -> f64 {
    let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
    for (change, stale) in changes {
        let rest = change * stale / (1.0 - stale).max(1e-6);
        (low, high) = (low.min(rest), high.max(rest));
    }
    low.max(0.0) + high.min(0.0)
}
