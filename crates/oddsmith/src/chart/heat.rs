//! Heat maps.

use super::Frame;
use super::axis::{Axis, extent};
use super::canvas::{Canvas, Chart, LETTER};
use crate::Figure;

/// Past this many cells a side, only every so many are drawn: the rest would be under a pixel or two.
const MOST_CELLS: usize = 200;

/// Colours from light to dark, so that the order survives a grey print.
const RAMP: [[f64; 3]; 5] = [
    [255.0, 255.0, 217.0],
    [199.0, 233.0, 180.0],
    [65.0, 182.0, 196.0],
    [34.0, 94.0, 168.0],
    [8.0, 29.0, 88.0],
];

/// `cells[row][column]`, with the first row at the bottom. A cell that is NaN stays blank.
pub(crate) fn heat_map(
    frame: &Frame,
    columns: &[String],
    rows: &[String],
    cells: &[Vec<f64>],
) -> Chart {
    let (low, high) = extent(cells.iter().flatten().copied());
    let share = |value: f64| if high > low { (value - low) / (high - low) } else { 0.5 };
    let mut canvas = Canvas::new(frame, &[], Axis::named(columns), Axis::named(rows), 116.0);
    let stride = |names: &[String]| names.len().div_ceil(MOST_CELLS).max(1);
    let (across, up) = (stride(columns), stride(rows));
    for (row, values) in cells.iter().enumerate().step_by(up) {
        let (bottom, top) = (canvas.y(row as f64 - 0.5), canvas.y((row + up) as f64 - 0.5));
        let known = values.iter().enumerate().step_by(across).filter(|cell| cell.1.is_finite());
        for (column, &value) in known {
            let left = canvas.x(column as f64 - 0.5);
            let size = (canvas.x((column + across) as f64 - 0.5) - left, bottom - top);
            canvas.rect((left, top), size, &paint(share(value)));
            let text = label(value, frame.percent);
            if size.1 >= 14.0 && size.0 >= LETTER * text.len().max(5) as f64 {
                let ink = if share(value) > 0.6 { "#fff" } else { "#000" };
                let style = format!("text-anchor=\"middle\" font-size=\"11\" fill=\"{ink}\"");
                canvas.text(left + size.0 / 2.0, top + size.1 / 2.0 + 4.0, &style, &text);
            }
        }
    }
    let (x, bottom, height) = (canvas.right + 16.0, canvas.bottom, canvas.bottom - canvas.top);
    for step in 0..50 {
        let top = bottom - height * f64::from(step + 1) / 50.0;
        canvas.rect((x, top), (14.0, height / 50.0), &paint(f64::from(step) / 49.0));
    }
    for share in [0.0, 0.25, 0.5, 0.75, 1.0] {
        let text = label(low + share * (high - low), frame.percent);
        canvas.text(x + 20.0, bottom - share * height + 4.0, "", &text);
    }
    canvas.chart
}

fn label(value: f64, percent: bool) -> String {
    let figure = Figure::bounded(value, value, value);
    if percent { figure.percent(1) } else { figure.decimal(4) }
}

fn paint(share: f64) -> String {
    let at = share.clamp(0.0, 1.0) * (RAMP.len() - 1) as f64;
    let stop = (at as usize).min(RAMP.len() - 2);
    let mix =
        |i: usize| (RAMP[stop][i] + (RAMP[stop + 1][i] - RAMP[stop][i]) * (at - stop as f64)) as u8;
    format!("fill=\"#{:02x}{:02x}{:02x}\" shape-rendering=\"crispEdges\"", mix(0), mix(1), mix(2))
}
