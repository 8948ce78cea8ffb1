//! The `mines` commands.

mod args;
mod generate;
mod one_game;
mod positions;
mod review;

use oddsmith::mines::{Board, Run};

pub use args::Command;

use crate::args::Format;
use crate::failure::Failure;
use crate::session::Session;
use args::{Curve, Games, Play};

pub fn dispatch(command: Command, session: &Session) -> Result<(), Failure> {
    match command {
        Command::Analyze(options) => positions::analyze(&options, session),
        Command::Advise(options) => positions::advise(&options, session),
        Command::Review(options) => review::review(&options, session),
        Command::Generate(options) => generate::generate(&options, session),
        Command::Play(options) if options.watch || options.layout.is_some() => {
            one_game::play(&options, session)
        }
        Command::Play(options) => play(&options, session),
        Command::Curve(options) => curve(&options, session),
        Command::Optimal { board, rule } => {
            refuse_plot(session, "optimal")?;
            let best = board.optimal(rule.first_click, &session.control())?;
            report(session, || best.to_string(), || best.json(), || best.csv())
        }
    }
}

fn play(options: &Play, session: &Session) -> Result<(), Failure> {
    refuse_plot(session, "play")?;
    session.wind_down_on_stop();
    let run = run(options.board, options.games, &options.common).weighted(options.weighted);
    if let Some(rival) = options.against {
        let both = run.compare(rival, &session.control())?;
        report(session, || both.to_string(), || both.json(), || both.csv())?;
    } else {
        let result = run.play(&session.control())?;
        report(session, || result.to_string(), || result.json(), || result.csv())?;
    }
    note_a_stop(session);
    Ok(())
}

fn curve(options: &Curve, session: &Session) -> Result<(), Failure> {
    session.wind_down_on_stop();
    let run = run(options.size, options.games, &options.common).weighted(!options.plain);
    let mut curve = run.sweep(options.mines.iter().cloned().flatten(), &session.control())?;
    if options.fit {
        match curve.fit() {
            None => session
                .note("warning: no formula was fitted: it takes three rows with a rate above 0"),
            Some(fit) if session.format() == Format::Csv => {
                session.note(&format!("win rate ≈ {fit}"))
            }
            Some(_) => {}
        }
    }
    report(session, || curve.to_string(), || curve.json(), || curve.csv())?;
    note_a_stop(session);
    if session.stopped() {
        let chart = if session.common.plot.is_some() { ", and no chart was written" } else { "" };
        return Err(Failure::Limit(format!("the curve was not finished in time{chart}")));
    }
    session.plot(|| curve.svg())
}

fn run(board: Board, games: u64, options: &Games) -> Run {
    let run = Run::new(board, games).player(options.player).first_click(options.rule.first_click);
    run.seed(options.seed).first_game(options.first_game)
}

fn report(
    session: &Session,
    table: impl FnOnce() -> String,
    json: impl FnOnce() -> String,
    csv: impl FnOnce() -> String,
) -> Result<(), Failure> {
    session.print(&match session.format() {
        Format::Table => table(),
        Format::Json => json(),
        Format::Csv => csv(),
    })
}

fn note_a_stop(session: &Session) {
    if session.stopped() {
        session.note("stopped early: these figures are for the games played so far");
    }
}

fn refuse_plot(session: &Session, command: &str) -> Result<(), Failure> {
    match session.common.plot {
        Some(_) => {
            Err(Failure::Usage(format!("`mines {command}` has nothing to draw; leave out --plot")))
        }
        None => Ok(()),
    }
}
