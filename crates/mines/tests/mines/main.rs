//! Holds the counter, the sampler and the players to listings of every layout, and to known figures.

mod counting;
mod listing;
mod no_guess;
mod players;
mod reading;
mod replays;
mod review;
mod sampling;
mod win_rates;
