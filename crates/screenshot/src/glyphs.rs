//! The shapes of marks, as strokes of a pen, and how like them a mark is.

use std::sync::LazyLock;

/// A mark is stretched to a square of this side.
pub const SIDE: usize = 14;

pub type Bitmap = [f32; SIDE * SIDE];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Glyph {
    Digit(u8),
    Flag,
    /// A mine that is shown, or a question mark.
    Other,
}

/// Each stroke is a row of points, and each point two digits: its x and y, from 0 to 9.
const SHAPES: &[(Glyph, &str)] = &[
    (Glyph::Digit(1), "12 50 59, 09 99"),
    (Glyph::Digit(1), "01 40 49, 09 99"),
    (Glyph::Digit(1), "02 90 99"),
    (Glyph::Digit(1), "01 90 99"),
    (Glyph::Digit(2), "02 20 70 92 84 08 09 99"),
    (Glyph::Digit(2), "02 10 80 91 93 06 09 99"),
    (Glyph::Digit(2), "00 60 92 84 19, 09 99"),
    (Glyph::Digit(3), "01 20 70 92 64 34, 64 96 97 79 29 08"),
    (Glyph::Digit(3), "00 80 91 93 74 34, 35 75 96 98 89 09"),
    (Glyph::Digit(4), "79 70 60 06 07 97"),
    (Glyph::Digit(4), "20 04 94, 70 79"),
    (Glyph::Digit(5), "80 10 14 64 96 97 69 29 08"),
    (Glyph::Digit(5), "90 00 04 84 95 98 89 09"),
    (Glyph::Digit(6), "80 40 12 04 07 29 79 97 96 74 34 05"),
    (Glyph::Digit(6), "80 10 01 08 19 89 98 95 84 04"),
    (Glyph::Digit(7), "00 90 91 39"),
    (Glyph::Digit(7), "00 90 93 58 59"),
    (Glyph::Digit(8), "34 12 11 30 60 81 82 64 34 06 07 29 79 97 96 64"),
    (Glyph::Digit(8), "14 03 01 10 80 91 93 84 14, 15 06 08 19 89 98 96 85 15"),
    (Glyph::Flag, "19 10 93 15, 12 63 14, 09 39"),
    (Glyph::Flag, "09 00 92 05, 02 62"),
    (Glyph::Flag, "09 00 90 95 05, 02 92"),
    (Glyph::Flag, "09 30 91 75 24, 32 73"),
    (Glyph::Flag, "59 50 02 54, 22 52, 09 99 67 37 09"),
    (Glyph::Other, "40 49, 04 94, 22 72 77 27 22, 33 66"),
    (Glyph::Other, "02 20 70 92 55 56, 59"),
];

static DRAWN: LazyLock<Vec<(Glyph, Bitmap)>> = LazyLock::new(|| {
    let pens = [[0.09, 0.06], [0.13, 0.09], [0.18, 0.11], [0.26, 0.09]];
    SHAPES
        .iter()
        .flat_map(|&(glyph, strokes)| pens.map(|pen| (glyph, drawn(strokes, pen))))
        .collect()
});

/// `pen` is half a stroke's width and height.
fn drawn(strokes: &str, pen: [f32; 2]) -> Bitmap {
    let point = |digits: &str| {
        [0, 1].map(|axis| {
            (pen[axis] + f32::from(digits.as_bytes()[axis] - b'0') / 9.0 * (1.0 - 2.0 * pen[axis]))
                / pen[axis]
        })
    };
    let strokes: Vec<Vec<[f32; 2]>> =
        strokes.split(", ").map(|stroke| stroke.split(' ').map(point).collect()).collect();
    std::array::from_fn(|at| {
        let here = [
            ((at % SIDE) as f32 + 0.5) / SIDE as f32 / pen[0],
            ((at / SIDE) as f32 + 0.5) / SIDE as f32 / pen[1],
        ];
        let pieces = strokes.iter().flat_map(|stroke| {
            stroke.iter().zip(stroke.iter().skip(usize::from(stroke.len() > 1)))
        });
        let distance = |(from, to): (&[f32; 2], &[f32; 2])| {
            let (way, off) =
                ([to[0] - from[0], to[1] - from[1]], [here[0] - from[0], here[1] - from[1]]);
            let share = ((way[0] * off[0] + way[1] * off[1])
                / (way[0] * way[0] + way[1] * way[1]).max(1e-6))
            .clamp(0.0, 1.0);
            (off[0] - share * way[0]).hypot(off[1] - share * way[1])
        };
        (1.6 - pieces.map(distance).fold(f32::MAX, f32::min)).clamp(0.0, 1.0)
    })
}

/// Their correlation: 1 for the same shape.
pub fn likeness(a: &Bitmap, b: &Bitmap) -> f32 {
    let means = [a, b].map(|bitmap| bitmap.iter().sum::<f32>() / bitmap.len() as f32);
    let sums = a.iter().zip(b).fold([0.0; 3], |[both, first, second], (a, b)| {
        let (a, b) = (a - means[0], b - means[1]);
        [both + a * b, first + a * a, second + b * b]
    });
    sums[0] / (sums[1] * sums[2]).sqrt().max(1e-6)
}

/// Each glyph with how like it the mark is, best first.
pub fn ranked(bitmap: &Bitmap, aspect: f32) -> Vec<(Glyph, f32)> {
    let mut scores: Vec<(Glyph, f32)> =
        DRAWN.iter().map(|(glyph, drawn)| (*glyph, likeness(bitmap, drawn))).collect();
    // A bare stroke fills its square, and no other mark is so narrow.
    scores.extend((aspect < 0.36).then_some((Glyph::Digit(1), 1.0)));
    scores.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut seen = Vec::new();
    scores.retain(|score| {
        !seen.contains(&score.0) && {
            seen.push(score.0);
            true
        }
    });
    scores
}
