//! The parser and the interpreter of AnyDice programs.

#![no_main]

use std::sync::atomic::{AtomicU32, Ordering};

use libfuzzer_sys::fuzz_target;
use oddsmith_anydice::{Arithmetic, Failure, compile, resembles, solve};
use oddsmith_core::{Control, Stop};

/// A run is cancelled at this call of the watcher, so a timeout is work that nobody can stop.
const TICKS: u32 = 2;

fuzz_target!(|text: &str| {
    resembles(text);
    let ticks = AtomicU32::new(0);
    let mut control = Control::default().watched_by(move |_| {
        if ticks.fetch_add(1, Ordering::Relaxed) < TICKS { Ok(()) } else { Err(Stop::Cancelled) }
    });
    control.max_memory = 200 << 20;
    let solved =
        compile(text).and_then(|program| solve(&program, Arithmetic::Auto, false, &control));
    if let Err(Failure::Fault(remark) | Failure::Limit(remark)) = solved
        && let Some(span) = remark.span
    {
        assert!(text.get(span.start as usize..span.end as usize).is_some());
    }
});
