//! What every chart has: a title, a legend, two axes and the area between them.

use super::Frame;
use super::axis::Axis;
use crate::text::{for_markup, shortened};

pub(super) const WIDTH: f64 = 760.0;
const AREA_HEIGHT: f64 = 300.0;
/// About the width of a character, since the viewer picks the font.
pub(super) const LETTER: f64 = 7.0;
const LONGEST_NAME: usize = 28;

/// Okabe and Ito's colours, which stay apart for colour-blind readers.
const COLOURS: [&str; 8] =
    ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555", "#8c6d31"];

pub(super) fn colour(series: usize) -> &'static str {
    COLOURS[series % COLOURS.len()]
}

/// What tells lines apart once the colours repeat.
pub(super) fn dashes(series: usize) -> &'static str {
    ["none", "7 3", "2 3", "9 3 2 3"][series / COLOURS.len() % 4]
}

/// A finished chart, to be put in a [`document`](super::document).
pub(crate) struct Chart {
    pub(super) body: String,
    pub(super) height: f64,
}

pub(super) struct Canvas {
    pub(super) chart: Chart,
    x: Axis,
    y: Axis,
    pub(super) left: f64,
    pub(super) right: f64,
    pub(super) top: f64,
    pub(super) bottom: f64,
}

impl Canvas {
    /// Draws all but the data, leaving `margin` free on the right.
    pub(super) fn new(frame: &Frame, legend: &[&str], x: Axis, y: Axis, margin: f64) -> Canvas {
        let left = 44.0 + widest(&y);
        let chart = Chart { body: String::new(), height: 0.0 };
        let mut canvas =
            Canvas { chart, x, y, left, right: WIDTH - margin, top: 48.0, bottom: 0.0 };
        let title = shortened(&frame.title, 76);
        canvas.text(left, 28.0, "font-size=\"15\" font-weight=\"600\"", &title);
        canvas.legend(frame, legend);
        canvas.bottom = canvas.top + AREA_HEIGHT;
        canvas.y_axis(&frame.y_label);
        canvas.x_axis(&frame.x_label);
        canvas
    }

    pub(super) fn x(&self, value: f64) -> f64 {
        self.left + self.x.share(value) * (self.right - self.left)
    }

    pub(super) fn y(&self, value: f64) -> f64 {
        self.bottom - self.y.share(value) * AREA_HEIGHT
    }

    pub(super) fn element(&mut self, markup: String) {
        self.chart.body += &markup;
        self.chart.body.push('\n');
    }

    pub(super) fn text(&mut self, x: f64, y: f64, attributes: &str, text: &str) {
        let text = for_markup(text);
        self.element(format!("<text x=\"{x:.1}\" y=\"{y:.1}\" {attributes}>{text}</text>"));
    }

    pub(super) fn rect(&mut self, (x, y): (f64, f64), (width, height): (f64, f64), paint: &str) {
        self.element(format!(
            "<rect x=\"{x:.2}\" y=\"{y:.2}\" width=\"{width:.2}\" height=\"{height:.2}\" {paint}/>"
        ));
    }

    fn legend(&mut self, frame: &Frame, names: &[&str]) {
        if names.len() < 2 {
            return;
        }
        let mut x = self.left;
        for (series, name) in names.iter().enumerate() {
            let name = shortened(name, 48);
            let width = 42.0 + LETTER * name.chars().count() as f64;
            if x + width > WIDTH && x > self.left {
                (x, self.top) = (self.left, self.top + 18.0);
            }
            let style = frame.style(series);
            let (y, colour, dashes) = (self.top, colour(style), dashes(style));
            self.element(format!(
                "<path d=\"M{x:.1} {y:.1}h20\" stroke=\"{colour}\" stroke-width=\"4\" \
                 stroke-dasharray=\"{dashes}\"/>"
            ));
            self.text(x + 26.0, y + 4.0, "", &name);
            x += width;
        }
        self.top += 22.0;
    }

    fn y_axis(&mut self, label: &str) {
        let ticks = std::mem::take(&mut self.y.ticks);
        let (left, right) = (self.left, self.right);
        for (value, name) in ticks.iter().step_by(ticks.len().div_ceil(20).max(1)) {
            let y = self.y(*value);
            self.element(format!("<path d=\"M{left:.1} {y:.1}H{right:.1}\" stroke=\"#e4e7eb\"/>"));
            self.text(left - 8.0, y + 4.0, "text-anchor=\"end\"", &shortened(name, LONGEST_NAME));
        }
        let middle = self.top + AREA_HEIGHT / 2.0;
        let turned = format!("text-anchor=\"middle\" transform=\"rotate(-90 20 {middle:.1})\"");
        self.text(20.0, middle, &turned, &shortened(label, 44));
    }

    /// Numbers are thinned out until they fit; words are slanted first.
    fn x_axis(&mut self, label: &str) {
        let (left, right, bottom) = (self.left, self.right, self.bottom);
        let width = widest(&self.x);
        let ticks = std::mem::take(&mut self.x.ticks);
        let slot = (right - left) / ticks.len().max(1) as f64;
        let slanted = width + 6.0 > slot && ticks.iter().any(|tick| tick.1.parse::<f64>().is_err());
        let needed = if slanted { 16.0 } else { width + 6.0 };
        self.element(format!("<path d=\"M{left:.1} {bottom:.1}H{right:.1}\" stroke=\"#57606a\"/>"));
        for (value, name) in ticks.iter().step_by((needed / slot).ceil().max(1.0) as usize) {
            let (x, y) = (self.x(*value), bottom + 18.0);
            self.element(format!("<path d=\"M{x:.1} {bottom:.1}v4\" stroke=\"#57606a\"/>"));
            let anchor = match slanted {
                true => format!("text-anchor=\"end\" transform=\"rotate(-50 {x:.1} {y:.1})\""),
                false => "text-anchor=\"middle\"".into(),
            };
            self.text(x, y, &anchor, &shortened(name, LONGEST_NAME));
        }
        let below = bottom + 40.0 + if slanted { width * 0.72 } else { 0.0 };
        self.text((left + right) / 2.0, below, "text-anchor=\"middle\"", &shortened(label, 90));
        self.chart.height = (below + 16.0).round();
    }
}

fn widest(axis: &Axis) -> f64 {
    let longest = axis.ticks.iter().map(|(_, name)| name.chars().count()).max();
    LETTER * longest.unwrap_or(0).min(LONGEST_NAME) as f64
}

/// Sentences to go under a chart, each from a new line.
pub(crate) fn caption(sentences: impl IntoIterator<Item = String>) -> Chart {
    let mut chart = Chart { body: String::new(), height: 0.0 };
    for sentence in sentences {
        chart.height += 18.0;
        let (y, text) = (chart.height - 8.0, for_markup(&sentence));
        chart.body += &format!("<text x=\"20\" y=\"{y}\" fill=\"#57606a\">{text}</text>\n");
    }
    chart
}
