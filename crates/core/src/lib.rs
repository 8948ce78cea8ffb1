//! Numbers, games and the solvers that work out their odds. Knows no syntax and does no I/O.

mod control;
mod figure;
mod ratio;
mod value;

pub use control::{Control, Limit, Progress, Stop};
pub use figure::{Figure, Wide};
pub use ratio::Ratio;
pub use value::Value;
