//! The readers of Minesweeper positions, streams of them, and MBF layouts.

#![no_main]

use oddsmith_mines::{Layout, Position, Splitter};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(layout) = Layout::from_mbf(bytes) {
        assert_eq!(layout.points().count(), layout.shape.mines);
    }
    let text = String::from_utf8_lossy(bytes);
    read(&text, None);
    read(&text, Some(bytes.len() % 11));

    let mut splitter = Splitter::default();
    let mut parts: Vec<String> = text.lines().filter_map(|line| splitter.push(line)).collect();
    parts.extend(splitter.finish());
    parts.iter().for_each(|part| read(part, None));
});

fn read(text: &str, mines: Option<usize>) {
    match Position::parse(text, mines) {
        Ok(position) => {
            let again = Position::parse(&position.to_string(), None);
            assert_eq!(again.ok().as_ref(), Some(&position), "it reads back differently");
            position.board();
        }
        Err(fault) => {
            let shown = fault.to_string();
            assert!(!shown.contains('\x1b'), "a message passes an escape on to the terminal");
        }
    }
}
