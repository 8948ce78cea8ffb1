//! What can be said of a unit without running it. Nothing here changes what a unit does.

pub mod blocks;
mod defs;
pub mod finite;
pub mod flow;
pub mod interval;
pub mod ranges;
pub mod turns;

pub use defs::Defs;
pub use interval::Range;
