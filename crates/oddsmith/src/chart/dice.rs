//! A row of dice, with players' tracks under it.

use super::canvas::{Chart, colour};
use crate::text::{for_markup, shortened};

const DICE_A_LINE: usize = 25;
const LEFT: f64 = 44.0;
const PITCH: f64 = 28.0;
const SIDE: f64 = 24.0;
const TRACK: f64 = 14.0;

/// The spots of each face, as places in a grid of three by three.
const SPOTS: [&[u8]; 6] =
    [&[4], &[2, 6], &[2, 4, 6], &[0, 2, 6, 8], &[0, 2, 4, 6, 8], &[0, 2, 3, 5, 6, 8]];

/// Each player has a name and the ascending indices of the dice they stand on.
pub(crate) fn dice_row(
    title: &str,
    dice: &[u32],
    players: &[(String, &[usize])],
    marked: Option<usize>,
) -> Chart {
    let title = for_markup(&shortened(title, 88));
    let mut body = format!(
        "<text x=\"{LEFT}\" y=\"28\" font-size=\"15\" font-weight=\"600\">{title}</text>\n"
    );
    let spotted = dice.iter().all(|die| (1..=6).contains(die));
    let mut top = 48.0;
    for (first, line) in (0..).step_by(DICE_A_LINE).zip(dice.chunks(DICE_A_LINE)) {
        body += &label(top + 16.0, "#57606a", &(first + 1).to_string());
        for (at, &shows) in (first..).zip(line) {
            let x = LEFT + PITCH * (at - first) as f64;
            body += &die((x, top), shows, spotted, Some(at) == marked);
        }
        top += SIDE;
        for (player, (name, path)) in players.iter().enumerate() {
            top += TRACK;
            body += &label(top + 4.0, colour(player), name);
            body += &track(path, first..first + line.len(), top, colour(player));
        }
        top += 24.0;
    }
    Chart { body, height: top }
}

fn label(y: f64, ink: &str, text: &str) -> String {
    let (x, text) = (LEFT - 8.0, for_markup(text));
    format!(
        "<text x=\"{x}\" y=\"{y}\" text-anchor=\"end\" font-size=\"11\" fill=\"{ink}\">{text}</text>\n"
    )
}

fn die((x, y): (f64, f64), shows: u32, spotted: bool, marked: bool) -> String {
    let (fill, stroke) = if marked { ("#ffd84d", 2.5) } else { ("#fff", 1.0) };
    let mut markup = format!(
        "<rect x=\"{x}\" y=\"{y}\" width=\"{SIDE}\" height=\"{SIDE}\" rx=\"4\" fill=\"{fill}\" \
         stroke=\"#24292f\" stroke-width=\"{stroke}\"/>"
    );
    if spotted {
        for spot in SPOTS[shows as usize - 1] {
            let (x, y) = (x + 6.0 * f64::from(1 + spot % 3), y + 6.0 * f64::from(1 + spot / 3));
            markup += &format!("<circle cx=\"{x}\" cy=\"{y}\" r=\"2.2\"/>");
        }
    } else {
        let (x, y) = (x + SIDE / 2.0, y + 16.0);
        markup += &format!("<text x=\"{x}\" y=\"{y}\" text-anchor=\"middle\">{shows}</text>");
    }
    markup + "\n"
}

/// The part of a path that lies under these dice.
fn track(path: &[usize], dice: std::ops::Range<usize>, y: f64, ink: &str) -> String {
    let (Some(&start), Some(&stop)) = (path.first(), path.last()) else { return String::new() };
    if start >= dice.end || stop < dice.start {
        return String::new();
    }
    let x = |at: usize| LEFT + SIDE / 2.0 + PITCH * (at - dice.start) as f64;
    let from = if start < dice.start { LEFT } else { x(start) };
    let to = if stop >= dice.end { x(dice.end - 1) + SIDE / 2.0 } else { x(stop) };
    let mut markup =
        format!("<path d=\"M{from} {y}H{to}\" stroke=\"{ink}\" stroke-width=\"1.5\"/>");
    let here = &path[path.partition_point(|&at| at < dice.start)..];
    for &at in here.iter().take_while(|&&at| at < dice.end) {
        markup += &format!("<circle cx=\"{}\" cy=\"{y}\" r=\"4.5\" fill=\"{ink}\"/>", x(at));
    }
    markup + "\n"
}
