//! `mines review`.

use std::path::{Path, PathBuf};

use oddsmith::ErrorKind;
use oddsmith::mines::{Replay, Reviews};
use rayon::prelude::*;

use super::args::Review;
use super::{refuse_plot, report};
use crate::args::Format;
use crate::failure::Failure;
use crate::files;
use crate::session::Session;

const EXTENSIONS: [&str; 4] = ["avf", "rmv", "evf", "rawvf"];

pub fn review(options: &Review, session: &Session) -> Result<(), Failure> {
    refuse_plot(session, "review")?;
    match (&options.paths[..], options.guess) {
        ([path], None) if !path.is_dir() => {
            let review = read(path)?.review_with(options.effort, &session.control())?;
            report(session, || review.to_string(), || review.json(), || review.csv())
        }
        ([path], Some(number)) if !path.is_dir() && session.format() == Format::Table => {
            one_guess(&read(path)?, number, options.effort, session)
        }
        (_, Some(_)) => Err(Failure::Usage(
            "--guess draws a board of one replay, and has no JSON or CSV".into(),
        )),
        (_, None) => many(options, session),
    }
}

fn read(path: &Path) -> Result<Replay, Failure> {
    Ok(Replay::read(&files::read_bytes(path)?)?)
}

fn one_guess(
    replay: &Replay,
    number: usize,
    effort: f64,
    session: &Session,
) -> Result<(), Failure> {
    let review = replay.review_with(effort, &session.control())?;
    let guess = review.guesses().get(number.wrapping_sub(1)).ok_or_else(|| {
        Failure::Usage(match review.guesses().len() {
            0 => "this game has no guess".into(),
            last => format!("there is no guess {number}: they run from 1 to {last}"),
        })
    })?;
    session.print(&review.render_guess(guess, session.colour(), &session.control())?)
}

/// Reports on all the files that can be read, and then fails if any could not.
fn many(options: &Review, session: &Session) -> Result<(), Failure> {
    let mut paths = Vec::new();
    for path in &options.paths {
        if path.is_dir() { find_replays(path, &mut paths)? } else { paths.push(path.clone()) }
    }
    if paths.is_empty() {
        return Err(Failure::Usage("found no .avf, .rmv, .evf or .rawvf file".into()));
    }
    session.wind_down_on_stop();
    let control = session.control();
    let review = |path: &PathBuf| {
        (!session.stopped()).then(|| Ok(read(path)?.review_with(options.effort, &control)?))
    };
    let results: Vec<Option<Result<_, Failure>>> = paths.par_iter().map(review).collect();
    let (mut games, mut unread) = (Vec::new(), 0);
    for (path, result) in paths.iter().zip(results) {
        match result {
            Some(Ok(review)) => games.push((files::name(path), review)),
            Some(Err(Failure::Library(error))) if error.kind() == ErrorKind::Usage => {
                return Err(error.into());
            }
            // A cancelled review has no message.
            Some(Err(failure)) => {
                if let Some(message) = failure.render(false) {
                    session.note(&format!("{}: {message}", files::name(path).escape_debug()));
                    unread += 1;
                }
            }
            None => {}
        }
    }
    let reviews: Reviews = games.into_iter().collect();
    report(session, || reviews.to_string(), || reviews.json(), || reviews.csv())?;
    let (done, all) = (reviews.games().len(), paths.len());
    let message = format!("the totals are of {done} of the {all} files");
    match unread {
        _ if done + unread < all => Err(Failure::Limit(format!("stopped early: {message}"))),
        0 => Ok(()),
        _ => Err(Failure::Fault(message)),
    }
}

/// Adds the replays in a folder and in the folders inside it, by name. Links to folders are not followed.
fn find_replays(folder: &Path, found: &mut Vec<PathBuf>) -> Result<(), Failure> {
    let entries = std::fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let mut entries = entries
        .map_err(|error| Failure::Usage(format!("cannot read {}: {error}", folder.display())))?;
    entries.sort_by_key(std::fs::DirEntry::file_name);
    for entry in entries {
        let path = entry.path();
        let extension = path.extension().unwrap_or_default();
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            find_replays(&path, found)?;
        } else if EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
            && path.is_file()
        {
            found.push(path);
        }
    }
    Ok(())
}
