//! A chart as a PNG, for places that show no SVG.

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{Font, FontData, FontKey, FontResolver, Options, Resolvers, Tree};

use crate::failure::Failure;

/// Twice the chart's own size, so that it stays sharp on a dense screen.
const SCALE: u32 = 2;
const TALLEST: u32 = 30_000;

/// One font for all text, so that the picture is the same on every machine.
struct BuiltIn(FontData);

impl FontResolver for BuiltIn {
    fn select_font(&self, _: &Font) -> Option<FontKey> {
        Some(FontKey(0))
    }

    fn select_fallback(&self, _: char, _: &Font, _: &[FontKey]) -> Option<FontKey> {
        None
    }

    fn load(&self, _: FontKey) -> Option<FontData> {
        Some(self.0.clone())
    }
}

pub fn drawn(svg: &str) -> Result<Vec<u8>, Failure> {
    let failed =
        |cause: &dyn std::fmt::Display| Failure::Limit(format!("cannot draw the PNG: {cause}"));
    let fonts = BuiltIn(FontData::new(dejavu::sans_condensed::regular(), 0));
    let resolvers = Resolvers { font: &fonts, ..Resolvers::default() };
    let tree =
        Tree::from_str(svg, &Options::default(), &resolvers).map_err(|cause| failed(&cause))?;
    let size = tree.size().to_int_size();
    let canvas = (size.height() <= TALLEST)
        .then(|| Pixmap::new(SCALE * size.width(), SCALE * size.height()));
    let mut canvas = canvas
        .flatten()
        .ok_or_else(|| failed(&"it has too many charts; draw one output, or an SVG"))?;
    resvg::render(&tree, Transform::from_scale(SCALE as f32, SCALE as f32), &mut canvas.as_mut());
    canvas.encode_png().map_err(|cause| failed(&cause))
}
