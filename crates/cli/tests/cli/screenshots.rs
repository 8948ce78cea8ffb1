//! Screenshots that are drawn here, in several looks and scales.

use std::io::Cursor;

use image::{ImageFormat, RgbImage};
use resvg::{tiny_skia, usvg};

use crate::fed;

const ROWS: [&str; 9] = [
    "001HHHHHH",
    "001H2HHHH",
    "11212HHHH",
    "2F2H1HHHH",
    "HHHHHHHHH",
    "HHHHHHHHH",
    "HHHHH1111",
    "HHHHH1000",
    "HHHHH1000",
];

/// The colours of the window, a covered cell, an opened one and the digits 1 and 2.
const LOOKS: [[&str; 5]; 2] = [
    ["#f0f0f0", "#8fa3b8", "#dcdcdc", "#0000e0", "#007000"],
    ["#202428", "#70788a", "#384048", "#7cc7ff", "#66c266"],
];

struct Bold(usvg::FontData);

impl usvg::FontResolver for Bold {
    fn select_font(&self, _: &usvg::Font) -> Option<usvg::FontKey> {
        Some(usvg::FontKey(0))
    }

    fn select_fallback(
        &self,
        _: char,
        _: &usvg::Font,
        _: &[usvg::FontKey],
    ) -> Option<usvg::FontKey> {
        None
    }

    fn load(&self, _: usvg::FontKey) -> Option<usvg::FontData> {
        Some(self.0.clone())
    }
}

fn drawn(look: [&str; 5], pitch: f32, format: ImageFormat) -> Vec<u8> {
    let [window, covered, opened, one, two] = look;
    let mut body = format!("<rect width='11' height='12' fill='{window}'/>");
    for (y, row) in (2..).zip(ROWS) {
        for (x, symbol) in (1..).zip(row.chars()) {
            let fill = if symbol.is_ascii_digit() { opened } else { covered };
            body += &format!(
                "<g transform='translate({x} {y})'><rect x='.04' y='.04' width='.92' height='.92' fill='{fill}'/>"
            );
            let ink = if symbol == '1' { one } else { two };
            body += &match symbol {
                '1' | '2' => format!(
                    "<text transform='scale(.05)' x='10' y='15' font-size='14' text-anchor='middle' fill='{ink}'>{symbol}</text>"
                ),
                'F' => "<path d='M.3 .8V.2L.75 .38L.38 .55V.8z' fill='#e01010'/>".into(),
                _ => String::new(),
            };
            body += "</g>";
        }
    }
    let svg =
        format!("<svg xmlns='http://www.w3.org/2000/svg' width='11' height='12'>{body}</svg>");
    let mut canvas = tiny_skia::Pixmap::new((11.0 * pitch) as u32, (12.0 * pitch) as u32).unwrap();
    let font = Bold(usvg::FontData::new(dejavu::sans::bold(), 0));
    let resolvers = usvg::Resolvers { font: &font, ..Default::default() };
    let tree = usvg::Tree::from_str(&svg, &usvg::Options::default(), &resolvers).unwrap();
    resvg::render(&tree, tiny_skia::Transform::from_scale(pitch, pitch), &mut canvas.as_mut());
    let pixels =
        canvas.pixels().iter().flat_map(|pixel| [pixel.red(), pixel.green(), pixel.blue()]);
    let mut file = Cursor::new(Vec::new());
    RgbImage::from_vec(canvas.width(), canvas.height(), pixels.collect())
        .unwrap()
        .write_to(&mut file, format)
        .unwrap();
    file.into_inner()
}

#[test]
fn every_look_scale_and_format_is_read() {
    let position = format!("9x9x10\n{}\n", ROWS.join("\n").replace('F', "H"));
    for look in LOOKS {
        for pitch in [16.0, 20.0, 24.0, 27.5, 32.0, 48.0, 70.0] {
            for format in [ImageFormat::Png, ImageFormat::Jpeg] {
                let ran = fed(
                    &["mines", "analyze", "-", "--format", "json"],
                    &drawn(look, pitch, format),
                );
                assert_eq!(ran.status, 0, "{look:?} at {pitch} as {format:?}: {}", ran.err);
                let answer: serde_json::Value = serde_json::from_str(&ran.out).unwrap();
                assert_eq!(
                    (&answer["position"], &answer["total"]),
                    (&position.as_str().into(), &"standard".into()),
                    "{look:?} at {pitch}"
                );
            }
        }
    }
}

#[test]
fn a_picture_without_a_board_or_cut_short_is_refused() {
    let analyze = |bytes: &[u8]| fed(&["mines", "analyze", "-"], bytes);
    analyze(&drawn(["#888"; 5], 20.0, ImageFormat::Png)).refused(1, "no whole Minesweeper board");
    analyze(&drawn(LOOKS[0], 20.0, ImageFormat::Png)[..500]).refused(1, "picture");
}
