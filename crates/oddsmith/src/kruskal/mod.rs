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
mod powers;
mod row;
mod starts;
mod sweep;

use oddsmith_core::{Exact, Float, Meter, Random};
use serde_json::{Value as Json, json};

pub use answer::Answer;
pub use drawing::{Drawing, worksheet};
pub use matrix::Matrix;
pub use meetings::{Meeting, Meetings};
pub use row::Row;
use starts::Starts;

use crate::dist::Arithmetic;
use crate::work::{self, Map, Work};
use crate::{Dist, Error, Mode, Options, text};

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
    dice: u64,
    pips: u32,
    starts: Starts,
}

impl Count {
    /// A row of so many dice, up to 10¹⁵, that show 1 to `pips`, up to 1000. Each player starts on
    /// one of the first five, or anywhere in a shorter row.
    ///
    /// ```
    /// let count = oddsmith::kruskal::Count::new(50, 6);
    /// ```
    pub fn new(dice: u64, pips: u32) -> Count {
        Count { dice, pips, starts: Starts::Within(dice.min(5)) }
    }

    /// Each player starts on one of the first so many dice, up to 1000, at random.
    ///
    /// ```
    /// let count = oddsmith::kruskal::Count::new(52, 10).start_within(10);
    /// ```
    pub fn start_within(self, dice: u64) -> Count {
        Count { starts: Starts::Within(dice), ..self }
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
        Count { starts: Starts::At(first, second), ..self }
    }

    /// One player starts from 0 and the other from a roll.
    ///
    /// ```
    /// let scoring_game = oddsmith::kruskal::Count::new(120, 6).start_one_roll_apart();
    /// ```
    pub fn start_one_roll_apart(self) -> Count {
        Count { starts: Starts::OneRollApart, ..self }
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
        Count { starts: Starts::From(pairs.clone()), ..self }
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
            _ => work.solve(
                |meter| powers::exactly(self, work, meter),
                |meter| powers::in_floats(self, meter),
            )?,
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
        if self.dice > 1_000_000 {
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

    fn checked<'a>(&self, options: &'a Options) -> Result<Work<'a>, Error> {
        check_pips(self.pips, MOST_PIPS)?;
        match self.starts {
            _ if self.dice > MOST_DICE => Err(Error::limit("a row may have 10^15 dice", "")),
            Starts::Within(_) if self.dice == 0 => Err(Error::usage("a row needs at least 1 die")),
            Starts::Within(0) => Err(Error::usage("the players need at least 1 die to start on")),
            Starts::Within(within) if within > self.dice => Err(Error::usage(format!(
                "the players cannot start within the first {within} dice of a row of {}",
                self.dice
            ))),
            Starts::Within(within) if within > MOST_START => {
                Err(Error::limit("the players may start within the first 1,000 dice", ""))
            }
            Starts::From(ref pairs) if !pairs.is_exact() => {
                Err(Error::usage("the chances of the starts must be exact"))
            }
            _ => options.work(),
        }
    }

    /// Each pair of starts, the lower first, with its chance. All misses off the row are one pair.
    fn starts<W: Arithmetic>(&self) -> Vec<((u64, u64), W)> {
        let off = self.dice + 1;
        let place = |a: u64, b: u64| if a.max(b) < off { (a.min(b), a.max(b)) } else { (off, off) };
        self.starts
            .chances(self.pips)
            .into_iter()
            .map(|((a, b), chance)| (place(a, b), chance))
            .collect()
    }

    /// Rolls every die of a row, as far as the players' first common one.
    fn simulate(&self, series: (u64, u64), work: Work) -> Result<Map<Option<u64>, u64>, Error> {
        let pips = u64::from(self.pips);
        let play = |mut random: Random, meter: &Meter| {
            let (mut a, mut b) = self.starts.draw(pips, &mut random);
            let mut position = a.min(b);
            while a.max(b) <= self.dice {
                if a == b {
                    return Ok(Some(a));
                }
                meter.spend(3).map_err(work::halted)?;
                let die = 1 + random.below(pips);
                a += if a == position { die } else { 0 };
                b += if b == position { die } else { 0 };
                position += 1;
            }
            Ok(None)
        };
        work.count(series, || play)
    }

    /// The question in words.
    fn title(&self) -> String {
        let starts = match self.starts {
            Starts::Within(within) => format!("starts among the first {within}"),
            Starts::At(a, b) => format!("starts {a} and {b}"),
            Starts::OneRollApart => "starts 0 and one roll".into(),
            Starts::From(_) => "starts as given".into(),
        };
        let dice = if self.dice == 1 { "die" } else { "dice" };
        format!("{} {dice} of 1 to {} pips, {starts}", text::grouped(self.dice), self.pips)
    }

    /// One line of JSON: the question, and then these fields.
    fn json(&self, mode: Mode, fields: impl IntoIterator<Item = (&'static str, Json)>) -> String {
        let mut object = json!({"dice": self.dice, "pips": self.pips});
        match self.starts {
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
