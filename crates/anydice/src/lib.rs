//! An interpreter for the language of anydice.com, over the weights and pool kernels of `core`.
//!
//! `syntax` turns text into a tree, `code` compiles the tree to instructions, `run` carries them
//! out, and `dice` does the arithmetic on distributions.

mod answer;
mod code;
mod dice;
mod problem;
mod run;
mod syntax;

pub use answer::{Answer, Arithmetic, Output, solve};
pub use code::Program;
pub use problem::{Failure, Remark, Span};
pub use syntax::resembles;

/// Compiles a program, or finds its first mistake.
pub fn compile(text: &str) -> Result<Program, Failure> {
    Ok(code::compile(syntax::parse(text)?))
}
