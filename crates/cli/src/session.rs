//! What a running command is given: the common options, its output, and a hold on its work.

use std::io::{IsTerminal, Write};
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use oddsmith::{Control, Progress};

use crate::args::{Common, Format};
use crate::failure::Failure;
use crate::{files, supervisor};

pub struct Session {
    pub common: Common,
    pub signals: Arc<Signals>,
}

/// What the working thread and the supervisor tell each other.
#[derive(Default)]
pub struct Signals {
    pub interrupted: Arc<AtomicBool>,
    pub timed_out: AtomicBool,
    /// The command wants to be told of a stop, rather than be ended.
    pub winds_down: AtomicBool,
    /// The latest report that has not been drawn.
    pub progress: Mutex<Option<Progress>>,
}

impl Signals {
    pub fn stopped(&self) -> bool {
        self.interrupted.load(Relaxed) || self.timed_out.load(Relaxed)
    }
}

impl Session {
    pub fn format(&self) -> Format {
        self.common.format
    }

    /// For the library's long work: feeds the progress line, and cancels on Ctrl-C or `--timeout`.
    pub fn control(&self) -> Control {
        let signals = Arc::clone(&self.signals);
        Control::new().max_memory(self.common.max_memory).on_progress(move |progress| {
            if let Ok(mut latest) = signals.progress.try_lock() {
                *latest = Some(progress);
            }
            if signals.stopped() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })
    }

    /// Ctrl-C and `--timeout` end the process at once, unless the command has called this. Then
    /// they cancel its work and leave it two seconds to print its figures so far. If it returns
    /// `Ok`, the status is 130 after Ctrl-C and 0 after a timeout.
    pub fn wind_down_on_stop(&self) {
        self.signals.winds_down.store(true, Relaxed);
    }

    pub fn winds_down(&self) -> bool {
        self.signals.winds_down.load(Relaxed)
    }

    /// Forgets a Ctrl-C that the command has dealt with.
    pub fn resume(&self) {
        self.signals.interrupted.store(false, Relaxed);
    }

    /// Whether Ctrl-C was pressed or the time is up.
    pub fn stopped(&self) -> bool {
        self.signals.stopped()
    }

    /// Writes the text as it is to standard output, and flushes it.
    pub fn print(&self, text: &str) -> Result<(), Failure> {
        let _no_progress = self.hide_progress();
        files::write(Path::new("-"), text)
    }

    /// Writes a line to standard error.
    pub fn note(&self, text: &str) {
        let _no_progress = self.hide_progress();
        let _ = writeln!(std::io::stderr(), "{}", text.trim_end());
    }

    /// Writes the chart, if `--plot` asks for one.
    pub fn plot(&self, svg: impl FnOnce() -> String) -> Result<(), Failure> {
        self.common.plot.as_ref().map_or(Ok(()), |path| files::write(path, svg()))
    }

    /// Whether standard output takes colour.
    pub fn colour(&self) -> bool {
        takes_colour(&std::io::stdout())
    }

    /// Erases the progress line, which stays away while the result is held.
    fn hide_progress(&self) -> impl Sized {
        let mut progress = self.signals.progress.lock().unwrap_or_else(|held| held.into_inner());
        *progress = None;
        let _ = std::io::stderr().write_all(supervisor::erase_progress().as_bytes());
        progress
    }
}

pub fn takes_colour(stream: &impl IsTerminal) -> bool {
    is_capable(stream) && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// Whether the stream is a terminal that understands escape codes.
pub fn is_capable(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}
