//! The Kruskal count.
//!
//! A row of dice lies on the table. A player starts on one of the first few and hops on by the pips
//! of the die they stand on, stopping before they would leave the row. Two players nearly always
//! stop on the same die.
//!
//! ```
//! use oddsmith::{Options, kruskal::Count};
//!
//! let answer = Count::new(50, 6).start_within(5).solve(&Options::new())?;
//! assert_eq!(format!("{:.12}", answer.probability()), "0.991540441334");
//! # Ok::<(), oddsmith::Error>(())
//! ```
//!
//! It is also a scoring game: the lower score adds a roll, equal scores meet, and a score above the
//! number of dice misses. A [`Count`]'s positions are those scores, so the first die is 1. A
//! [`Row`] is indexed from 0, like a slice. All reports number the dice from 1.

mod answer;
mod drawing;
mod matrix;
mod meetings;
mod row;

use oddsmith_classics::kruskal::{Rules, Starts};
use oddsmith_core::{Exact, Float, Halt, Meter, Weight};
use serde_json::{Value as Json, json};

pub use answer::Answer;
pub use drawing::{Drawing, worksheet};
pub use matrix::Matrix;
pub use meetings::{Meeting, Meetings};
pub use row::Row;

use crate::figure::{Round, Scaled, Trust};
use crate::work::{self, Map, Work};
use crate::{Dist, Error, Figure, Fraction, Mode, Options, text};

const MOST_DICE: u64 = 1_000_000_000_000_000;
const MOST_PIPS: u32 = 1000;
const MOST_START: u64 = 1000;

/// The question: how long the row is, what dice it is made of, and where the players start.
///
/// ```
/// use oddsmith::{Options, kruskal::Count};
///
/// let answer = Count::new(6, 6).start_one_roll_apart().solve(&Options::new())?;
/// assert_eq!(answer.probability().to_string(), "3367/8748");
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Count {
    rules: Rules,
    /// They were given in floats, which is refused when the count is solved.
    inexact_starts: bool,
}

impl Count {
    /// A row of so many dice, up to 10¹⁵, that show 1 to `pips`, up to 1000. Each player starts on
    /// one of the first five, or anywhere in a shorter row.
    ///
    /// ```
    /// let count = oddsmith::kruskal::Count::new(50, 6);
    /// ```
    pub fn new(dice: u64, pips: u32) -> Count {
        Count {
            rules: Rules { dice, pips, starts: Starts::Within(dice.min(5)) },
            inexact_starts: false,
        }
    }

    /// Each player starts on one of the first so many dice, up to 1000, at random.
    ///
    /// ```
    /// let count = oddsmith::kruskal::Count::new(52, 10).start_within(10);
    /// ```
    pub fn start_within(self, dice: u64) -> Count {
        self.with_starts(Starts::Within(dice))
    }

