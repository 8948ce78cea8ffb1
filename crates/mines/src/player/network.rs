//! A small network that estimates the chance of winning from a position.
//!
//! Each cell's row passes through one layer. The sums and the maxima of the results, with the board's
//! row, pass through a second. `examples/train` fits the weights by self-play.

use std::sync::{Arc, LazyLock};

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::features::{BOARD_FEATURES, CELL_FEATURES, CellRow, Features};
use super::lanes::{Lanes, Vector, VectorExt};

pub const CELL_UNITS: usize = 64;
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
    pub fn estimate<S: Simd>(&self, simd: S, features: &Features) -> Vector<S> {
        const ABSENT: CellRow =
            CellRow { present: Lanes::ZERO, values: [Lanes::ZERO; CELL_FEATURES] };
        let mut inputs = [Vector::splat(simd, 0.0); HEAD_UNITS + POOLED];
        let (units, pooled) = inputs.split_at_mut(HEAD_UNITS);
        for rows in features.cells.chunks(2) {
            self.pool(simd, [&rows[0], rows.get(1).unwrap_or(&ABSENT)], pooled);
        }
        for (input, value) in pooled[2 * CELL_UNITS..].iter_mut().zip(&features.board) {
            *input = value.load(simd);
        }
        for (block, units) in units.as_chunks_mut::<4>().0.iter_mut().enumerate() {
            *units = four_units(simd, &self.head, 4 * block, pooled);
        }
        let mut sum = Vector::splat(simd, self.out[inputs.len()][0]);
        for (&input, [weight]) in inputs.iter().zip(&self.out) {
            sum += input * *weight;
        }
        sum.min(0.0).rough_exp().max(features.doubtful.load(simd).below(0.5))
    }

    /// Adds two cells to the sums and maxima. Side by side they fill the widest registers.
    #[inline(always)]
    fn pool<S: Simd>(&self, simd: S, [left, right]: [&CellRow; 2], pooled: &mut [Vector<S>]) {
        let present = left.present.load(simd).combine(right.present.load(simd));
        let mut inputs = [f32x16::splat(simd, 0.0); CELL_FEATURES];
        for (at, input) in inputs.iter_mut().enumerate() {
            *input = left.values[at].load(simd).combine(right.values[at].load(simd));
        }
        for block in 0..CELL_UNITS / 4 {
            let values = four_units(simd, &self.cell, 4 * block, &inputs);
            for (unit, &value) in (4 * block..).zip(&values) {
                let (left, right) = (value * present).split();
                pooled[unit] = pooled[unit] + left * SUM_SCALE + right * SUM_SCALE;
                pooled[CELL_UNITS + unit] = pooled[CELL_UNITS + unit].max(left).max(right);
            }
        }
    }
}

/// A layer's units from `first` on. The running sums are named, so that they stay in registers even
/// in a build that unrolls no loop.
#[inline(always)]
fn four_units<S: Simd, V: SimdFloat<S, Element = f32>, const N: usize>(
    simd: S,
    layer: &[[f32; N]],
    first: usize,
    inputs: &[V],
) -> [V; 4] {
    let biases = &layer[inputs.len()][first..first + 4];
    let (mut a, mut b) = (V::splat(simd, biases[0]), V::splat(simd, biases[1]));
    let (mut c, mut d) = (V::splat(simd, biases[2]), V::splat(simd, biases[3]));
    for at in 0..inputs.len() {
        let (input, weights) = (inputs[at], &layer[at]);
        a += input * weights[first];
        b += input * weights[first + 1];
        c += input * weights[first + 2];
        d += input * weights[first + 3];
    }
    [a.max(0.0), b.max(0.0), c.max(0.0), d.max(0.0)]
}
