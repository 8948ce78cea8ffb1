//! The options that choose how a classic is worked out.

use clap::Args;
use oddsmith::{Mode, Options};

use crate::args::count;
use crate::session::Session;

#[derive(Args)]
#[command(next_help_heading = "The arithmetic")]
pub struct Arithmetic {
    /// Give whole fractions, however long
    #[arg(long, group = "mode")]
    pub exact: bool,
    /// Use floats, with guaranteed bounds
    #[arg(long, group = "mode")]
    pub float: bool,
    /// Give exact figures as residues modulo this prime
    #[arg(long = "mod", value_name = "P", group = "mode", value_parser = count, conflicts_with = "plot")]
    pub modulus: Option<u64>,
    /// Play N games at random, with 95% intervals
    #[arg(long, value_name = "N", group = "mode", value_parser = count)]
    pub simulate: Option<u64>,
    /// Which series of random games or rows [default: 0]
    #[arg(long, value_name = "S")]
    pub seed: Option<u64>,
}

impl Arithmetic {
    pub fn mode(&self, unasked: Mode) -> Mode {
        match (self.modulus, self.simulate) {
            (Some(prime), _) => Mode::Modulo(prime),
            (_, Some(plays)) => Mode::Simulate { plays, seed: self.seed.unwrap_or(0) },
            _ if self.exact => Mode::Exact,
            _ if self.float => Mode::Float,
            _ => unasked,
        }
    }
}

pub fn options(mode: Mode, session: &Session) -> Options {
    Options::new().mode(mode).control(session.control())
}
