//! Win rates as text that loses nothing, so that slices can be played in other processes.
//!
//! The text is JSON with a version. Keys may be added; the meaning of one never changes.

use oddsmith_mines::play::Score;
use serde_json::{Value, json};

use super::{Rules, WinRate};
use crate::Error;
use crate::mines::Curve;

impl WinRate {
    /// The whole result as text that [`WinRate::load`] reads, in this release or a later one.
    ///
    /// ```
    /// # use oddsmith::{Control, mines::{Board, Run, WinRate}};
    /// let played = Run::new(Board::BEGINNER, 10).weighted(true).play(&Control::new())?;
    /// assert_eq!(WinRate::load(&played.save())?, played);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn save(&self) -> String {
        let Rules { board, first_click, player, seed, weighted } = self.rules;
        let numbers: Vec<_> = self.numbers.iter().map(|games| (games.start, games.end)).collect();
        let saved = json!({
            "oddsmith_win_rate": 1, "board": board.to_string(), "player": player.to_string(),
            "first_click": first_click.to_string(), "seed": seed, "weighted": weighted,
            "numbers": numbers, "tally": self.score.to_string(),
        });
        saved.to_string()
    }

    /// Reads what [`WinRate::save`] wrote.
    ///
    /// ```
    /// assert!(oddsmith::mines::WinRate::load("{}").is_err());
    /// ```
    pub fn load(saved: &str) -> Result<WinRate, Error> {
        let rate = serde_json::from_str(saved).ok().and_then(|json| restore(&json));
        rate.ok_or_else(|| {
            Error::usage("the text is not a saved win rate, or is from a later release")
        })
    }
}

/// A curve of one row, to [merge](Curve::merge) others into.
impl From<WinRate> for Curve {
    fn from(row: WinRate) -> Curve {
        Curve::new(vec![row])
    }
}

fn restore(json: &Value) -> Option<WinRate> {
    (json["oddsmith_win_rate"] == 1).then_some(())?;
    let rules = Rules {
        board: json["board"].as_str()?.parse().ok()?,
        first_click: json["first_click"].as_str()?.parse().ok()?,
        player: json["player"].as_str()?.parse().ok()?,
        seed: json["seed"].as_u64()?,
        weighted: json["weighted"].as_bool()?,
    };
    let stretch = |ends: &Value| Some(ends[0].as_u64()?..ends[1].as_u64()?);
    let numbers: Vec<_> = json["numbers"].as_array()?.iter().map(stretch).collect::<Option<_>>()?;
    let score = Score::parse(json["tally"].as_str()?)?;
    let sound =
        numbers.iter().flat_map(|games| [games.start, games.end]).is_sorted_by(|a, b| a < b)
            && numbers.iter().map(|games| games.end - games.start).sum::<u64>() == score.games
            && score.games > 0;
    sound.then_some(WinRate { rules, numbers, score })
}
