//! A board as an SVG heat map.

use oddsmith_mines::{Cell, Point};

use super::Analysis;
use super::grid::short_percent;

const CELL: usize = 30;
/// Room for the heading and the numbers of the columns, for those of the rows, and for the key.
const TOP: usize = 56;
const LEFT: usize = 36;
const BOTTOM: usize = 48;
/// A board with more cells has no labels or lines, and its cells of one colour run together.
const MOST_LABELLED: usize = 12_000;

const SAFE: &str = "#1a7f64";
const MINE: &str = "#4a0c18";

/// Draws the risks, with a ring around the `chosen` cell.
pub(super) fn heat_map(analysis: &Analysis, chosen: Option<Point>) -> String {
    let shape = analysis.found.shape;
    let labelled = shape.area() <= MOST_LABELLED;
    let (mut boxes, mut words) = (String::new(), String::new());
    let mut write = |x: usize, y: usize, style: &str, text: &str| {
        words += &format!("<text x=\"{x}\" y=\"{y}\" {style}>{text}</text>\n");
    };
    for y in 0..shape.height {
        let look =
            |x: usize| look(analysis.position.0.at((x, y)), analysis.mine_probability((x, y)));
        let looks: Vec<Look> = (0..shape.width).map(look).collect();
        let (mut left, top) = (LEFT, TOP + y * CELL);
        for run in looks.chunk_by(|a, b| !labelled && a.fill == b.fill) {
            let (width, Look { fill, label, style }) = (run.len() * CELL, &run[0]);
            boxes += &format!(
                "<rect x=\"{left}\" y=\"{top}\" width=\"{width}\" height=\"{CELL}\" fill=\"{fill}\"/>\n"
            );
            if labelled && !label.is_empty() {
                write(left + CELL / 2, top + 19, style, label);
            }
            left += width;
        }
        write(LEFT / 2, top + 19, "fill=\"#57606a\"", &y.to_string());
    }
    for x in 0..shape.width {
        write(LEFT + x * CELL + CELL / 2, TOP - 7, "fill=\"#57606a\"", &x.to_string());
    }
    write(LEFT, 24, "text-anchor=\"start\" font-size=\"14\"", &analysis.heading());
    let key_top = TOP + shape.height * CELL + 14;
    for (index, risk) in [0.0, 0.05, 0.15, 0.3, 0.5, 0.7, 0.9, 1.0].into_iter().enumerate() {
        let (Look { fill, label, style }, left) =
            (look(Cell::Covered, Some(risk)), LEFT + 44 * index);
        boxes += &format!(
            "<rect x=\"{left}\" y=\"{key_top}\" width=\"44\" height=\"20\" fill=\"{fill}\"/>\n"
        );
        write(left + 22, key_top + 14, style, &label);
    }
    let ring = chosen.map_or(String::new(), |(x, y)| {
        let (x, y) = (LEFT + x * CELL + CELL / 2, TOP + y * CELL + CELL / 2);
        format!("<circle cx=\"{x}\" cy=\"{y}\" r=\"17\" fill=\"none\" stroke=\"#0550ae\" stroke-width=\"3\"/>\n")
    });
    let (width, height) =
        ((LEFT + shape.width * CELL + 16).max(560), TOP + shape.height * CELL + BOTTOM);
    let (shrink, lines) =
        (width.max(height).div_ceil(3_200), if labelled { "#d0d7de" } else { "none" });
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{}\" height=\"{}\" viewBox=\"0 0 {width} {height}\" \
         role=\"img\" font-family=\"system-ui, Helvetica, Arial, sans-serif\" font-size=\"11\" \
         text-anchor=\"middle\">\n<title>Each cell's chance of a mine</title>\n\
         <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n\
         <g stroke=\"{lines}\" shape-rendering=\"crispEdges\">\n{boxes}</g>\n{words}{ring}</svg>\n",
        width / shrink,
        height / shrink,
    )
}

struct Look {
    fill: String,
    label: String,
    style: &'static str,
}

fn look(cell: Cell, risk: Option<f64>) -> Look {
    const LIGHT: &str = "fill=\"#fff\"";
    let look = |fill: &str, label: &str, style| Look {
        fill: fill.to_owned(),
        label: label.to_owned(),
        style,
    };
    match (cell, risk) {
        (Cell::Opened(number @ 1..), _) => {
            look("#fff", &number.to_string(), "font-size=\"15\" font-weight=\"bold\"")
        }
        (Cell::Opened(_), _) | (_, None) => look("#fff", "", ""),
        (Cell::Flagged, _) => look(MINE, "flag", LIGHT),
        (_, Some(0.0)) => look(SAFE, "safe", LIGHT),
        (_, Some(1.0)) => look(MINE, "mine", LIGHT),
        (_, Some(risk)) => {
            let label = short_percent(risk).replace('<', "&lt;").replace('>', "&gt;");
            look(&heat(risk), &label, if risk > 0.65 { LIGHT } else { "" })
        }
    }
}

/// From pale yellow to dark red, so that the order survives a grey print.
fn heat(risk: f64) -> String {
    const RAMP: [[f64; 3]; 3] = [[255.0, 250.0, 205.0], [250.0, 150.0, 70.0], [165.0, 15.0, 35.0]];
    let (stop, share) = if risk < 0.45 { (0, risk / 0.45) } else { (1, (risk - 0.45) / 0.55) };
    let mix =
        |part: usize| (RAMP[stop][part] + (RAMP[stop + 1][part] - RAMP[stop][part]) * share) as u8;
    format!("#{:02x}{:02x}{:02x}", mix(0), mix(1), mix(2))
}
