//! A small network that estimates the chance of winning from a position.
//!
//! Each cell's row passes through one layer. The sums and the maxima of the results, with the board's
//! row, pass through a second. `examples/train` fits the weights by self-play.

use std::sync::{Arc, LazyLock};

use super::features::{BOARD_FEATURES, CELL_FEATURES, Features};
use super::lanes::Lanes;

pub const CELL_UNITS: usize = 32;
pub const POOLED: usize = 2 * CELL_UNITS + BOARD_FEATURES;
pub const HEAD_UNITS: usize = 32;
/// Brings a sum over the cells to about the size of the other inputs.
pub const SUM_SCALE: f32 = 0.125;

/// Each layer has a row of weights for each input, and then a row of biases.
#[derive(Clone, Debug)]
pub struct Network {
    pub cell: [[f32; CELL_UNITS]; CELL_FEATURES + 1],
    pub head: [[f32; HEAD_UNITS]; POOLED + 1],
    /// Reads the head's units and then its inputs, and gives the logarithm of the estimate.
    pub out: [[f32; 1]; HEAD_UNITS + POOLED + 1],
}

impl Network {
    pub const ZERO: Network = Network {
        cell: [[0.0; CELL_UNITS]; CELL_FEATURES + 1],
        head: [[0.0; HEAD_UNITS]; POOLED + 1],
        out: [[0.0]; HEAD_UNITS + POOLED + 1],
    };

    pub fn trained() -> Arc<Network> {
        static TRAINED: LazyLock<Arc<Network>> =
            LazyLock::new(|| Arc::new(Network::from_bytes(include_bytes!("network.bin"))));
        TRAINED.clone()
    }

    /// Reads the weights as little-endian floats, in the order of [`Network::weights`].
    pub fn from_bytes(bytes: &[u8]) -> Network {
        let mut network = Network::ZERO;
        for (weight, bytes) in network.weights().into_iter().flatten().zip(bytes.as_chunks().0) {
            *weight = f32::from_le_bytes(*bytes);
        }
        network
    }

    pub fn weights(&mut self) -> [&mut [f32]; 3] {
        [self.cell.as_flattened_mut(), self.head.as_flattened_mut(), self.out.as_flattened_mut()]
    }

    #[inline(always)]
    pub fn estimate(&self, features: &Features) -> Lanes {
        let mut inputs = [Lanes::ZERO; HEAD_UNITS + POOLED];
        let (units, pooled) = inputs.split_at_mut(HEAD_UNITS);
        for row in &features.cells {
            for first in (0..CELL_UNITS).step_by(8) {
                for (unit, value) in (first..).zip(eight_units(&self.cell, first, &row.values)) {
                    let value = value * row.present;
                    pooled[unit] += value * SUM_SCALE;
                    pooled[CELL_UNITS + unit] = pooled[CELL_UNITS + unit].max(value);
                }
            }
        }
        pooled[2 * CELL_UNITS..].copy_from_slice(&features.board);
        for first in (0..HEAD_UNITS).step_by(8) {
            units[first..first + 8].copy_from_slice(&eight_units(&self.head, first, pooled));
        }
        let mut sum = Lanes::all(self.out[inputs.len()][0]);
        for (&input, [weight]) in inputs.iter().zip(&self.out) {
            sum += input * *weight;
        }
        sum.min(0.0).exp().max(features.doubtful.below(0.5))
    }
}

/// A layer's units from `first` on. Eight running sums fit the processor's registers.
#[inline(always)]
fn eight_units<const N: usize>(layer: &[[f32; N]], first: usize, inputs: &[Lanes]) -> [Lanes; 8] {
    let mut sums = [Lanes::ZERO; 8];
    for (sum, &bias) in sums.iter_mut().zip(&layer[inputs.len()][first..first + 8]) {
        *sum = Lanes::all(bias);
    }
    for (&input, weights) in inputs.iter().zip(layer) {
        for (sum, &weight) in sums.iter_mut().zip(&weights[first..first + 8]) {
            *sum += input * weight;
        }
    }
    for sum in &mut sums {
        *sum = sum.max(0.0);
    }
    sums
}
