//! A picture's pixels.

use std::io::Cursor;

use image::{ImageReader, RgbImage};

use crate::Refusal;

const MOST_PIXELS: u64 = 36_000_000;

pub type Colour = [f32; 3];

/// With each pixel's brightness.
pub struct Picture(RgbImage, Vec<u8>);

/// Whether the bytes begin as a picture's do, of any kind.
pub fn is_picture(bytes: &[u8]) -> bool {
    use image::ImageFormat::{Gif, Jpeg, Png, WebP};
    image::guess_format(bytes).is_ok_and(|format| matches!(format, Png | Jpeg | Gif | WebP))
}

impl Picture {
    pub fn decode(bytes: &[u8]) -> Result<Picture, Refusal> {
        let damaged = |cause: &dyn std::fmt::Display| {
            Refusal::Unreadable(format!("this is not a sound PNG or JPEG: {cause}"))
        };
        let reader = || {
            ImageReader::new(Cursor::new(bytes))
                .with_guessed_format()
                .map_err(|cause| damaged(&cause))
        };
        let (width, height) = reader()?.into_dimensions().map_err(|cause| damaged(&cause))?;
        if u64::from(width) * u64::from(height) > MOST_PIXELS || width.max(height) > 16_384 {
            return Err(Refusal::TooLarge(format!(
                "a picture may have 36 million pixels and 16,384 on a side, but this is {width}x{height}"
            )));
        }
        let colours = reader()?.decode().map_err(|cause| damaged(&cause))?.into_rgb8();
        let greys = colours
            .pixels()
            .map(|pixel| (brightness(pixel.0.map(f32::from)) + 0.5) as u8)
            .collect();
        Ok(Picture(colours, greys))
    }

    /// The brightness of each pixel, in reading order.
    pub fn greys(&self) -> &[u8] {
        &self.1
    }

    /// Its width and height.
    pub fn size(&self) -> [usize; 2] {
        [self.0.width() as usize, self.0.height() as usize]
    }

    /// Outside the picture, the nearest pixel.
    #[inline]
    pub fn pixel(&self, x: isize, y: isize) -> Colour {
        let [x, y] = [(x, self.0.width()), (y, self.0.height())]
            .map(|(at, size)| at.clamp(0, size as isize - 1) as u32);
        self.0.get_pixel(x, y).0.map(f32::from)
    }

    /// How the colour changes across a pixel, along an axis. `along` and `across` are its place.
    #[inline]
    pub fn slope(&self, axis: usize, along: isize, across: isize) -> Colour {
        let [before, after] = [along - 1, along + 1]
            .map(|at| if axis == 0 { self.pixel(at, across) } else { self.pixel(across, at) });
        minus(after, before)
    }

    /// The colour at a point. A pixel's own is at its middle.
    pub fn at(&self, x: f32, y: f32) -> Colour {
        let (left, top) = ((x - 0.5).floor(), (y - 0.5).floor());
        let row = |y: isize| {
            mix(self.pixel(left as isize, y), self.pixel(left as isize + 1, y), x - 0.5 - left)
        };
        mix(row(top as isize), row(top as isize + 1), y - 0.5 - top)
    }
}

pub fn mix(a: Colour, b: Colour, share: f32) -> Colour {
    [0, 1, 2].map(|channel| a[channel] + share * (b[channel] - a[channel]))
}

pub fn minus(a: Colour, b: Colour) -> Colour {
    [0, 1, 2].map(|channel| a[channel] - b[channel])
}

pub fn brightness([red, green, blue]: Colour) -> f32 {
    0.3 * red + 0.59 * green + 0.11 * blue
}

pub fn length(colour: Colour) -> f32 {
    colour.iter().map(|channel| channel * channel).sum::<f32>().sqrt()
}

/// The value that this share of them lie below; 0 if there are none.
pub fn quantile(values: impl IntoIterator<Item = f32>, share: f32) -> f32 {
    let mut values: Vec<f32> = values.into_iter().collect();
    let at = ((values.len() as f32 * share) as usize).min(values.len().saturating_sub(1));
    if values.is_empty() { 0.0 } else { *values.select_nth_unstable_by(at, f32::total_cmp).1 }
}
