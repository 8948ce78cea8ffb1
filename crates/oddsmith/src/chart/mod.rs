//! Charts as SVG. Every text passed in is escaped here.

mod axis;
mod canvas;
mod dice;
mod heat;
mod series;
mod tree;

pub(crate) use {
    axis::round_step,
    canvas::{Chart, caption},
    dice::dice_row,
    heat::heat_map,
    series::{Line, Point, bars, lines},
    tree::{Branch, tree},
};

/// The words and scales around a chart.
#[derive(Clone, Debug, Default)]
pub(crate) struct Frame {
    pub(crate) title: String,
    pub(crate) x_label: String,
    pub(crate) y_label: String,
    /// Values are shares, shown as percentages.
    pub(crate) percent: bool,
    /// Lines are drawn on a logarithmic scale, without the points that are not above 0.
    pub(crate) log: bool,
    /// Names for x = 0, 1, 2, … of a chart of lines; without them x is a number.
    pub(crate) x_names: Vec<String>,
    pub(crate) gaps: Gaps,
    /// The colour of each series, by its number. Without them, the series take the colours in turn.
    pub(crate) styles: Vec<usize>,
}

impl Frame {
    fn style(&self, series: usize) -> usize {
        self.styles.get(series).copied().unwrap_or(series)
    }
}

/// How a line crosses a stretch that has no points.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Gaps {
    #[default]
    Slope,
    /// Not at all: nothing there can come up.
    Break,
    /// At the height of the next point.
    AsNext,
    /// At the height of the point before.
    AsLast,
}

/// One SVG document with the charts below each other.
pub(crate) fn document(charts: &[Chart]) -> String {
    let (mut body, mut height) = (String::new(), 0.0);
    for chart in charts {
        body += &format!("<g transform=\"translate(0 {height})\">\n{}</g>\n", chart.body);
        height += chart.height;
    }
    let width = canvas::WIDTH;
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" role=\"img\" font-size=\"12\" fill=\"#24292f\" \
         font-family=\"system-ui, Helvetica, Arial, sans-serif\">\n\
         <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{body}</svg>\n"
    )
}
