//! Colour and the progress line.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use anstream::AutoStream;
use oddsmith::Progress;

static PROGRESS_SHOWN: AtomicBool = AtomicBool::new(false);

/// Standard output, on which a Windows console is made to understand escape codes.
pub fn stdout() -> impl Write {
    AutoStream::always(io::stdout().lock())
}

/// Standard error, on which a Windows console is made to understand escape codes.
pub fn stderr() -> impl Write {
    AutoStream::always(io::stderr().lock())
}

pub fn takes_colour(stream: &impl IsTerminal) -> bool {
    is_capable(stream) && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// Whether the stream is a terminal that understands escape codes.
pub fn is_capable(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}

/// Draws the progress line over the last one, if standard error is a terminal.
pub fn show_progress(progress: Progress, busy: Duration) {
    if is_capable(&io::stderr()) {
        PROGRESS_SHOWN.store(true, Relaxed);
        let _ = stderr().write_all(progress_line(progress, busy).as_bytes());
    }
}

pub fn shows_progress() -> bool {
    PROGRESS_SHOWN.load(Relaxed)
}

/// What to write to standard error to take the progress line away, if it is there.
pub fn erase_progress() -> &'static str {
    if PROGRESS_SHOWN.swap(false, Relaxed) { "\r\x1b[K" } else { "" }
}

fn progress_line(Progress { unit, done, total, .. }: Progress, busy: Duration) -> String {
    let seconds = busy.as_secs();
    let Some(total) = total.filter(|&total| total > 0) else {
        return format!("\r{} {unit}, {seconds} s\x1b[K", rounded(done));
    };
    let filled = (done.min(total) as f64 / total as f64 * 24.0) as usize;
    let bar = "█".repeat(filled) + &"░".repeat(24 - filled);
    let left = match (done, seconds) {
        (1.., 2..) => format!(
            ", {}%, about {:.0} s left",
            100 * u128::from(done) / u128::from(total),
            busy.as_secs_f64() * total.saturating_sub(done) as f64 / done as f64
        ),
        _ => String::new(),
    };
    format!("\r{bar} {} of {} {unit}, {seconds} s{left}\x1b[K", rounded(done), rounded(total))
}

fn rounded(count: u64) -> String {
    match count {
        0..1_000_000 => count.to_string(),
        _ => format!("{:.1} million", count as f64 / 1e6),
    }
}
