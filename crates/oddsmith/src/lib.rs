//! Exact odds for games of chance. Every result is a [`Figure`]: a fraction, or a number with bounds.
//!
//! ```
//! use oddsmith::Dist;
//!
//! let in_rust = Dist::die(6)?.keep_highest(4, 3)?;
//! let as_text = oddsmith::eval("4d6kh3")?;
//! assert_eq!(in_rust.probability(&18).to_string(), "7/432");
//! assert_eq!(as_text.first().probability(18).to_string(), "7/432");
//! # Ok::<(), oddsmith::Error>(())
//! ```
//!
//! | to | use |
//! |---|---|
//! | solve a model written as text | [`eval`], [`Model`], [`Report`] |
//! | calculate with distributions over any value | [`Dist`] |
//! | write a game in Rust, with cycles and choices | [`game`] |
//! | work out Minesweeper risks and clicks | [`mines`] |
//! | answer the two classics | [`mice`], [`kruskal`] |
//! | pick the arithmetic, watch the work or stop it | [`Options`], [`Control`] |

#![warn(missing_docs)]

mod chart;
mod control;
mod diagnostic;
mod dist;
mod error;
mod figure;
mod fraction;
pub mod game;
pub mod kruskal;
pub mod mice;
pub mod mines;
mod model;
mod report;
mod text;
mod value;
mod work;

pub use control::{Control, Progress};
pub use diagnostic::{Diagnostic, Place};
pub use dist::Dist;
pub use error::{Error, ErrorKind, Remedy};
pub use figure::Figure;
pub use fraction::Fraction;
pub use game::Game;
pub use model::{
    Aim, Answer, Asked, BestPlay, Decision, Diagnosis, Language, Mode, Model, Options, Output,
    Param, Play, Plays, Roll, Stats, Sweep, eval,
};
pub use oddsmith_lang::respell_first_release;
pub use report::{Decks, Report, View};
pub use value::Value;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/library.md")]
struct Manual;

#[cfg(doctest)]
#[doc = include_str!("../../../released/0.1.0/library.md")]
struct FirstManual;
