//! Reading the classic counter: three red digits of seven segments, above the left of the board.

use crate::grid::Grid;
use crate::picture::Picture;

/// Where each segment is in a digit, and which of them each digit lights, the first as the lowest bit.
const SEGMENTS: [(f32, f32); 7] =
    [(0.5, 0.06), (0.87, 0.27), (0.87, 0.73), (0.5, 0.94), (0.13, 0.73), (0.13, 0.27), (0.5, 0.5)];
const DIGITS: [u8; 10] = [0x3f, 0x06, 0x5b, 0x4f, 0x66, 0x6d, 0x7d, 0x07, 0x7f, 0x6f];

pub fn read(picture: &Picture, grid: &Grid) -> Option<usize> {
    let ([left, top], pitch) = (grid.origin, grid.pitch[0]);
    let is_lit = |[red, green, blue]: [f32; 3]| red > 150.0 && green.max(blue) < 0.45 * red;
    let rows = (top - 3.2 * pitch).max(0.0) as isize..(top - 0.3 * pitch) as isize;
    let pixels = rows.flat_map(|y| {
        ((left - 0.3 * pitch) as isize..(left + 3.3 * pitch) as isize).map(move |x| (x, y))
    });
    let lit: Vec<(isize, isize)> = pixels.filter(|&(x, y)| is_lit(picture.pixel(x, y))).collect();
    let span = |place: fn(&(isize, isize)) -> isize| {
        Some((lit.iter().map(place).min()? as f32, lit.iter().map(place).max()? as f32 + 1.0))
    };
    let ((left, right), (top, bottom)) = (span(|pixel| pixel.0)?, span(|pixel| pixel.1)?);
    let (height, step) = (bottom - top, (right - left) / 2.85);
    let digit = |place: usize| {
        let at = |(x, y): (f32, f32)| {
            is_lit(picture.at(left + step * (place as f32 + 0.85 * x), top + height * y))
        };
        let segments =
            SEGMENTS.into_iter().rev().fold(0, |bits, segment| bits << 1 | u8::from(at(segment)));
        DIGITS
            .iter()
            .position(|&digit| digit == segments)
            .filter(|_| !at((0.5, 0.28)) && !at((0.5, 0.72)))
    };
    (0..3)
        .try_fold(0, |number, place| Some(10 * number + digit(place)?))
        .filter(|_| (0.5..0.75).contains(&(step / height)))
}
