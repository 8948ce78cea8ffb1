//! A board for a terminal, which reads without colour too.

use oddsmith_mines::{Cell, Point};

use super::{Analysis, Position};
use crate::Figure;

/// A wider board is drawn in bands of this many columns.
const BAND: usize = 30;
const MOST_LISTED: usize = 12;

/// Draws a position, with the risks if there are any, and with an arrow at each `marked` cell.
pub(super) fn draw(
    position: &Position,
    analysis: Option<&Analysis>,
    marked: &[Point],
    colour: bool,
) -> String {
    let shape = position.0.shape;
    let paint =
        |code: &str, text: String| if colour { format!("\x1b[{code}m{text}\x1b[0m") } else { text };
    let mut is_marked = vec![false; shape.span()];
    marked.iter().for_each(|&cell| is_marked[shape.cell(cell)] = true);
    let mut text = String::new();
    for first in (0..shape.width).step_by(BAND) {
        let columns = first..shape.width.min(first + BAND);
        text += &paint(
            "2",
            format!("    {}", columns.clone().map(|x| format!("{x:4}")).collect::<String>()),
        );
        text +=
            &format!("\n{}\n", paint("2", format!("    ┌{}", "─".repeat(4 * columns.len() - 1))));
        for y in 0..shape.height {
            text += &paint("2", format!("{y:3} "));
            for x in columns.clone() {
                let risk = analysis.and_then(|analysis| analysis.mine_probability((x, y)));
                let (label, code) = look(position.0.at((x, y)), risk);
                let marked = is_marked[shape.cell((x, y))];
                // The arrow touches the label that it points at.
                let (gap, label) = match (marked, label.chars().count()) {
                    (true, 3) => (paint("1", "▶".to_owned()), label),
                    _ => {
                        let gap =
                            if x == first { paint("2", "│".to_owned()) } else { " ".to_owned() };
                        (gap, if marked { format!("▶{label}") } else { label })
                    }
                };
                text += &gap;
                text += &paint(code, format!("{label:>3}"));
            }
            text.push('\n');
        }
        text.push('\n');
    }
    if analysis.is_some() {
        text += &paint(
            "2",
            "Key: % risk of a mine   ok safe   * mine   F flag   cells are x,y".to_owned(),
        );
        text.push('\n');
    } else {
        text.pop();
    }
    text
}

/// A cell's label and its ANSI style.
fn look(cell: Cell, risk: Option<f64>) -> (String, &'static str) {
    let (label, code) = match (cell, risk) {
        (Cell::Opened(0), _) => ("·", "2"),
        (Cell::Opened(number), _) => return (number.to_string(), "1"),
        (Cell::Flagged, _) => ("F", "1;31"),
        (Cell::Covered, None) => ("#", "38;5;16;48;5;250"),
        (Cell::Covered, Some(0.0)) => ("ok", "1;38;5;231;48;5;28"),
        (Cell::Covered, Some(1.0)) => ("*", "1;38;5;231;48;5;124"),
        (Cell::Covered, Some(risk)) => {
            let code = match risk {
                ..0.1 => "38;5;16;48;5;194",
                ..0.25 => "38;5;16;48;5;230",
                ..0.45 => "38;5;16;48;5;222",
                ..0.7 => "38;5;16;48;5;215",
                _ => "38;5;16;48;5;209",
            };
            return (short_percent(risk), code);
        }
    };
    (label.to_owned(), code)
}

/// A risk that is not certain, in three characters that never read as certain.
pub(super) fn short_percent(risk: f64) -> String {
    match (100.0 * risk).round() {
        ..1.0 => "<1%".to_owned(),
        100.0.. => ">99".to_owned(),
        whole => format!("{whole}%"),
    }
}

pub(super) fn percent(risk: f64) -> String {
    Figure::bounded(risk, risk, risk).percent(2)
}

/// `1,2  3,4`, cut short if it is long.
pub(super) fn cell_list(cells: &[Point]) -> String {
    let names: Vec<String> =
        cells.iter().take(MOST_LISTED).map(|(x, y)| format!("{x},{y}")).collect();
    match cells.len() - names.len() {
        0 => names.join("  "),
        more => format!("{}  and {more} more", names.join("  ")),
    }
}
