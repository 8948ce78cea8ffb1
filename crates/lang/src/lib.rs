//! The model language: text to syntax, to a checked tree, to a game for the solvers.

pub mod solution;
pub mod tree;
