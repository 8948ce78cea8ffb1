//! The engine: a model as flat code, the passes that make it cheap, and the machine that solves it.
//! It knows no syntax. `docs/architecture.md` defines its terms.

mod analysis;
mod counts;
pub mod ir;
mod opt;
pub mod runtime;
pub mod solution;
mod solve;
mod vm;

pub use opt::{Firings, Pass, Passes};
pub use solve::{evaluate, optimised_ir, solve, survey};