    /// The players start from these scores.
    ///
    /// ```
    /// # use oddsmith::{Options, kruskal::Count};
    /// let answer = Count::new(2, 6).start_at(1, 2).solve(&Options::new())?;
    /// assert_eq!(answer.probability().to_string(), "1/6");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn start_at(self, first: u64, second: u64) -> Count {
        self.with_starts(Starts::At(first, second))
    }

    /// One player starts from 0 and the other from a roll.
    ///
    /// ```
    /// let scoring_game = oddsmith::kruskal::Count::new(120, 6).start_one_roll_apart();
    /// ```
    pub fn start_one_roll_apart(self) -> Count {
        self.with_starts(Starts::OneRollApart)
    }

    /// The players start from a pair of scores that is random. Its chances must be exact.
    ///
    /// ```
    /// # use oddsmith::{Dist, Options, kruskal::Count};
    /// let starts = Dist::uniform([(1, 1), (1, 2)])?;
    /// let answer = Count::new(2, 6).start_from(&starts).solve(&Options::new())?;
    /// assert_eq!(answer.probability().to_string(), "7/12");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn start_from(self, pairs: &Dist<(u64, u64)>) -> Count {
        let exact =
            pairs.iter().filter_map(|(&pair, chance)| Some((pair, chance.exact()?.0.clone())));
        Count {
            inexact_starts: !pairs.is_exact(),
            ..self.with_starts(Starts::From(exact.collect()))
        }
    }

    /// The chances that the players meet and that they miss. Floats take the same time for any
    /// long row, and a simulation rolls real rows.
    ///
    /// ```
    /// # use oddsmith::{Options, kruskal::Count};
    /// let answer = Count::new(1_000_000, 6).solve(&Options::new())?;
    /// assert!(answer.miss().decimal(3).contains("e-"));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn solve(&self, options: &Options) -> Result<Answer, Error> {
        let work = self.checked(options)?;
        let ([probability, miss], mode) = match work.mode {
            Mode::Simulate { plays, seed } => {
                let missed = self.simulate((plays, seed), work)?.get(&None).copied().unwrap_or(0);
                ([work::share(plays - missed, plays), work::share(missed, plays)], work.mode)
            }
            _ => work.solve(|meter| self.exactly(work, meter), |meter| self.in_floats(meter))?,
        };
        Ok(Answer { count: self.clone(), mode, probability, miss })
    }

    /// The chance of meeting at each position, for a row of at most a million dice.
    ///
    /// ```
    /// # use oddsmith::{Options, kruskal::Count};
    /// let meetings = Count::new(50, 6).meetings(&Options::new())?;
    /// assert_eq!(meetings.rows()[0].probability.to_string(), "1/25");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn meetings(&self, options: &Options) -> Result<Meetings, Error> {
        let work = self.checked(options)?;
        if self.rules.dice > 1_000_000 {
            return Err(Error::limit("the table may have 1,000,000 positions", "use fewer dice"));
        } else if let Mode::Simulate { plays, seed } = work.mode {
            return Ok(Meetings::counted(self, self.simulate((plays, seed), work)?, work.mode));
        }
        let (meetings, _) = work.solve(
            |meter| Meetings::solved::<Exact>(self, work.exact_mode(), work, meter),
            |meter| Meetings::solved::<Float>(self, Mode::Float, work, meter),
        )?;
        Ok(meetings)
    }

    fn with_starts(self, starts: Starts) -> Count {
        Count { rules: Rules { starts, ..self.rules }, inexact_starts: false }
    }

    /// The chances of meeting and of missing.
    fn exactly(&self, work: Work, meter: &Meter) -> Result<[Figure; 2], Halt> {
        let miss = Fraction(self.rules.miss_exactly(meter)?);
        let meet = Fraction::ONE - &miss;
        Ok([work::reduced(meet.into(), work.mode)?, work::reduced(miss.into(), work.mode)?])
    }

    fn in_floats(&self, meter: &Meter) -> Result<[Figure; 2], Halt> {
        let value = Scaled::from(self.rules.miss_in_floats(meter)?);
        let [low, high] = [Round::Down, Round::Up].map(|round| value.product(Scaled::ONE, round));
        let high = if high > Scaled::ONE { Scaled::ONE } else { high };
        let mut meet = Float::one();
        meet.sub(&Float::around(value.to_wide(), value.times(f64::EPSILON).to_wide()));
        Ok([work::chance(&meet), Figure(Trust::Bounded { value, low, high })])
    }

    fn checked<'a>(&self, options: &'a Options) -> Result<Work<'a>, Error> {
        check_pips(self.rules.pips, MOST_PIPS)?;
        match self.rules.starts {
            _ if self.rules.dice > MOST_DICE => Err(Error::limit("a row may have 10^15 dice", "")),
            Starts::Within(_) if self.rules.dice == 0 => {
                Err(Error::usage("a row needs at least 1 die"))
            }
            Starts::Within(0) => Err(Error::usage("the players need at least 1 die to start on")),
            Starts::Within(within) if within > self.rules.dice => Err(Error::usage(format!(
                "the players cannot start within the first {within} dice of a row of {}",
                self.rules.dice
            ))),
            Starts::Within(within) if within > MOST_START => {
                Err(Error::limit("the players may start within the first 1,000 dice", ""))
            }
            _ if self.inexact_starts => {
                Err(Error::usage("the chances of the starts must be exact"))
            }
            _ => options.work(),
        }
    }

    /// How often the players meet at each position, and how often at none.
    fn simulate(&self, series: (u64, u64), work: Work) -> Result<Map<Option<u64>, u64>, Error> {
        let play = |random, meter: &Meter| self.rules.play(random, meter).map_err(work::halted);
        work.count(series, || play)
    }

    /// The question in words.
    fn title(&self) -> String {
        let starts = match self.rules.starts {
            Starts::Within(within) => format!("starts among the first {within}"),
            Starts::At(a, b) => format!("starts {a} and {b}"),
            Starts::OneRollApart => "starts 0 and one roll".into(),
            Starts::From(_) => "starts as given".into(),
        };
        let dice = if self.rules.dice == 1 { "die" } else { "dice" };
        format!(
            "{} {dice} of 1 to {} pips, {starts}",
            text::grouped(self.rules.dice),
            self.rules.pips
        )
    }

    /// One line of JSON: the question, and then these fields.
    fn json(&self, mode: Mode, fields: impl IntoIterator<Item = (&'static str, Json)>) -> String {
        let mut object = json!({"dice": self.rules.dice, "pips": self.rules.pips});
        match self.rules.starts {
            Starts::Within(within) => object["start_within"] = json!(within),
            Starts::At(a, b) => object["starts"] = json!([a, b]),
            Starts::OneRollApart => object["one_roll_apart"] = json!(true),
            Starts::From(_) => {}
        }
        fields.into_iter().for_each(|(name, value)| object[name] = value);
        work::json_line(mode, object)
    }
}

fn check_pips(pips: u32, most: u32) -> Result<(), Error> {
    match pips {
        0 => Err(Error::usage("a die needs at least 1 pip")),
        _ if pips > most => Err(Error::limit(format!("a die may have {most} pips here"), "")),
        _ => Ok(()),
    }
}
