//! The public library, as a program that depends on it sees it.

mod answers;
mod classics;
mod dists;
mod games;
