//! The numbers and the solvers, held to plain reduced fractions on seeded random cases.

mod estimates;
mod flow;
mod graphs;
mod linear;
mod listing;
mod numbers;
mod reference;
