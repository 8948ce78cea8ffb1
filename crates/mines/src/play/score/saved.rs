//! A score as one line of text that loses nothing.

use std::fmt;

use dashu_int::UBig;

use super::Score;

impl Score {
    /// Reads what a score displays as, if some games could have given it.
    pub fn parse(text: &str) -> Option<Score> {
        let [games, wins, weights, squares] = *text.split(' ').collect::<Vec<_>>() else {
            return None;
        };
        let long = |digits: &str| UBig::from_str_radix(digits, 16).ok();
        let (games, wins) = (games.parse().ok()?, wins.parse().ok()?);
        let (weights, squares) = (long(weights)?, long(squares)?);
        let possible = wins <= games && weights.sqr() <= &squares * games;
        possible.then_some(Score { games, wins, weights, squares })
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {:x} {:x}", self.games, self.wins, self.weights, self.squares)
    }
}
