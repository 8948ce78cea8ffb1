//! Plays a single game, to be watched or on a given layout.

use std::time::Duration;

use oddsmith::mines::{Game, Layout, Reason, State};
use serde_json::json;

use super::args::{Games, Play};
use super::{refuse_plot, report};
use crate::args::Format;
use crate::failure::Failure;
use crate::files;
use crate::session::Session;
use crate::terminal::is_capable;

/// How long a terminal shows safe clicks, and a guess.
const GLANCE: Duration = Duration::from_millis(150);
const PAUSE: Duration = Duration::from_millis(1500);

pub fn play(options: &Play, session: &Session) -> Result<(), Failure> {
    refuse_plot(session, "play")?;
    let Games { player, seed, first_game, .. } = options.common;
    let rule = options.common.rule.first_click;
    let mut game = match &options.layout {
        Some(path) => Game::on(Layout::from_mbf(&files::read_bytes(path)?)?),
        None => Game::new(options.board, rule, seed, first_game)?,
    };
    let watched = options.watch && session.format() == Format::Table;
    let animated = watched && is_capable(&std::io::stdout());
    let clear = if animated { "\x1b[H\x1b[2J" } else { "" };
    // The first click, and then each guess.
    let mut risks = Vec::new();
    while game.state() == State::Playing {
        let advice = game.position().advise_with(player, rule, &session.control())?;
        let mut clicks = advice.clicks().to_vec();
        if let Some(layout) = game.layout().filter(|_| advice.reason() == Reason::FirstClick) {
            let none =
                || Failure::Fault("no cell of this layout shows 0; try --first-click safe".into());
            let start = options.start.or_else(|| layout.start_near(clicks[0], rule));
            clicks = vec![start.ok_or_else(none)?];
        }
        if watched && clicks == advice.clicks() && (animated || advice.is_guess()) {
            session.print(&format!("{clear}{}\n", advice.render(session.colour())))?;
        }
        if animated {
            std::thread::sleep(if advice.is_guess() { PAUSE } else { GLANCE });
        }
        if advice.is_guess() || risks.is_empty() {
            risks.push(clicks[0]);
        }
        for cell in clicks {
            game.click(cell)?;
        }
    }
    let (won, start, guesses) =
        (game.state() == State::Won, risks.first(), risks.get(1..).unwrap_or_default());
    let table = || {
        let name = |(x, y): &(usize, usize)| format!("{x},{y}");
        let start = start.map_or(String::new(), |cell| format!(", starting at {}", name(cell)));
        let guessed = match guesses {
            [] => "no guess".to_owned(),
            _ => format!("guesses at {}", guesses.iter().map(name).collect::<Vec<_>>().join("  ")),
        };
        let (board, verdict) = (game.render(session.colour()), if won { "won" } else { "lost" });
        format!("{clear}{board}\n{player} {verdict}{start}, with {guessed}\n")
    };
    let wins = u8::from(won);
    let json = || {
        let rate = json!({"value": f64::from(wins), "exact": wins.to_string()});
        let json = json!({"format": 1, "games": 1, "wins": wins, "win_rate": rate, "start": start, "guesses": guesses});
        format!("{json}\n")
    };
    report(session, table, json, || {
        format!("player,games,wins,guesses\n{player},1,{wins},{}\n", guesses.len())
    })
}
