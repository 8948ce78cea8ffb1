//! The results of runs.

mod saved;

use std::fmt;
use std::ops::Range;

use oddsmith_mines::play::{Estimate, Paired, Score};
use serde_json::{Value, json};

use super::run::Rules;
use super::{Board, FORMAT, Player, json_line};
use crate::text::{csv, grouped};
use crate::{Error, Figure};

/// How a player did in some games. It displays as a few lines of text.
///
/// ```
/// # use oddsmith::{Control, mines::{Board, Run}};
/// let result = Run::new(Board::BEGINNER, 100).play(&Control::new())?;
/// assert_eq!(result.win_rate().to_f64(), result.wins() as f64 / 100.0);
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WinRate {
    pub(super) rules: Rules,
    /// The games' numbers, in order and with no two stretches touching.
    numbers: Vec<Range<u64>>,
    score: Score,
}

impl WinRate {
    /// The board that was played.
    ///
    /// ```
    /// # use oddsmith::{Control, mines::{Board, Run}};
    /// assert_eq!(Run::new(Board::BEGINNER, 1).play(&Control::new())?.board(), Board::BEGINNER);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn board(&self) -> Board {
        self.rules.board
    }

    /// How many games were played.
    ///
    /// ```
    /// # use oddsmith::{Control, mines::{Board, Run}};
    /// assert_eq!(Run::new(Board::BEGINNER, 5).play(&Control::new())?.games(), 5);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn games(&self) -> u64 {
        self.score.games
    }

    /// How many were won on the boards as dealt, whether or not the run is weighted.
    ///
    /// ```
    /// # use oddsmith::{Control, mines::{Board, Run}};
    /// assert_eq!(Run::new(Board::new(3, 3, 8)?, 5).play(&Control::new())?.wins(), 5);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn wins(&self) -> u64 {
        self.score.wins
    }

    /// The win rate, with a 95% interval.
    ///
    /// ```
    /// # use oddsmith::{Control, mines::{Board, Run}};
    /// let (low, high) = Run::new(Board::BEGINNER, 100).play(&Control::new())?.win_rate().bounds().unwrap();
    /// assert!(high - low < 0.2);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn win_rate(&self) -> Figure {
        figure(self.estimate())
    }

    /// Adds another slice of the same run. Slices add up to exactly the whole run's result, in any order.
    ///
    /// ```
    /// # use oddsmith::{Control, mines::{Board, Run}};
    /// let (run, control) = (Run::new(Board::BEGINNER, 10).weighted(true), Control::new());
    /// let mut sum = run.first_game(10).play(&control)?;
    /// sum.merge(&run.play(&control)?)?;
    /// assert_eq!(sum, Run::new(Board::BEGINNER, 20).weighted(true).play(&control)?);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn merge(&mut self, other: &WinRate) -> Result<(), Error> {
        let mut numbers = [&self.numbers[..], &other.numbers].concat();
        numbers.sort_by_key(|stretch| stretch.start);
        if self.rules != other.rules {
            return Err(Error::usage("only slices of the same run can be merged"));
        } else if numbers.windows(2).any(|pair| pair[1].start < pair[0].end) {
            return Err(Error::usage("these slices have games in common"));
        }
        numbers.dedup_by(|next, stretch| {
            let touching = next.start == stretch.end;
            stretch.end = if touching { next.end } else { stretch.end };
            touching
        });
        self.numbers = numbers;
        self.score.merge(&other.score);
        Ok(())
    }

    /// One line of JSON, as `oddsmith mines play --format json` prints it.
    ///
    /// ```
    /// # use oddsmith::{Control, mines::{Board, Run}};
    /// assert!(Run::new(Board::BEGINNER, 5).play(&Control::new())?.json().contains(r#""games":5"#));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn json(&self) -> String {
        json_line(&self.fields())
    }

    /// A heading and one row.
    ///
    /// ```
    /// # use oddsmith::{Control, mines::{Board, Run}};
    /// let csv = Run::new(Board::BEGINNER, 5).play(&Control::new())?.csv();
    /// assert!(csv.starts_with("player,mines,games,wins,win_rate,low,high\nstrong,10,5,"));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn csv(&self) -> String {
        table([self])
    }

    pub(super) fn new(rules: Rules, first_game: u64, score: Score) -> WinRate {
        WinRate {
            rules,
            numbers: std::iter::once(first_game..first_game + score.games).collect(),
            score,
        }
    }

    pub(super) fn estimate(&self) -> Estimate {
        if self.rules.weighted { self.score.weighted() } else { self.score.plain() }
    }

    pub(super) fn fields(&self) -> Value {
        let Rules { board, first_click, player, seed, weighted } = self.rules;
        json!({
            "format": FORMAT,
            "games": self.games(),
            "wins": self.wins(),
            "win_rate": self.win_rate(),
            "estimator": if weighted { "weighted" } else { "plain" },
            "board": board.to_string(),
            "player": player.to_string(),
            "first_click": first_click.to_string(),
            "seed": seed,
            "first_game": self.numbers[0].start,
        })
    }

    /// The rate and the ends of its interval, as percentages.
    pub(super) fn percents(&self) -> [String; 3] {
        let Estimate { value, low, high } = self.estimate();
        let decimals = (1.5 - (100.0 * (high - low)).log10()).clamp(1.0, 6.0) as usize;
        [value, low, high].map(|share| match 100.0 * share {
            percent if percent > 0.0 && percent < 0.001 => format!("{percent:.2e}%"),
            percent if percent > 99.9 && percent < 100.0 => {
                Figure::bounded(share, share, share).percent(decimals)
            }
            percent => format!("{percent:.decimals$}%"),
        })
    }

    fn heading(&self) -> String {
        let Rules { board, first_click, seed, .. } = self.rules;
        format!(
            "{board}, {}; seed {seed}, from game {}",
            first_click.in_words(),
            self.numbers[0].start
        )
    }

    fn summary(&self) -> String {
        let ([value, low, high], wins, games) =
            (self.percents(), grouped(self.wins()), grouped(self.games()));
        let how = if self.rules.weighted { "weighted, the win rate is" } else { "the win rate is" };
        format!(
            "{} won {wins} of {games}; {how} {value} (95% interval {low} to {high})",
            self.rules.player
        )
    }
}

