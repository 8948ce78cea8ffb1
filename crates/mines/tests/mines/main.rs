//! Holds the counter, the sampler and the players to listings of every layout, and to known figures.

mod counting;
mod listing;
mod players;
mod reading;
mod sampling;
mod win_rates;
