//! Runs a command on a thread with a deep stack, while the first thread draws its progress and
//! ends it on Ctrl-C or when its time is up, whatever it is doing.

use std::io::{Write, stderr};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use crate::args::Common;
use crate::failure::{self, Failure};
use crate::session::{Session, Signals};
use crate::terminal::{self, takes_colour};
use crate::{files, memory};

/// Only the part of a stack that is used takes memory.
const STACK: usize = 256 << 20;
const POOL_STACK: usize = 64 << 20;
const MOST_THREADS: usize = 1024;
const POLL: Duration = Duration::from_millis(50);
const QUIET_START: Duration = Duration::from_millis(500);
const WIND_DOWN: Duration = Duration::from_secs(2);

pub fn run(
    common: Common,
    command: impl FnOnce(&Session) -> Result<(), Failure> + Send + 'static,
) -> ! {
    let threads = common.threads.map(|threads| threads.get().min(MOST_THREADS));
    configure_pool(threads);
    memory::keep_pages();
    memory::cap(common.max_memory);
    let signals = Arc::new(Signals::default());
    // Without the handler Ctrl-C still ends the process, only less gracefully.
    let _ = signal_hook::flag::register(signal_hook::consts::SIGINT, signals.interrupted.clone());

    let timeout = common.timeout;
    let session = Session::new(common, Arc::clone(&signals));
    let (finished, waiting) = mpsc::channel::<()>();
    let worker = std::thread::Builder::new().stack_size(STACK).spawn(move || {
        let _finished = finished;
        if threads == Some(1) {
            let _ =
                rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global();
        }
        finish(command(&session), &session.signals, timeout)
    });
    if let Err(error) = worker {
        finish(Err(Failure::Limit(format!("cannot start a thread: {error}"))), &signals, timeout);
    }
    watch(&waiting, &signals, timeout)
}

/// Rayon reads these when its pool is first needed. Building the pool here instead would start a
/// thread for each core, which takes longer than most questions do.
#[allow(unsafe_code)]
fn configure_pool(threads: Option<usize>) {
    // SAFETY: no other thread has been started.
    unsafe {
        std::env::set_var("RUST_MIN_STACK", POOL_STACK.to_string());
        if let Some(threads) = threads {
            std::env::set_var("RAYON_NUM_THREADS", threads.to_string());
        }
    }
}

fn watch(worker: &mpsc::Receiver<()>, signals: &Signals, timeout: Option<Duration>) -> ! {
    let start = Instant::now();
    let (mut stopped_at, mut busy_since) = (None, None);
    let mut last_report = start;
    while worker.recv_timeout(POLL) == Err(mpsc::RecvTimeoutError::Timeout) {
        if timeout.is_some_and(|timeout| start.elapsed() >= timeout) {
            signals.timed_out.store(true, Relaxed);
        }
        stopped_at = signals.stopped().then(|| stopped_at.unwrap_or_else(Instant::now));
        if stopped_at
            .is_some_and(|at| !signals.winds_down.load(Relaxed) || at.elapsed() > WIND_DOWN)
        {
            stop(signals, timeout);
        }
        // The lock is held while drawing, so that the line never lands in the command's output.
        let Ok(mut latest) = signals.progress.try_lock() else { continue };
        if let Some(progress) = latest.take() {
            if last_report.elapsed() > QUIET_START && !terminal::shows_progress() {
                busy_since = None;
            }
            last_report = Instant::now();
            let busy = busy_since.get_or_insert(last_report).elapsed();
            if busy >= QUIET_START {
                terminal::show_progress(progress, busy);
            }
        }
    }
    // The worker panicked, and has said so.
    exit(Some("error: this is a bug in oddsmith, not in your input".into()), 101)
}

fn finish(result: Result<(), Failure>, signals: &Signals, timeout: Option<Duration>) -> ! {
    match result {
        Ok(()) | Err(Failure::Limit(_)) if signals.interrupted.load(Relaxed) => {
            exit(None, failure::INTERRUPTED)
        }
        Ok(()) => exit(None, 0),
        Err(failure) if failure.status() == failure::INTERRUPTED => stop(signals, timeout),
        Err(failure) => exit(failure.render(takes_colour(&stderr())), failure.status()),
    }
}

fn stop(signals: &Signals, timeout: Option<Duration>) -> ! {
    let Some(timeout) = timeout.filter(|_| !signals.interrupted.load(Relaxed)) else {
        exit(None, failure::INTERRUPTED)
    };
    let failure = Failure::Limit(format!(
        "no answer within the {} s allowed\n  = help: raise --timeout",
        timeout.as_secs_f64()
    ));
    exit(failure.render(takes_colour(&stderr())), failure.status())
}

fn exit(message: Option<String>, status: i32) -> ! {
    // Never released: no file is begun after this, and only one thread has the last word.
    let _writing = files::WRITING.lock();
    let message = message.map(|message| message + "\n").unwrap_or_default();
    let _ = write!(terminal::stderr(), "{}{message}", terminal::erase_progress());
    std::process::exit(status)
}
