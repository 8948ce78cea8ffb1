//! A tally as one line of text that loses nothing.

use std::fmt;

use dashu_int::UBig;

use super::Tally;

impl Tally {
    /// Reads what a tally displays as, if some games could have given it.
    pub fn parse(text: &str) -> Option<Tally> {
        let [games, wins, weights, squares] = *text.split(' ').collect::<Vec<_>>() else {
            return None;
        };
        let long = |digits: &str| UBig::from_str_radix(digits, 16).ok();
        let (games, wins) = (games.parse().ok()?, wins.parse().ok()?);
        let (weights, squares) = (long(weights)?, long(squares)?);
        let possible = wins <= games && weights.sqr() <= &squares * games;
        possible.then_some(Tally { games, wins, weights, squares })
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {:x} {:x}", self.games, self.wins, self.weights, self.squares)
    }
}
