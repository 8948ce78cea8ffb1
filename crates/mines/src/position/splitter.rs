//! Cuts a stream of lines into positions.

use super::lines::{Line, classify};
use crate::MAX_SIDE;

/// One with a header ends with its last row. One without ends at a blank line, unless that comes
/// after its first row: then blank lines only space its rows, and it takes two to end it.
#[derive(Clone, Debug, Default)]
pub struct Splitter {
    text: String,
    height: Option<usize>,
    rows: usize,
    is_double_spaced: bool,
    /// Since the last row.
    blanks: usize,
}

impl Splitter {
    /// Takes a line, and returns the text of a position if the line ends one.
    pub fn push(&mut self, line: &str) -> Option<String> {
        let kind = classify(line);
        if self.text.is_empty() && matches!(kind, Ok(Line::Blank(0))) {
            return None;
        }
        let interrupted = matches!(kind, Ok(Line::Header(_))).then(|| self.finish()).flatten();
        self.text.push_str(line.trim_end_matches('\n'));
        self.text.push('\n');
        let ended = match kind {
            Ok(Line::Header(shape)) => {
                self.height = Some(shape.height);
                false
            }
            Ok(Line::Blank(0)) if self.height.is_none() && self.rows > 0 => {
                self.is_double_spaced |= self.rows == 1;
                self.blanks += 1;
                self.blanks > usize::from(self.is_double_spaced)
            }
            Ok(Line::Prose | Line::Fence | Line::Total(_) | Line::Blank(_)) => false,
            Ok(Line::Row(_)) | Err(_) => {
                (self.rows, self.blanks) = (self.rows + 1, 0);
                self.rows >= self.height.unwrap_or(if kind.is_ok() { MAX_SIDE + 1 } else { 0 })
            }
        };
        if ended { self.finish() } else { interrupted }
    }

    /// The text of the position that has been begun, if there is one.
    pub fn finish(&mut self) -> Option<String> {
        let Splitter { text, height, rows, .. } = std::mem::take(self);
        (rows > 0 || height.is_some()).then_some(text)
    }
}
