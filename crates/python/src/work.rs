//! Runs the library on threads of its own, while the caller waits without the GIL and heeds signals.

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::{Duration, Instant};

use oddsmith::{Control, Error};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::convert::{self, LimitError};

/// Recursive models need a deep stack. Only the part that is used takes memory.
const STACK: usize = 256 << 20;
const POLL: Duration = Duration::from_millis(20);

/// Each call borrows a whole pool, so that a short one never waits behind a long one.
static IDLE: Mutex<Vec<Crew>> = Mutex::new(Vec::new());

/// What `oddsmith.limits` has set.
#[derive(Clone, Copy, Default, FromPyObject)]
pub struct Limits {
    timeout: Option<f64>,
    max_memory: Option<u64>,
    threads: Option<usize>,
}

/// The job's result, unless a signal handler raises or the time is up first. The job is then told
/// to stop, and is not waited for.
pub fn run<T: Send + 'static>(
    py: Python<'_>,
    limits: Limits,
    job: impl FnOnce(Control) -> Result<T, Error> + Send + 'static,
) -> PyResult<T> {
    let (start, stopped) = (Instant::now(), Arc::new(AtomicBool::new(false)));
    let control = control(limits, Arc::clone(&stopped));
    let crew = Crew::hire(limits.threads)?;
    let (sender, mut receiver) = mpsc::channel();
    crew.pool.spawn(move || drop(sender.send(catch_unwind(AssertUnwindSafe(|| job(control))))));
    loop {
        let waiting = &mut receiver;
        if let Ok(outcome) = py.detach(move || waiting.recv_timeout(POLL)) {
            idle().push(crew);
            let result = outcome.unwrap_or_else(|panic| resume_unwind(panic));
            return result.map_err(convert::error);
        }
        let go_on = py.check_signals().and_then(|()| match limits.timeout {
            Some(seconds) if start.elapsed().as_secs_f64() >= seconds => {
                Err(LimitError::new_err(format!("there was no answer within {seconds} s")))
            }
            _ => Ok(()),
        });
        go_on.inspect_err(|_| stopped.store(true, Relaxed))?;
    }
}

fn control(limits: Limits, stopped: Arc<AtomicBool>) -> Control {
    let control = Control::new().on_progress(move |_| match stopped.load(Relaxed) {
        true => ControlFlow::Break(()),
        false => ControlFlow::Continue(()),
    });
    match limits.max_memory {
        Some(bytes) => control.max_memory(bytes),
        None => control,
    }
}

struct Crew {
    pool: ThreadPool,
    threads: Option<usize>,
    process: u32,
}

impl Crew {
    fn hire(threads: Option<usize>) -> PyResult<Crew> {
        let (process, mut idle) = (std::process::id(), idle());
        // A forked child has its parent's pools without their threads: even dropping one may hang.
        idle.extract_if(.., |crew| crew.process != process).for_each(std::mem::forget);
        if let Some(index) = idle.iter().rposition(|crew| crew.threads == threads) {
            return Ok(idle.swap_remove(index));
        }
        let builder = ThreadPoolBuilder::new().stack_size(STACK).num_threads(threads.unwrap_or(0));
        match builder.thread_name(|_| "oddsmith".into()).build() {
            Ok(pool) => Ok(Crew { pool, threads, process }),
            Err(error) => Err(LimitError::new_err(format!("cannot start a thread: {error}"))),
        }
    }
}

/// Taken only with the GIL held, so never while another thread forks.
fn idle() -> MutexGuard<'static, Vec<Crew>> {
    IDLE.lock().unwrap_or_else(PoisonError::into_inner)
}
