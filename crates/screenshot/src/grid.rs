//! Finding the board: the period of the picture's straight edges, and how far that pattern reaches.

use crate::picture::{Colour, Picture};

const PITCHES: [f32; 2] = [11.0, 160.0];
const MOST_CANDIDATES: usize = 4;
const FEWEST_CELLS: usize = 4;
/// A change in colour that is not noise, and one beyond which a stronger edge counts no more.
const FAINT: f32 = 2.5;
const PLAIN: i32 = 12;

/// Where a board lies in a picture, in pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    /// The top left corner.
    pub origin: [f32; 2],
    /// The width and height of a cell.
    pub pitch: [f32; 2],
    /// In cells.
    pub size: [usize; 2],
}

/// Likeliest first.
pub fn candidates(picture: &Picture) -> impl Iterator<Item = Grid> {
    let profiles = [0, 1].map(|axis| profile(picture, axis, 7, [0, picture.size()[1 - axis]]));
    pitches(&profiles).into_iter().filter_map(move |pitch| {
        let whole = picture.size().map(|size| [0, size]);
        let rough = extent(picture, lattice(picture, pitch, whole, 0.004))?;
        // Without the rest of the window, the lines can be placed more finely.
        let near = [0, 1].map(|axis| {
            [-0.3, rough.size[axis] as f32 + 0.3].map(|cells| {
                ((rough.origin[axis] + cells * pitch).max(0.0) as usize).min(picture.size()[axis])
            })
        });
        extent(picture, lattice(picture, pitch, near, 0.012)).filter(|grid| grid.is_inside(picture))
    })
}

/// For each place along an axis, how much of the line there is a straight edge, in runs of this length.
fn profile(picture: &Picture, axis: usize, run: usize, [from, to]: [usize; 2]) -> Vec<f32> {
    let stride = (run / 8).max(1).max((to - from) / 1_000);
    let (size, greys) = (picture.size()[axis], picture.greys());
    let [step_along, step_across] = if axis == 0 { [1, size] } else { [picture.size()[0], 1] };
    let edges = |along: usize| {
        let [before, after] = [along.saturating_sub(1), (along + 1).min(size - 1)]
            .map(|at| &greys[at * step_along..]);
        let (mut total, mut length, mut last) = (0, 0, 0);
        for at in (from..to).step_by(stride).map(|across| across * step_across) {
            let slope = i32::from(after[at]) - i32::from(before[at]);
            length = if slope.abs() <= FAINT as i32 {
                0
            } else if slope * last > 0 {
                length + stride
            } else {
                stride
            };
            last = slope;
            if length >= run {
                total += slope.abs().min(PLAIN) as usize
                    * if length < run + stride { run / stride } else { 1 };
            }
        }
        total as f32
    };
    (0..size).map(edges).collect()
}

/// The sums of a profile at each phase of a period, in bins of about a pixel.
fn folded(profile: &[f32], first: usize, pitch: f32) -> Vec<f32> {
    let mut bins = vec![0.0; pitch.round() as usize];
    let (count, step) = (bins.len(), bins.len() as f32 / pitch);
    let mut place = (first as f32 + 0.5) % pitch * step;
    for &value in profile {
        let (bin, share) = ((place as usize).min(count - 1), place.fract());
        bins[bin] += value * (1.0 - share);
        bins[if bin + 1 == count { 0 } else { bin + 1 }] += value * share;
        place += step;
        if place >= count as f32 {
            place -= count as f32;
        }
    }
    bins
}

/// How well a profile repeats. A multiple of the true period scores less, as fewer lines pile up.
fn periodicity(profile: &[f32], pitch: f32) -> f32 {
    let bins = folded(profile, 0, pitch);
    let mean = bins.iter().sum::<f32>() / bins.len() as f32;
    bins.iter().map(|bin| (bin - mean).powi(2)).sum()
}

fn pitches(profiles: &[Vec<f32>; 2]) -> Vec<f32> {
    // A few long lines, such as a window's frame, must not outweigh many short ones.
    let profiles = profiles
        .each_ref()
        .map(|profile| profile.iter().map(|value| value.sqrt()).collect::<Vec<_>>());
    let longest =
        PITCHES[1].min(profiles[0].len().min(profiles[1].len()) as f32 / FEWEST_CELLS as f32);
    let tried = std::iter::successors(Some(PITCHES[0]), |pitch| Some(pitch * 1.001))
        .take_while(|&pitch| pitch <= longest);
    let mut scored: Vec<(f32, f32)> = tried
        .map(|pitch| {
            (
                pitch,
                pitch.sqrt()
                    * (periodicity(&profiles[0], pitch) * periodicity(&profiles[1], pitch)).sqrt(),
            )
        })
        .collect();
    scored.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut best: Vec<f32> = Vec::new();
    for (pitch, _) in scored {
        if best.len() < MOST_CANDIDATES
            && best.iter().all(|other| (pitch / other - 1.0).abs() > 0.04)
        {
            best.push(pitch);
        }
    }
    best
}

