//! The caller's hold on long work.

use std::fmt;
use std::ops::ControlFlow;

use oddsmith_core::Stop;

/// Watches long work, stops it, and caps the memory its tables take.
///
/// A time limit is a watcher that breaks once its time is up.
///
/// ```
/// use std::ops::ControlFlow;
/// use std::time::{Duration, Instant};
///
/// let start = Instant::now();
/// let control = oddsmith::Control::new().max_memory(1 << 30).on_progress(move |_| {
///     match start.elapsed() < Duration::from_secs(60) {
///         true => ControlFlow::Continue(()),
///         false => ControlFlow::Break(()),
///     }
/// });
/// ```
#[derive(Clone, Default)]
pub struct Control(pub(crate) oddsmith_core::Control);

impl Control {
    /// Lets work run to its end, with 4 GB for its tables.
    ///
    /// ```
    /// let control = oddsmith::Control::new();
    /// ```
    pub fn new() -> Control {
        Control::default()
    }

    /// Refuses work, with [`ErrorKind::Limit`](crate::ErrorKind::Limit), once its tables are
    /// estimated to pass this many bytes.
    ///
    /// ```
    /// let control = oddsmith::Control::new().max_memory(500 << 20);
    /// ```
    #[must_use]
    pub fn max_memory(mut self, bytes: u64) -> Control {
        self.0.max_memory = bytes;
        self
    }

    /// Also holds the work to the memory limit by this measure of the bytes in use, for a caller
    /// that counts them. Call it last.
    #[must_use]
    pub fn measured_by(self, bytes_in_use: fn() -> u64) -> Control {
        let inner = self.0.clone();
        Control(self.0.watched_by(move |progress| {
            inner.allow(bytes_in_use())?;
            inner.tick(progress.unit, progress.done, progress.total)
        }))
    }

    /// Calls `watcher` every few milliseconds of work, from any thread. Once it breaks, the work
    /// ends with [`ErrorKind::Cancelled`](crate::ErrorKind::Cancelled).
    ///
    /// ```
    /// let control = oddsmith::Control::new().on_progress(|progress| {
    ///     eprintln!("{} {}", progress.done, progress.unit);
    ///     std::ops::ControlFlow::Continue(())
    /// });
    /// ```
    #[must_use]
    pub fn on_progress(
        self,
        watcher: impl Fn(Progress) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Control {
        Control(self.0.watched_by(
            move |oddsmith_core::Progress { unit, done, total }| match watcher(Progress {
                unit,
                done,
                total,
            }) {
                ControlFlow::Continue(()) => Ok(()),
                ControlFlow::Break(()) => Err(Stop::Cancelled),
            },
        ))
    }
}

impl fmt::Debug for Control {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Control").field("max_memory", &self.0.max_memory).finish_non_exhaustive()
    }
}

/// How far some work has come.
///
/// ```
/// fn share_done(progress: oddsmith::Progress) -> Option<f64> {
///     progress.total.map(|total| progress.done as f64 / total as f64)
/// }
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// What is counted, in the plural: "states", "games".
    pub unit: &'static str,
    /// How many are done.
    pub done: u64,
    /// How many there are in all, if that is known.
    pub total: Option<u64>,
}
