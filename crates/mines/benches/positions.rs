//! Times the analysis of each file in `positions/`, inside the process. `peer.py` reads its output.

use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};

use oddsmith_core::Control;
use oddsmith_mines::Position;
use oddsmith_mines::analysis::{Analysis, Question};

fn main() -> Result<(), Box<dyn Error>> {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/positions"))?;
    let mut paths = folder.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension() == Some("mine".as_ref()));
    paths.sort();
    for path in paths {
        let position =
            Position::parse(&std::fs::read_to_string(&path)?, None, &Default::default())?.0;
        let (start, mut times) = (Instant::now(), Vec::new());
        while times.len() < 3 || start.elapsed() < Duration::from_millis(20) {
            let before = Instant::now();
            black_box(Analysis::new(&position, Question::default(), &Control::default()).is_ok());
            times.push(before.elapsed());
        }
        times.sort();
        let name = path.file_stem().unwrap_or_default().display();
        println!("{name:28} {:9.1} µs", times[times.len() / 2].as_secs_f64() * 1e6);
    }
    Ok(())
}
