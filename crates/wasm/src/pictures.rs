//! Minesweeper screenshots.

use oddsmith::Error;
use oddsmith::mines::Reader;
use serde::Serialize;

part! {
    "pictures";
    fn read_picture(Option<usize>, bytes) -> Pictured;
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Pictured {
    position: String,
    /// The board's left, top, width and height in the picture.
    frame: [f32; 4],
    /// The cells that the player flagged, which `position` has as covered.
    flags: Vec<usize>,
    notes: Vec<String>,
}

fn read_picture(mines: Option<usize>, bytes: &[u8]) -> Result<Pictured, Error> {
    let reading = Reader::new().mines(mines).picture(bytes)?;
    let width = reading.position.board().width();
    Ok(Pictured {
        position: reading.position.to_string(),
        frame: reading.frame.unwrap_or_default(),
        flags: reading.flags.iter().map(|(x, y)| y * width + x).collect(),
        notes: reading.position.analyze().map(|found| reading.notes(&found)).unwrap_or_default(),
    })
}
