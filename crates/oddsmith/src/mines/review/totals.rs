//! The reviews of many games, added up.

use std::fmt;

use serde_json::{Value, json};

use super::{Guess, Review, Verdict};
use crate::mines::grid::percent;
use crate::mines::{FORMAT, json_line};
use crate::text::{Align, columns, csv, for_spreadsheet};

/// Reviews under the names of their files. It displays as a row for each, and the totals.
///
/// ```
/// # use oddsmith::{Control, mines::{Action, Layout, Move, Replay, Reviews, Verdict}};
/// let click = Move { action: Action::Open, cell: (1, 0), seconds: 0.0 };
/// let review = Replay::new(Layout::new(2, 1, &[(0, 0)])?, [click])?.review(&Control::new())?;
/// let reviews: Reviews = [("first.avf".to_owned(), review)].into_iter().collect();
/// assert_eq!(reviews.with_verdict(Verdict::Won), 1);
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Reviews(Vec<(String, Review)>);

impl FromIterator<(String, Review)> for Reviews {
    fn from_iter<I: IntoIterator<Item = (String, Review)>>(games: I) -> Reviews {
        Reviews(games.into_iter().collect())
    }
}

impl Reviews {
    /// Each name with its review.
    pub fn games(&self) -> &[(String, Review)] {
        &self.0
    }

    /// How many games got this verdict.
    pub fn with_verdict(&self, verdict: Verdict) -> usize {
        self.0.iter().filter(|(_, review)| review.verdict() == verdict).count()
    }

    /// The sum of all the guesses' risks: how many of these games average luck would have lost.
    pub fn expected_losses(&self) -> f64 {
        let guesses = self.0.iter().flat_map(|(_, review)| review.guesses());
        guesses.fold(0.0, |sum, guess| sum + guess.mine_probability)
    }

    /// One line of JSON, as `oddsmith mines review FOLDER --format json` prints it.
    pub fn json(&self) -> String {
        let game = |(file, review): &(String, Review)| {
            let mut fields = review.fields();
            fields["file"] = file.as_str().into();
            fields
        };
        let [guesses, needless, mistakes] = self.guess_counts();
        let totals = json!({
            "games": self.0.len(),
            "won": self.with_verdict(Verdict::Won),
            "lost_to_luck": self.with_verdict(Verdict::Luck),
            "lost_to_mistakes": self.with_verdict(Verdict::Mistake),
            "unfinished": self.with_verdict(Verdict::Unfinished),
            "guesses": guesses,
            "needless": needless,
            "mistakes": mistakes,
            "expected_losses": self.expected_losses(),
        });
        let games: Vec<Value> = self.0.iter().map(game).collect();
        json_line(&json!({"format": FORMAT, "totals": totals, "games": games}))
    }

    /// A row for each game.
    pub fn csv(&self) -> String {
        csv(self.rows(for_spreadsheet, |survival| format!("{survival:?}")))
    }

    fn rows(&self, text: fn(&str) -> String, chance: fn(f64) -> String) -> Vec<Vec<String>> {
        let head = "file,player,board,verdict,seconds,guesses,needless,mistakes,survival";
        let row = |(file, review): &(String, Review)| {
            let replay = review.replay();
            let mut row =
                vec![text(file), text(replay.player()), replay.layout().board().to_string()];
            row.extend([review.verdict().to_string(), format!("{:.3}", replay.seconds())]);
            row.extend(KINDS.map(|kind| review.count(kind).to_string()));
            row.push(chance(review.survival()));
            row
        };
        [head.split(',').map(String::from).collect()]
            .into_iter()
            .chain(self.0.iter().map(row))
            .collect()
    }

    fn guess_counts(&self) -> [usize; 3] {
        KINDS.map(|kind| self.0.iter().map(|(_, review)| review.count(kind)).sum())
    }
}

/// All guesses, the needless ones and the mistakes.
const KINDS: [fn(&Guess) -> bool; 3] = [|_| true, |guess| guess.needless, |guess| guess.mistake];

impl fmt::Display for Reviews {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [won, luck, mistake, unfinished] =
            [Verdict::Won, Verdict::Luck, Verdict::Mistake, Verdict::Unfinished]
                .map(|verdict| self.with_verdict(verdict));
        let [guesses, needless, mistakes] = self.guess_counts();
        writeln!(f, "{}", columns(&self.rows(str::to_owned, percent), &[Align::Left; 4]))?;
        writeln!(
            f,
            "Games: {}, won: {won}, lost to luck: {luck}, lost to a mistake: {mistake}, unfinished: {unfinished}.",
            self.0.len()
        )?;
        writeln!(f, "Guesses: {guesses}, needless: {needless}, mistakes: {mistakes}.")?;
        writeln!(
            f,
            "Mines hit: {}, where average luck on these guesses would hit {:.1}.",
            luck + mistake,
            self.expected_losses()
        )
    }
}
