//! Solving a model again whenever it is saved.

use std::path::{Path, PathBuf};
use std::sync::PoisonError;
use std::time::Duration;

use super::Flags;
use crate::failure::Failure;
use crate::files;
use crate::session::Session;
use crate::terminal::takes_colour;

const POLL: Duration = Duration::from_millis(100);

/// Ends only on Ctrl-C. A save while the model is being solved is seen when that is over.
pub fn watch(paths: &[PathBuf], flags: &Flags, session: &Session) -> Result<(), Failure> {
    if paths.iter().any(|path| path == Path::new("-")) {
        return Err(Failure::Usage("--watch needs a file, not standard input".into()));
    }
    session.wind_down_on_stop();
    while !session.stopped() {
        match super::run(paths, flags, session) {
            Err(Failure::ClosedPipe) => break,
            Err(failure) => failure
                .render(takes_colour(&std::io::stderr()))
                .into_iter()
                .for_each(|text| session.note(&text)),
            Ok(()) => {}
        }
        let inputs =
            std::mem::take(&mut *files::INPUTS.lock().unwrap_or_else(PoisonError::into_inner));
        session.note("Waiting for a change; Ctrl-C ends.");
        while !session.stopped()
            && inputs.iter().all(|(path, saved)| files::saved_at(path) == *saved)
        {
            std::thread::sleep(POLL);
        }
        // An editor may save in several steps.
        std::thread::sleep(POLL);
    }
    Ok(())
}