impl fmt::Display for WinRate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\n{}", self.heading(), self.summary())
    }
}

fn figure(estimate: Estimate) -> Figure {
    Figure::bounded(estimate.value, estimate.low, estimate.high)
}

pub(super) fn table<'a>(results: impl IntoIterator<Item = &'a WinRate>) -> String {
    let head =
        ["player", "mines", "games", "wins", "win_rate", "low", "high"].map(String::from).to_vec();
    let row = |result: &WinRate| {
        let Estimate { value, low, high } = result.estimate();
        let counts = [result.board().mines() as u64, result.games(), result.wins()]
            .map(|count| count.to_string());
        [
            &[result.rules.player.to_string()][..],
            &counts,
            &[value, low, high].map(|x| format!("{x:?}")),
        ]
        .concat()
    };
    csv([head].into_iter().chain(results.into_iter().map(row)))
}

/// Two players' results on the same boards. It displays as a few lines of text.
///
/// ```
/// # use oddsmith::{Control, mines::{Board, Player, Run}};
/// let comparison = Run::new(Board::BEGINNER, 20).compare(Player::Strong, &Control::new())?;
/// assert_eq!(comparison.difference().to_f64(), 0.0);
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    player: WinRate,
    rival: WinRate,
    difference: Estimate,
}

impl Comparison {
    /// The result of the run's own player.
    ///
    /// ```
    /// # use oddsmith::{Control, mines::{Board, Player, Run}};
    /// let run = Run::new(Board::BEGINNER, 20);
    /// assert_eq!(run.compare(Player::Greedy, &Control::new())?.player(), &run.play(&Control::new())?);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn player(&self) -> &WinRate {
        &self.player
    }

    /// The rival's result.
    ///
    /// ```
    /// # use oddsmith::{Control, mines::{Board, Player, Run}};
    /// assert_eq!(Run::new(Board::BEGINNER, 9).compare(Player::Fast, &Control::new())?.rival().games(), 9);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn rival(&self) -> &WinRate {
        &self.rival
    }

    /// The player's win rate less the rival's, with a 95% interval.
    ///
    /// ```
    /// # use oddsmith::{Control, mines::{Board, Player, Run}};
    /// let comparison = Run::new(Board::BEGINNER, 100).compare(Player::Fast, &Control::new())?;
    /// assert!(comparison.difference().to_f64().abs() < 0.1);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn difference(&self) -> Figure {
        figure(self.difference)
    }

    /// One line of JSON: the player's result, with `rival` and `difference` added.
    ///
    /// ```
    /// # use oddsmith::{Control, mines::{Board, Player, Run}};
    /// let json = Run::new(Board::BEGINNER, 5).compare(Player::Fast, &Control::new())?.json();
    /// assert!(json.contains(r#""rival":{"player":"fast""#));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn json(&self) -> String {
        let (mut json, rival) = (self.player.fields(), &self.rival);
        json["rival"] = json!({"player": rival.rules.player.to_string(), "wins": rival.wins(), "win_rate": rival.win_rate()});
        json["difference"] = json!(self.difference());
        json_line(&json)
    }

    /// A heading and a row for each player.
    ///
    /// ```
    /// # use oddsmith::{Control, mines::{Board, Player, Run}};
    /// let csv = Run::new(Board::BEGINNER, 5).compare(Player::Fast, &Control::new())?.csv();
    /// assert_eq!(csv.lines().count(), 3);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn csv(&self) -> String {
        table([&self.player, &self.rival])
    }

    pub(super) fn new(rules: Rules, rival: Player, first_game: u64, paired: &Paired) -> Comparison {
        Comparison {
            player: WinRate::new(rules, first_game, paired.first.clone()),
            rival: WinRate::new(
                Rules { player: rival, ..rules },
                first_game,
                paired.second.clone(),
            ),
            difference: paired.difference(),
        }
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Estimate { value, low, high } = self.difference;
        let [value, low, high] = [value, low, high].map(|share| match 100.0 * share {
            points if points != 0.0 && points.abs() < 0.005 => format!("{points:+.1e}"),
            points => format!("{points:+.2}"),
        });
        writeln!(f, "{}{}", self.player, self.rival.summary())?;
        writeln!(
            f,
            "on the same boards the difference is {value} points (95% interval {low} to {high})"
        )
    }
}
