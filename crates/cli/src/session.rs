//! What a running command is given: the common options, its output, and a hold on its work.

use std::io::Write;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use oddsmith::{Control, Progress};

use crate::args::{Common, Format, Style};
use crate::failure::Failure;
use crate::{files, terminal};

pub struct Session {
    pub common: Common,
    pub signals: Arc<Signals>,
    /// A file goes to standard output, in place of the answer.
    piped: AtomicBool,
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
    pub fn new(common: Common, signals: Arc<Signals>) -> Session {
        Session { common, signals, piped: AtomicBool::new(false) }
    }

    /// Names the file that the command writes besides the plot, before any input is read.
    pub fn declare_output(&self, path: Option<&Path>) -> Result<(), Failure> {
        let outputs: Vec<&Path> = self.common.plot.as_deref().into_iter().chain(path).collect();
        files::declare_outputs(&outputs)?;
        self.piped.store(outputs.contains(&Path::new("-")), Relaxed);
        Ok(())
    }

    pub fn format(&self) -> Format {
        match self.common.format {
            Style::Table | Style::Markdown => Format::Table,
            Style::Json => Format::Json,
            Style::Csv => Format::Csv,
        }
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

    /// Writes text that is laid out for a terminal, as a block of code if Markdown is wanted.
    pub fn print(&self, text: &str) -> Result<(), Failure> {
        match self.common.format {
            Style::Markdown => self
                .print_as_is(&text.lines().map(|line| format!("    {line}\n")).collect::<String>()),
            _ => self.print_as_is(text),
        }
    }

    /// Writes to standard output, and flushes it, unless a file goes there.
    pub fn print_as_is(&self, text: &str) -> Result<(), Failure> {
        if self.piped.load(Relaxed) {
            return Ok(());
        }
        let _no_progress = self.hide_progress();
        files::write(Path::new("-"), text)
    }

    /// Writes a line to standard error.
    pub fn note(&self, text: &str) {
        let _no_progress = self.hide_progress();
        let _ = writeln!(terminal::stderr(), "{}", text.trim_end());
    }

    /// Writes the chart, if `--plot` asks for one.
    pub fn plot(&self, svg: impl FnOnce() -> String) -> Result<(), Failure> {
        match &self.common.plot {
            Some(path) if path.extension().is_some_and(|end| end.eq_ignore_ascii_case("png")) => {
                self.write(path, crate::png::drawn(&svg())?)
            }
            Some(path) => self.write(path, svg()),
            None => Ok(()),
        }
    }

    /// Writes a declared output, whole or not at all.
    pub fn write(&self, path: &Path, contents: impl AsRef<[u8]>) -> Result<(), Failure> {
        let _no_progress = self.hide_progress();
        files::write(path, contents)
    }

    /// Whether standard output takes colour.
    pub fn colour(&self) -> bool {
        self.common.format != Style::Markdown && terminal::takes_colour(&std::io::stdout())
    }

    /// Erases the progress line, which stays away while the result is held.
    fn hide_progress(&self) -> impl Sized {
        let mut progress = self.signals.progress.lock().unwrap_or_else(|held| held.into_inner());
        *progress = None;
        let _ = terminal::stderr().write_all(terminal::erase_progress().as_bytes());
        progress
    }
}
