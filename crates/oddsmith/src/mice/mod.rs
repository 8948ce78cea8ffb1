//! The bag of mice (Codeforces 148D).
//!
//! A princess and a dragon take turns to draw a mouse from a bag of white and black ones, and the
//! first to draw a white one wins. The princess begins. After each of the dragon's draws one more
//! mouse jumps out, unseen. An empty bag goes to the dragon.
//!
//! ```
//! use oddsmith::{Options, mice};
//!
//! let answer = mice::solve(5, 5, &Options::new())?;
//! assert_eq!(answer.probability().to_string(), "83/126");
//! # Ok::<(), oddsmith::Error>(())
//! ```

mod table;

use oddsmith_classics::mice;
use oddsmith_core::{Meter, Random};
use serde_json::json;

pub use table::Table;

use crate::work::{self, Work};
use crate::{Error, Figure, Fraction, Mode, Options, text};

const MOST_MICE: u64 = 1_000_000_000_000_000_000;

/// The chance that the princess wins. Floats take a microsecond or so for any bag, up to 10¹⁸ mice
/// of each colour; a fraction is a sum over the fewer mice.
///
/// ```
/// use oddsmith::{Mode, Options, mice};
///
/// let answer = mice::solve(1_000_000_000, 1_000_000_000, &Options::new().mode(Mode::Float))?;
/// assert_eq!(format!("{:.9}", answer.probability()), "0.666666667");
/// # Ok::<(), oddsmith::Error>(())
/// ```
pub fn solve(white: u64, black: u64, options: &Options) -> Result<Answer, Error> {
    let work = options.work()?;
    if white.max(black) > MOST_MICE {
        return Err(Error::limit("a bag may hold 10^18 mice of each colour", ""));
    }
    let (probability, mode) = match work.mode {
        Mode::Simulate { plays, seed } => (simulate(white, black, (plays, seed), work)?, work.mode),
        _ => work.solve(
            |meter| work::reduced(Fraction(mice::exactly(white, black, meter)?).into(), work.mode),
            |_| work.chance(&mice::in_floats(white, black)),
        )?,
    };
    Ok(Answer { white, black, probability, mode })
}

/// The princess's chance with one bag.
///
/// ```
/// let answer = oddsmith::mice::solve(1, 3, &oddsmith::Options::new())?;
/// assert_eq!(answer.probability().to_f64(), 0.5);
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    white: u64,
    black: u64,
    probability: Figure,
    mode: Mode,
}

impl Answer {
    /// The chance that the princess wins.
    ///
    /// ```
    /// let answer = oddsmith::mice::solve(5, 5, &oddsmith::Options::new())?;
    /// assert_eq!(format!("{:.9}", answer.probability()), "0.658730159");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn probability(&self) -> &Figure {
        &self.probability
    }

    /// The arithmetic that gave it: never [`Mode::Auto`].
    ///
    /// ```
    /// # use oddsmith::{Mode, Options, mice};
    /// assert_eq!(mice::solve(5, 5, &Options::new())?.mode(), Mode::Exact);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// One line of JSON, with the figure under `probability`.
    ///
    /// ```
    /// let json = oddsmith::mice::solve(1, 3, &oddsmith::Options::new())?.json();
    /// assert!(json.contains(r#""probability":{"value":0.5,"exact":"1/2"}"#));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn json(&self) -> String {
        let fields =
            json!({"white": self.white, "black": self.black, "probability": self.probability});
        work::json_line(self.mode, fields)
    }

    /// A line of headings and a line of CSV.
    ///
    /// ```
    /// let csv = oddsmith::mice::solve(1, 3, &oddsmith::Options::new())?.csv();
    /// assert_eq!(csv, "white,black,probability,exact,low,high\n1,3,0.5,1/2,,\n");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn csv(&self) -> String {
        csv([(self.white, self.black, &self.probability)])
    }
}

fn csv<'a>(bags: impl IntoIterator<Item = (u64, u64, &'a Figure)>) -> String {
    let headings = ["white", "black", "probability"].into_iter().chain(work::CSV_HEADINGS);
    let row = |(white, black, chance): (u64, u64, &Figure)| {
        [white.to_string(), black.to_string()].into_iter().chain(work::csv_cells(chance)).collect()
    };
    let headings: Vec<String> = headings.map(String::from).collect();
    text::csv([headings].into_iter().chain(bags.into_iter().map(row)))
}

fn simulate(white: u64, black: u64, series: (u64, u64), work: Work) -> Result<Figure, Error> {
    let play = |random: Random, meter: &Meter| {
        mice::play(white, black, random, meter).map_err(work::halted)
    };
    let counts = work.count(series, || play)?;
    Ok(work::share(counts.get(&true).copied().unwrap_or(0), series.0))
}
