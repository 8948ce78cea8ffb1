//! A hard cap on the heap. The solvers keep to their own estimates; this catches all that those miss.

#![allow(unsafe_code, reason = "an allocator cannot be written without it")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::io::Write;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

static CAP: AtomicI64 = AtomicI64::new(i64::MAX);
static USED: AtomicI64 = AtomicI64::new(0);
static PEAK: AtomicI64 = AtomicI64::new(0);
static LARGEST: AtomicI64 = AtomicI64::new(0);

/// A thread reports its use in steps of this size, so that threads do not fight over the counter.
const STEP: i64 = 128 << 10;

/// About the most that a solver takes between two looks at the memory.
const BETWEEN_LOOKS: i64 = 64 << 20;

/// A block of this size is worth huge pages.
const HUGE: usize = 4 << 20;

/// What the allocator takes from the system at a time, for blocks that are smaller.
const KEPT: usize = 16 << 20;

thread_local! {
    static UNREPORTED: Cell<i64> = const { Cell::new(0) };
}

/// From now on, the process ends with the status of a limit rather than hold more than this.
pub fn cap(bytes: u64) {
    CAP.store(bytes.try_into().unwrap_or(i64::MAX), Relaxed);
}

/// Has the system's allocator keep what is freed and grow in large steps, since a short solve spends a
/// quarter of its time getting pages. Call it before any thread is started.
pub fn keep_pages() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: these settings change no contents, and no other thread is allocating.
    unsafe {
        libc::mallopt(libc::M_TOP_PAD, KEPT as i32);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 2 * KEPT as i32);
        libc::mallopt(libc::M_MMAP_THRESHOLD, HUGE as i32);
    }
}

/// What is held now, with room for the largest table to double, so that a solver stops before the
/// cap ends it.
pub fn soon_held() -> u64 {
    let used = USED.load(Relaxed).max(0);
    (used + (2 * used).min(BETWEEN_LOOKS) + LARGEST.load(Relaxed).min(used)).unsigned_abs()
}

/// About the most bytes held at once so far.
pub fn peak() -> u64 {
    PEAK.load(Relaxed).max(STEP).unsigned_abs()
}

/// The system's allocator, with the count that `--max-memory` and `--stats` rest on.
pub struct CappedAllocator;

// SAFETY: every call goes to the system's allocator unchanged, and the counting does not unwind.
unsafe impl GlobalAlloc for CappedAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(footprint(layout.size()));
        granted(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(footprint(layout.size()));
        granted(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(footprint(size) - footprint(layout.size()));
        granted(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(-footprint(layout.size()));
        unsafe { System.dealloc(block, layout) }
    }
}

/// A block's size with the allocator's own bookkeeping, kept small enough to add up.
#[inline]
fn footprint(size: usize) -> i64 {
    (size as i64).min(1 << 56) + 16
}

#[inline]
fn count(bytes: i64) {
    let unreported = UNREPORTED.get() + bytes;
    if unreported.abs() < STEP {
        UNREPORTED.set(unreported);
    } else {
        report(unreported);
    }
}

#[cold]
fn report(bytes: i64) {
    UNREPORTED.set(0);
    let used = USED.fetch_add(bytes, Relaxed) + bytes;
    PEAK.fetch_max(used, Relaxed);
    let cap = CAP.load(Relaxed);
    if bytes > 0 && used > cap {
        give_up(format_args!("the work needs more than the {} MB of memory allowed", cap >> 20));
    }
}

#[inline]
fn granted(block: *mut u8, size: usize) -> *mut u8 {
    if block.is_null() {
        give_up(format_args!("the work needs more memory than the system will give"));
    }
    if size >= HUGE {
        LARGEST.fetch_max(footprint(size), Relaxed);
        prefer_huge_pages(block, size);
    }
    block
}

/// Large tables are read all over, and with small pages most of that time goes on finding the page.
#[cold]
fn prefer_huge_pages(_block: *mut u8, _size: usize) {
    #[cfg(target_os = "linux")]
    // SAFETY: this advice changes no contents, and a refusal of it does no harm.
    unsafe {
        let skipped = _block.addr() % 4096;
        libc::madvise(_block.wrapping_sub(skipped).cast(), _size + skipped, libc::MADV_HUGEPAGE);
    }
}

/// Allocates nothing.
#[cold]
fn give_up(reason: std::fmt::Arguments<'_>) -> ! {
    CAP.store(i64::MAX, Relaxed);
    // Never released, so that a second thread that runs out says nothing.
    let mut stderr = std::io::stderr().lock();
    let erase = crate::terminal::erase_progress();
    let _ = writeln!(
        stderr,
        "{erase}error: {reason}\n  = help: raise --max-memory, or for a model try --float, --summary or \
         --simulate 1000000; --stats on a smaller case names the variables that make the states"
    );
    std::process::exit(crate::failure::LIMIT)
}