/// Lines over the whole picture, fitted to a part of it. The pitch may change by this share.
fn lattice(picture: &Picture, pitch: f32, part: [[usize; 2]; 2], play: f32) -> Grid {
    let fitted = [0, 1].map(|axis| {
        let [from, to] = part[axis];
        // No stroke of a digit is this long.
        let profile = &profile(picture, axis, (0.72 * pitch) as usize, part[1 - axis])[from..to];
        let profile: Vec<f32> = profile.iter().map(|value| value.sqrt()).collect();
        let tried = (-20..=20).map(|step| pitch * (1.0 + play * step as f32 / 20.0));
        let pitch = tried
            .map(|pitch| (pitch, periodicity(&profile, pitch)))
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .map_or(pitch, |best| best.0);
        let bins = folded(&profile, from, pitch);
        let angle = |bin: usize| std::f32::consts::TAU * bin as f32 / bins.len() as f32;
        let (sine, cosine) =
            bins.iter().enumerate().fold((0.0, 0.0), |(sine, cosine), (bin, weight)| {
                (sine + weight * angle(bin).sin(), cosine + weight * angle(bin).cos())
            });
        let line = f32::atan2(sine, cosine) / std::f32::consts::TAU * pitch;
        let origin = (line + 0.6 * pitch).rem_euclid(pitch) - 0.6 * pitch;
        (origin, pitch, ((picture.size()[axis] as f32 - origin) / pitch + 0.6) as usize)
    });
    Grid {
        origin: fitted.map(|fit| fit.0),
        pitch: fitted.map(|fit| fit.1),
        size: fitted.map(|fit| fit.2),
    }
}

/// The rectangle of the lattice whose cells have lines around them, unless its border is in doubt.
fn extent(picture: &Picture, lattice: Grid) -> Option<Grid> {
    let [width, height] = lattice.size;
    let sides = [0, 1].map(|axis| {
        let line = |along: usize| {
            (0..lattice.size[1 - axis])
                .map(|across| lattice.has_side(picture, axis, along, across))
                .collect::<Vec<_>>()
        };
        (0..=lattice.size[axis]).map(line).collect::<Vec<_>>()
    });
    let score = |x: usize, y: usize| match [
        u8::from(sides[0][x][y]) + u8::from(sides[0][x + 1][y]),
        u8::from(sides[1][y][x]) + u8::from(sides[1][y + 1][x]),
    ] {
        [2, 2] => 2,
        [1, 2] | [2, 1] => 1,
        [1, 1] => 0,
        _ => -3,
    };
    let mut best = (0, [0; 4]);
    for top in 0..height {
        let mut columns = vec![0; width];
        for bottom in top..height {
            let (mut sum, mut left) = (0, 0);
            for (right, column) in columns.iter_mut().enumerate() {
                *column += score(right, bottom);
                if sum <= 0 {
                    (sum, left) = (0, right);
                }
                sum += *column;
                best = if sum > best.0 { (sum, [left, top, right + 1, bottom + 1]) } else { best };
            }
        }
    }
    let [left, top, right, bottom] = best.1;
    let origin = [
        lattice.origin[0] + left as f32 * lattice.pitch[0],
        lattice.origin[1] + top as f32 * lattice.pitch[1],
    ];
    let grid = Grid { origin, size: [right - left, bottom - top], ..lattice };
    (grid.size[0].min(grid.size[1]) >= FEWEST_CELLS
        && best.0 as usize >= grid.size[0] * grid.size[1])
        .then_some(grid)
}

impl Grid {
    /// Whether an edge runs along the whole side that comes before a cell on an axis.
    fn has_side(&self, picture: &Picture, axis: usize, along: usize, across: usize) -> bool {
        let (line, reach) =
            (self.origin[axis] + along as f32 * self.pitch[axis], 0.1 * self.pitch[axis] + 0.5);
        let place = |share: f32| {
            (self.origin[1 - axis] + (across as f32 + share) * self.pitch[1 - axis]) as isize
        };
        ((line - reach) as isize..=(line + reach) as isize).any(|at| {
            let slope = |[from, to]: [f32; 2]| -> Colour {
                let places = (place(from)..place(to)).step_by(1 + self.pitch[0] as usize / 40);
                let sum = places.clone().fold([0.0; 3], |sum: Colour, across| {
                    crate::picture::minus(sum, picture.slope(axis, at, across))
                });
                sum.map(|channel| channel / places.len().max(1) as f32)
            };
            let parts = [[0.2, 0.4], [0.4, 0.6], [0.6, 0.8]].map(slope);
            (0..3).any(|channel| {
                let sizes = parts.map(|part| part[channel] * parts[0][channel].signum());
                sizes.iter().all(|&size| {
                    size >= FAINT && 4.0 * size >= sizes[0].max(sizes[1]).max(sizes[2])
                })
            })
        })
    }

    /// False for a board that the picture cuts through.
    fn is_inside(&self, picture: &Picture) -> bool {
        (0..2).all(|axis| {
            let (start, slack) = (self.origin[axis], 0.15 * self.pitch[axis]);
            start > -slack
                && start + self.size[axis] as f32 * self.pitch[axis]
                    < picture.size()[axis] as f32 + slack
        })
    }
}
