//! `mines generate`.

use oddsmith::mines::{Generator, Puzzle};

use super::args::Generate;
use super::refuse_plot;
use crate::args::Format;
use crate::failure::Failure;
use crate::session::Session;

pub fn generate(options: &Generate, session: &Session) -> Result<(), Failure> {
    refuse_plot(session, "generate")?;
    let usage = |message: &str| Err(Failure::Usage(message.into()));
    let first = options.first_game;
    let numbers = match first.checked_add(options.count) {
        _ if options.count == 0 => return usage("deal at least one board"),
        _ if options.count > 1 && options.mbf.is_some() => {
            return usage(
                "an MBF file holds one board; pick it with --first-game in place of --count",
            );
        }
        None => return usage("the boards' numbers pass 2^64"),
        Some(end) => first..end,
    };
    let generator = Generator::new(options.board).no_guess(options.no_guess).seed(options.seed);
    let generator = generator.first_click(options.rule.first_click);
    let generator = options.start.map_or(generator, |cell| generator.start(cell));
    let (control, mut noted) = (session.control(), false);
    for number in numbers {
        let puzzle = generator.generate(number, &control)?;
        if let Some(path) = &options.mbf {
            session.write(path, puzzle.layout().to_mbf()?)?;
        }
        if !puzzle.is_uniform() && !std::mem::replace(&mut noted, true) {
            session.note("note: such boards are too rare to find by dealing, so mines were moved; they are not uniform");
        }
        session.print(&match (session.format(), number == first) {
            (Format::Table, true) => puzzle.to_string(),
            (Format::Table, false) => format!("\n{puzzle}"),
            (Format::Json, _) => puzzle.json(),
            (Format::Csv, true) => {
                format!("board,start_x,start_y,uniform,x,y\n{}", rows(number, &puzzle))
            }
            (Format::Csv, false) => rows(number, &puzzle),
        })?;
    }
    Ok(())
}

/// A row of CSV for each mine.
fn rows(number: u64, puzzle: &Puzzle) -> String {
    let ((start_x, start_y), uniform) = (puzzle.start(), puzzle.is_uniform());
    let row = |(x, y)| format!("{number},{start_x},{start_y},{uniform},{x},{y}\n");
    puzzle.layout().mines().into_iter().map(row).collect()
}
