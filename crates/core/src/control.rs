//! How long work is watched and stopped.

use std::sync::Arc;

/// How far some work has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// What is counted, in the plural: "states", "games".
    pub unit: &'static str,
    pub done: u64,
    pub total: Option<u64>,
}

/// A limit that work ran into.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Limit {
    /// Which limit, with its size: "a list may hold 1,000,000 items".
    pub message: String,
    /// What to change in the question itself, if anything.
    pub advice: String,
    pub remedies: &'static [Remedy],
}

/// Another way to ask, which each front words in its own terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Remedy {
    Fractions,
    Floats,
    Summary,
    Simulation,
    MoreMemory,
}

/// Why work ended without an answer, when nothing is wrong with the question.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    Cancelled,
    Limit(Limit),
}

impl Stop {
    pub fn limit(message: impl Into<String>, advice: impl Into<String>) -> Stop {
        Stop::Limit(Limit { message: message.into(), advice: advice.into(), remedies: &[] })
    }

    pub fn remedied_by(self, remedies: &'static [Remedy]) -> Stop {
        match self {
            Stop::Limit(limit) => Stop::Limit(Limit { remedies, ..limit }),
            Stop::Cancelled => self,
        }
    }
}

type Watcher = dyn Fn(Progress) -> Result<(), Stop> + Send + Sync;

/// The caller's hold on long work. Clocks and signals belong to the watcher, so that no result
/// depends on them and the engine runs where there is no clock.
#[derive(Clone)]
pub struct Control {
    /// Bytes that tables of states may take, as the solvers estimate them.
    pub max_memory: u64,
    /// The work after which a solve is worth setting up quicker ways to step its states.
    pub warm_up: u64,
    watcher: Option<Arc<Watcher>>,
}

impl Default for Control {
    fn default() -> Control {
        Control { max_memory: 4 << 30, warm_up: 200_000, watcher: None }
    }
}

impl Control {
    /// Has `watcher` called every few milliseconds of work, from any thread. An error stops the work.
    pub fn watched_by(
        mut self,
        watcher: impl Fn(Progress) -> Result<(), Stop> + Send + Sync + 'static,
    ) -> Control {
        self.watcher = Some(Arc::new(watcher));
        self
    }

    /// Reports progress and asks whether to go on.
    pub fn tick(&self, unit: &'static str, done: u64, total: Option<u64>) -> Result<(), Stop> {
        self.watcher.as_ref().map_or(Ok(()), |watcher| watcher(Progress { unit, done, total }))
    }

    /// Refuses a table of this many bytes if it is past the limit.
    pub fn allow(&self, bytes: u64) -> Result<(), Stop> {
        if bytes <= self.max_memory {
            return Ok(());
        }
        Err(Stop::limit(
            format!("the work needs more than the {} MB of memory allowed", self.max_memory >> 20),
            "",
        )
        .remedied_by(&[
            Remedy::Floats,
            Remedy::Summary,
            Remedy::Simulation,
            Remedy::MoreMemory,
        ]))
    }
}

/// How many threads the work at hand may use.
#[inline]
pub fn threads() -> usize {
    if cfg!(target_family = "wasm") { 1 } else { rayon::current_num_threads() }
}
