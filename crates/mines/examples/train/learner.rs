//! Gradient descent on the network's weights, by Adam.

use oddsmith_mines::player::features::{BOARD_FEATURES, CELL_FEATURES, Features};
use oddsmith_mines::player::lanes::LANES;
use oddsmith_mines::player::network::{CELL_UNITS, HEAD_UNITS, Network, POOLED, SUM_SCALE};
use oddsmith_mines::random::Random;

const BATCH: usize = 256;

/// A position, and a better estimate of its value than the network's own.
pub struct Lesson {
    cells: Vec<[f32; CELL_FEATURES]>,
    board: [f32; BOARD_FEATURES],
    value: f32,
    weight: f32,
}

impl Lesson {
    pub fn new(features: &Features, lane: usize, value: f32, weight: f32) -> Lesson {
        let present = features.cells.iter().filter(|row| row.present.0[lane] > 0.5);
        let cells = present.map(|row| row.values.map(|value| value.0[lane])).collect();
        Lesson { cells, board: features.board.map(|value| value.0[lane]), value, weight }
    }
}

pub struct Learner {
    /// A running mean of the weights, which plays more steadily than they do.
    pub average: Network,
    network: Network,
    mean: Network,
    square: Network,
    steps: i32,
}

pub fn untrained(random: &mut Random) -> Network {
    let mut network = Network::ZERO;
    for (layer, size) in network.weights().into_iter().zip([0.4, 0.2, 0.02]) {
        layer.fill_with(|| size * (2.0 * random.unit() as f32 - 1.0));
    }
    network.out[HEAD_UNITS + POOLED] = [-0.6];
    network
}

impl Learner {
    pub fn new(network: Network) -> Learner {
        Learner {
            average: network.clone(),
            network,
            mean: Network::ZERO,
            square: Network::ZERO,
            steps: 0,
        }
    }

    /// Learns from `count` lessons drawn at random. Returns their mean squared error.
    pub fn study(
        &mut self,
        lessons: &[Lesson],
        count: usize,
        rate: f32,
        random: &mut Random,
    ) -> f32 {
        let batches = count.div_ceil(BATCH);
        let mut error = 0.0;
        for _ in 0..batches {
            let mut slope = Network::ZERO;
            for _ in 0..BATCH {
                error +=
                    add_slope(&self.network, &lessons[random.below(lessons.len())], &mut slope);
            }
            self.step(slope, rate);
        }
        error / (batches * BATCH) as f32
    }

    fn step(&mut self, mut slope: Network, rate: f32) {
        self.steps += 1;
        let rate =
            rate * (1.0 - 0.999f32.powi(self.steps)).sqrt() * (self.steps as f32 / 200.0).min(1.0);
        for layer in 0..3 {
            let [weights, averages, means, squares, slopes] = [
                &mut self.network,
                &mut self.average,
                &mut self.mean,
                &mut self.square,
                &mut slope,
            ]
            .map(|network| network.weights().into_iter().nth(layer).unwrap_or_default());
            for (at, &slope) in slopes.iter().enumerate() {
                // The offset keeps an idle weight's moments out of the slow subnormal range.
                let slope = slope + 1e-12;
                means[at] += 0.1 * (slope - means[at]);
                squares[at] += 0.001 * (slope * slope - squares[at]);
                weights[at] -=
                    rate * (means[at] / (squares[at].sqrt() + 1e-6) + 0.003 * weights[at]);
                averages[at] += 0.004 * (weights[at] - averages[at]);
            }
        }
    }
}

/// Adds the slope of a lesson's Poisson loss, which is least at the mean value. Returns the squared error.
fn add_slope(network: &Network, lesson: &Lesson, slope: &mut Network) -> f32 {
    let cells: Vec<[f32; CELL_UNITS]> =
        lesson.cells.iter().map(|row| forward(&network.cell, row)).collect();
    let (mut sums, mut maxima) = ([0.0; CELL_UNITS], [0.0f32; CELL_UNITS]);
    for units in &cells {
        for unit in 0..CELL_UNITS {
            sums[unit] += SUM_SCALE * units[unit];
            maxima[unit] = maxima[unit].max(units[unit]);
        }
    }
    let pooled = [&sums[..], &maxima, &lesson.board].concat();
    let head = forward(&network.head, &pooled);
    let inputs = [&head[..], &pooled, &[1.0]].concat();
    let out = network.out.as_flattened();
    // The same stand-in for the exponential as the player's.
    let error = (1.0 + dot(&inputs, out).clamp(-30.0, 1.0) / 64.0).powi(64) - lesson.value;

    let pull = error * lesson.weight;
    for (slope, input) in slope.out.as_flattened_mut().iter_mut().zip(&inputs) {
        *slope += pull * input;
    }
    let head_pull =
        std::array::from_fn(|unit| if head[unit] > 0.0 { pull * out[unit] } else { 0.0 });
    backward(&mut slope.head, &pooled, &head_pull);
    let pooled_pull: [f32; 2 * CELL_UNITS] =
        std::array::from_fn(|at| pull * out[HEAD_UNITS + at] + dot(&network.head[at], &head_pull));
    for (row, units) in lesson.cells.iter().zip(&cells) {
        let mut cell_pull = [0.0; CELL_UNITS];
        for unit in 0..CELL_UNITS {
            // Of cells that tie for the maximum, the first takes its pull.
            let top = units[unit] == maxima[unit];
            maxima[unit] = if top { f32::MAX } else { maxima[unit] };
            let pull = SUM_SCALE * pooled_pull[unit]
                + if top { pooled_pull[CELL_UNITS + unit] } else { 0.0 };
            cell_pull[unit] = if units[unit] > 0.0 { pull } else { 0.0 };
        }
        backward(&mut slope.cell, row, &cell_pull);
    }
    error * error
}

#[inline(always)]
fn forward<const N: usize>(layer: &[[f32; N]], inputs: &[f32]) -> [f32; N] {
    let mut sums = layer[inputs.len()];
    for (weights, input) in layer.iter().zip(inputs) {
        add_scaled(&mut sums, weights, *input);
    }
    sums.map(|sum| sum.max(0.0))
}

#[inline(always)]
fn backward<const N: usize>(layer: &mut [[f32; N]], inputs: &[f32], pull: &[f32; N]) {
    for (slopes, input) in layer.iter_mut().zip(inputs) {
        add_scaled(slopes, pull, *input);
    }
    add_scaled(&mut layer[inputs.len()], pull, 1.0);
}

#[inline(always)]
fn add_scaled<const N: usize>(sums: &mut [f32; N], terms: &[f32; N], scale: f32) {
    *sums = std::array::from_fn(|at| sums[at] + terms[at] * scale);
}

#[inline(always)]
fn dot(left: &[f32], right: &[f32]) -> f32 {
    let (left, left_rest) = left.as_chunks::<LANES>();
    let (right, right_rest) = right.as_chunks::<LANES>();
    let sums = left
        .iter()
        .zip(right)
        .fold([0.0; LANES], |sums, (a, b)| std::array::from_fn(|at| sums[at] + a[at] * b[at]));
    sums.iter().sum::<f32>() + left_rest.iter().zip(right_rest).map(|(a, b)| a * b).sum::<f32>()
}
