//! What a machine and its helpers share: jobs, and news of tables and ends.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use super::helper::{News, Steps};
use crate::runtime::Key;

/// With more, the first machine could not take in what they make.
const MOST_HELPERS: usize = 7;
/// How often a helper looks for a job before it sleeps. Waking takes as long as several jobs.
const LOOKS: usize = 4_000;

/// The helpers at work in the whole process, which may run many solves side by side.
static HELPERS: AtomicUsize = AtomicUsize::new(0);

pub struct Seats(usize);

impl Seats {
    /// As many as bring the helpers up to `wanted`, if that is any.
    pub fn take(wanted: usize) -> Option<Seats> {
        let wanted = wanted.min(MOST_HELPERS);
        let before = HELPERS.fetch_max(wanted, Relaxed);
        (wanted > before).then(|| Seats(wanted - before))
    }

    pub fn count(&self) -> usize {
        self.0
    }
}

impl Drop for Seats {
    fn drop(&mut self) {
        HELPERS.fetch_sub(self.0, Relaxed);
    }
}

pub struct Job<W> {
    /// Of its first state, in the row.
    place: usize,
    pub states: Vec<Key>,
    pub joins_choices: bool,
    pub done: SyncSender<Steps<W>>,
}

pub struct Queue<W> {
    board: Mutex<Board<W>>,
    changed: Condvar,
    /// The count of jobs, to be watched without the lock.
    waiting: AtomicUsize,
}

struct Board<W> {
    jobs: VecDeque<Job<W>>,
    news: Vec<Arc<News<W>>>,
    sleepers: usize,
    is_closed: bool,
}

impl<W> Default for Queue<W> {
    fn default() -> Queue<W> {
        let board =
            Board { jobs: VecDeque::new(), news: Vec::new(), sleepers: 0, is_closed: false };
        Queue { board: Mutex::new(board), changed: Condvar::new(), waiting: AtomicUsize::new(0) }
    }
}

impl<W> Queue<W> {
    pub fn tell(&self, news: News<W>) {
        self.lock().news.push(Arc::new(news));
    }

    pub fn post(&self, place: usize, states: Vec<Key>, joins_choices: bool) -> Receiver<Steps<W>> {
        let (done, result) = sync_channel(1);
        self.change(|board| board.jobs.push_back(Job { place, states, joins_choices, done }));
        result
    }

    /// Takes the earliest job back, if it is this one and so no helper has begun it.
    pub fn withdraw(&self, place: usize) -> bool {
        self.change(|board| board.jobs.pop_front_if(|job| job.place == place)).is_some()
    }

    pub fn clear(&self) {
        self.change(|board| board.jobs.clear());
    }

    pub fn close(&self) {
        self.change(|board| board.is_closed = true);
    }

    /// The latest job, which leaves most time before it is needed. None once the queue is closed.
    /// It also adds to `heard` the news that is not there yet.
    pub fn take(&self, heard: &mut Vec<Arc<News<W>>>) -> Option<Job<W>> {
        for _ in (0..LOOKS).take_while(|_| self.waiting.load(Relaxed) == 0) {
            std::hint::spin_loop();
        }
        let mut board = self.lock();
        board.sleepers += 1;
        let is_idle = |board: &mut Board<W>| board.jobs.is_empty() && !board.is_closed;
        board = self.changed.wait_while(board, is_idle).unwrap_or_else(PoisonError::into_inner);
        board.sleepers -= 1;
        let job = board.jobs.pop_back().filter(|_| !board.is_closed)?;
        self.waiting.store(board.jobs.len(), Relaxed);
        heard.extend_from_slice(&board.news[heard.len()..]);
        Some(job)
    }

    fn change<T>(&self, change: impl FnOnce(&mut Board<W>) -> T) -> T {
        let mut board = self.lock();
        let result = change(&mut board);
        self.waiting.store(board.jobs.len(), Relaxed);
        if board.sleepers > 0 && (board.is_closed || !board.jobs.is_empty()) {
            self.changed.notify_all();
        }
        result
    }

    fn lock(&self) -> MutexGuard<'_, Board<W>> {
        self.board.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
