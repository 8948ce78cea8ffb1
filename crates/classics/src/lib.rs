//! The mathematics of two puzzles that have solvers of their own. The `oddsmith` crate checks the
//! arguments, picks the arithmetic and writes the reports.

pub mod kruskal;
pub mod mice;

use oddsmith_core::{Halt, Meter, Stop, Weight};

/// Work that is known beforehand to be more than this, some minutes, is refused.
const MOST_WORK: f64 = 2e11;

/// Refuses work that would pass the meter's budget or take too long, before it is begun.
fn plan(work: f64, bytes: f64, advice: &str, meter: &Meter) -> Result<(), Halt> {
    meter.afford(work as u64)?;
    if work > MOST_WORK {
        return Err(Stop::limit("the work would take more than 200 billion steps", advice).into());
    }
    Ok(meter.control.allow(bytes as u64)?)
}

/// The most machine words that a chance takes after so many draws, each among so many choices.
fn words_after<W: Weight>(draws: f64, choices: f64) -> f64 {
    if W::ROUNDS { 0.0 } else { draws * choices.log2() / 64.0 }
}
