//! Exact odds for games of chance.

#![warn(missing_docs)]

#[allow(dead_code)]
mod chart;
#[allow(dead_code)]
mod control;
#[allow(dead_code)]
mod diagnostic;
#[allow(dead_code)]
mod error;
#[allow(dead_code)]
mod figure;
mod fraction;
pub mod kruskal;
pub mod mice;
pub mod mines;
mod model;
mod report;
#[allow(dead_code)]
mod text;
#[allow(dead_code)]
mod value;
mod work;

pub use control::{Control, Progress};
pub use diagnostic::{Diagnostic, Place};
pub use error::{Error, ErrorKind};
pub use figure::Figure;
pub use fraction::Fraction;
pub use model::{
    Answer, BestPlay, Decision, Mode, Model, Options, Output, Param, Stats, Sweep, eval,
};
pub use report::{Report, View};
pub use value::Value;
