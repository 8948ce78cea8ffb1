//! The commands for the bag of mice and the Kruskal count.

mod arithmetic;
pub mod kruskal;
pub mod mice;
mod pairs;
