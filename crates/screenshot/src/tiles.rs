//! What each cell looks like: its ground, its rim, and any mark on it.

use std::ops::Range;

use crate::glyphs::{Bitmap, SIDE};
use crate::grid::Grid;
use crate::picture::{Colour, Picture, brightness, length, minus, quantile};

/// A cell is sampled at this many points each way. Marks are sought inside the rim.
const POINTS: usize = 32;
const RIM: usize = 4;
/// How far from the ground's colour ink is, at least.
const INK: f32 = 55.0;

pub struct Tile {
    /// The ground's brightness and tints, and then the rim's brightness beside that.
    pub look: Vec<f32>,
    pub mark: Option<Mark>,
}

pub struct Mark {
    pub bitmap: Bitmap,
    /// Its width over its height.
    pub aspect: f32,
    pub ink: Colour,
    /// Whether it is drawn in two colours, as no digit is.
    pub is_motley: bool,
}

/// In reading order.
pub fn cut(picture: &Picture, grid: &Grid) -> Vec<Tile> {
    let tile = |cell: usize| {
        let place = |axis: usize, cell: usize, point: usize| {
            grid.origin[axis]
                + (cell as f32 + (point as f32 + 0.5) / POINTS as f32) * grid.pitch[axis]
        };
        let point = |at: usize| {
            picture.at(
                place(0, cell % grid.size[0], at % POINTS),
                place(1, cell / grid.size[0], at / POINTS),
            )
        };
        Tile::of(&(0..POINTS * POINTS).map(point).collect::<Vec<_>>())
    };
    (0..grid.size[0] * grid.size[1]).map(tile).collect()
}

/// How far a point is from the nearest side.
fn depth(at: usize) -> usize {
    let (x, y) = (at % POINTS, at / POINTS);
    x.min(y).min(POINTS - 1 - x.max(y))
}

impl Tile {
    fn of(points: &[Colour]) -> Tile {
        let ring = |depths: Range<usize>| {
            (0..points.len()).filter(move |&at| depths.contains(&depth(at))).map(|at| points[at])
        };
        let medians = [1..RIM, RIM - 1..RIM + 3].map(|depths| {
            [0, 1, 2].map(|channel| quantile(ring(depths.clone()).map(|point| point[channel]), 0.5))
        });
        // A wide bevel fills the outer ring, and a large digit the inner one.
        let ground = medians
            .into_iter()
            .max_by_key(|&median| {
                ring(1..RIM + 2).filter(|&point| length(minus(point, median)) < 25.0).count()
            })
            .unwrap_or_default();
        let level = brightness(ground);
        let mut look = vec![level, (ground[0] - level) / 2.0, (ground[2] - level) / 2.0];
        for depth in [1, 3, POINTS - 4, POINTS - 2] {
            for [along, across] in [[1, POINTS], [POINTS, 1]] {
                look.push(
                    (quantile(
                        (6..POINTS - 6).map(|at| brightness(points[at * along + depth * across])),
                        0.5,
                    ) - level)
                        / 3.0,
                );
            }
        }
        Tile { look, mark: Mark::of(points, ground) }
    }

    pub fn distance(&self, other: &Tile) -> f32 {
        self.look.iter().zip(&other.look).map(|(a, b)| (a - b).powi(2)).sum::<f32>().sqrt()
    }
}

impl Mark {
    fn of(points: &[Colour], ground: Colour) -> Option<Mark> {
        let offsets: Vec<Colour> = points.iter().map(|&point| minus(point, ground)).collect();
        // JPEG blurs tints more than brightness.
        let strengths: Vec<f32> = offsets
            .iter()
            .map(|&offset| 0.6 * length(offset) + 0.7 * brightness(offset).abs())
            .collect();
        let middle = || (0..points.len()).filter(|&at| depth(at) >= 8);
        let full =
            Some(quantile(middle().map(|at| strengths[at]), 0.92)).filter(|&full| full >= INK)?;
        let is_ink = |at: usize| depth(at) >= RIM && strengths[at] >= 0.5 * full;
        let mut inked: Vec<usize> = middle().filter(|&at| is_ink(at)).collect();
        let (mut seen, mut next) = (vec![false; points.len()], 0);
        inked.iter().for_each(|&at| seen[at] = true);
        while let Some(&at) = inked.get(next) {
            next += 1;
            inked.extend(
                [at - 1, at + 1, at - POINTS, at + POINTS]
                    .into_iter()
                    .filter(|&other| is_ink(other) && !std::mem::replace(&mut seen[other], true)),
            );
        }
        let span = |place: fn(&usize) -> usize| {
            Some((
                inked.iter().map(place).min()? as f32,
                inked.iter().map(place).max()? as f32 + 1.0,
            ))
        };
        let ((left, right), (top, bottom)) = (span(|at| at % POINTS)?, span(|at| at / POINTS)?);
        let cover = |at: usize| {
            let corners = [(0.25, 0.25), (0.75, 0.25), (0.25, 0.75), (0.75, 0.75)].map(|(x, y)| {
                let place = |from: f32, to: f32, step: f32| {
                    (from + (to - from) * step / SIDE as f32) as usize
                };
                place(top, bottom, (at / SIDE) as f32 + y) * POINTS
                    + place(left, right, (at % SIDE) as f32 + x)
            });
            corners
                .iter()
                .map(|&at| (1.6 * strengths[at] / full - 0.3).clamp(0.0, 1.0))
                .sum::<f32>()
                / 4.0
        };
        let solid: Vec<usize> =
            inked.iter().copied().filter(|&at| strengths[at] >= 0.7 * full).collect();
        let ink =
            [0, 1, 2].map(|channel| quantile(solid.iter().map(|&at| points[at][channel]), 0.5));
        let half = |upper: bool| {
            let half = solid
                .iter()
                .filter(|&&at| ((at / POINTS) as f32 + 0.5 < (top + bottom) / 2.0) == upper);
            let sum = half.fold([0.0; 3], |sum, &at| minus(sum, offsets[at]));
            sum.map(|channel| channel / length(sum).max(1.0))
        };
        Some(Mark {
            bitmap: std::array::from_fn(cover),
            aspect: (right - left) / (bottom - top),
            ink,
            is_motley: length(minus(half(true), half(false))) > 0.3,
        })
    }
}
