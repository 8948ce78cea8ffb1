pub mod frontier;
pub mod graph;
pub mod order;
