//! A review as JSON, as CSV and in words.

use std::fmt;

use oddsmith_mines::Point;
use serde_json::{Value, json};

use super::{Guess, Review, Verdict};
use crate::mines::grid::{self, percent};
use crate::mines::{FORMAT, Method, Position, State, json_line};
use crate::text::{Align, columns, csv, for_terminal};
use crate::{Control, Error};

impl Review {
    /// One line of JSON, as `oddsmith mines review --format json` prints it.
    pub fn json(&self) -> String {
        json_line(&self.fields())
    }

    /// A row for each guess.
    pub fn csv(&self) -> String {
        let head =
            "seconds,x,y,mine_probability,needless,best_x,best_y,win_chance_lost,low,high,mistake";
        let row = |guess: &Guess| {
            let ([lost, low, high], (x, y), (best_x, best_y)) =
                (guess.cost(), guess.cell, guess.best);
            let Guess { seconds, mine_probability: risk, needless, mistake, .. } = guess;
            let row =
                json!([seconds, x, y, risk, needless, best_x, best_y, lost, low, high, mistake]);
            row.as_array().into_iter().flatten().map(Value::to_string).collect::<Vec<_>>()
        };
        csv([head.split(',').map(String::from).collect()]
            .into_iter()
            .chain(self.guesses.iter().map(row)))
    }

    /// A table of the guesses, the proofs that the player missed, and the verdict.
    pub fn render(&self) -> String {
        let (replay, mut text) = (&self.replay, String::new());
        let by = match replay.player() {
            "" => String::new(),
            name => format!(", played by {}", for_terminal(name)),
        };
        let end = match replay.state() {
            State::Won => "won in",
            State::Lost => "lost after",
            State::Playing => "unfinished after",
        };
        let (layout, seconds) = (replay.layout(), replay.seconds());
        text += &format!("{}{by}: {end} {seconds} s; 3BV {}\n\n", layout.board(), layout.bbbv());
        let head = ["guess", "seconds", "cell", "risk", "best", "points given away", ""];
        let row = |(number, guess): (usize, &Guess)| {
            let best = if guess.best == guess.cell { "the same".into() } else { name(guess.best) };
            vec![
                number.to_string(),
                format!("{:.2}", guess.seconds),
                name(guess.cell),
                percent(guess.mine_probability),
                best + if guess.needless { " (safe)" } else { "" },
                guess.points(),
                if guess.mistake { "mistake" } else { "" }.into(),
            ]
        };
        if !self.guesses.is_empty() {
            let rows = [head.map(String::from).to_vec()]
                .into_iter()
                .chain((1..).zip(&self.guesses).map(row));
            let aligns = [[Align::Right; 4], [Align::Left; 4]].concat();
            text += &(columns(&rows.collect::<Vec<_>>(), &aligns) + "\n");
        }
        let missed = (1..).zip(&self.guesses).filter(|(_, guess)| guess.needless);
        let proofs: String = missed
            .map(|(number, guess)| format!("Guess {number}: {}\n", self.proof(guess)))
            .collect();
        let gap = if proofs.is_empty() { "" } else { "\n" };
        format!("{text}{proofs}{gap}{}\n", self.conclusion())
    }

    /// The board as a guess found it, with each cell's risk and with ANSI colours if asked. The guess,
    /// the best click and its clues are marked.
    pub fn render_guess(
        &self,
        guess: &Guess,
        colour: bool,
        control: &Control,
    ) -> Result<String, Error> {
        let position: Position = self.replay.position_after(guess.moves_before).without_flags();
        let analysis = position.analyze_with(Method::Auto, control)?;
        let marked = [&guess.clues[..], &[guess.cell, guess.best]].concat();
        let board = grid::draw(&position, Some(&analysis), &marked, colour);
        Ok(format!("{board}\n{}\n", self.comment(guess)))
    }

    /// What a coach would say of one of its guesses.
    pub fn comment(&self, guess: &Guess) -> String {
        let (cell, best) = (name(guess.cell), name(guess.best));
        let chord =
            self.replay.0.moves.get(guess.moves_before).filter(|step| step.point != guess.cell);
        let what = chord.map_or(cell.clone(), |step| format!("The chord on {}", name(step.point)));
        let risk = match guess.mine_probability {
            1.0 => format!("{what} was sure to hit a mine."),
            risk => format!("{what} had a risk of {}.", percent(risk)),
        };
        let better = match guess.needless {
            true => self.proof(guess),
            false if guess.best == guess.cell && chord.is_none() => {
                return format!("{risk} No cell was safe, and this was the best guess.");
            }
            false => format!("No cell was safe, and the best guess was {best}."),
        };
        match guess.cost() {
            [.., 0.0] => format!("{risk} {better} Still, the move gave nothing away."),
            _ => {
                format!("{risk} {better} Points of winning chance given away: {}.", guess.points())
            }
        }
    }

    /// The verdict in words.
    pub fn conclusion(&self) -> String {
        let opening = match (self.verdict(), self.guesses.last()) {
            (Verdict::Won, None) => return "Won without a guess.".into(),
            (_, None) => return "Unfinished, with no guess so far.".into(),
            (Verdict::Won, _) => "Won.".into(),
            (Verdict::Unfinished, _) => "Unfinished.".into(),
            (Verdict::Luck, Some(last)) => {
                let why = match last.needless {
                    true => "waiting would hardly have helped",
                    false if last.best == last.cell => "no guess was better",
                    false => "no cell was safe",
                };
                format!(
                    "Lost to luck: the last move had a risk of {}, and {why}.",
                    percent(last.mine_probability)
                )
            }
            (Verdict::Mistake, Some(last)) => match (last.mine_probability, last.needless) {
                (1.0, _) => "Lost to a mistake: the last move was sure to hit a mine.".into(),
                (_, true) => format!("Lost to a mistake: {} was safe.", name(last.best)),
                (_, false) => {
                    format!("Lost to a mistake: {} was a clearly better guess.", name(last.best))
                }
            },
        };
        format!(
            "{opening}\nGuesses: {}, needless: {}, mistakes: {}. The chance of surviving them all was {}.",
            self.guesses.len(),
            self.count(|guess| guess.needless),
            self.count(|guess| guess.mistake),
            percent(self.survival())
        )
    }

    fn proof(&self, guess: &Guess) -> String {
        let layout = &self.replay.0.layout;
        let clue =
            |&at: &Point| format!("the {} at {}", layout.number(layout.shape.cell(at)), name(at));
        let mut grounds: Vec<String> = guess.clues.iter().map(clue).collect();
        grounds.extend(guess.uses_total.then(|| format!("the total of {}", layout.shape.mines)));
        let best = name(guess.best);
        match &grounds[..] {
            [] => format!("{best} was safe."),
            [only] => format!("{best} was safe, by {only}."),
            [others @ .., last] => format!("{best} was safe, by {} and {last}.", others.join(", ")),
        }
    }

    pub(super) fn fields(&self) -> Value {
        let guess = |guess: &Guess| {
            json!({
                "cell": guess.cell,
                "seconds": guess.seconds,
                "mine_probability": guess.mine_probability,
                "needless": guess.needless,
                "best": guess.best,
                "win_chance_lost": guess.win_chance_lost,
                "mistake": guess.mistake,
                "clues": guess.clues,
                "uses_total": guess.uses_total,
            })
        };
        let (replay, layout) = (&self.replay, self.replay.layout());
        json!({
            "format": FORMAT,
            "width": layout.board().width(),
            "height": layout.board().height(),
            "mines": layout.mines(),
            "player": replay.player(),
            "won": replay.state() == State::Won,
            "seconds": replay.seconds(),
            "bbbv": layout.bbbv(),
            "survival": self.survival(),
            "verdict": self.verdict().to_string(),
            "guesses": self.guesses.iter().map(guess).collect::<Vec<_>>(),
        })
    }
}

impl Guess {
    /// The chance lost, and the ends of its interval.
    fn cost(&self) -> [f64; 3] {
        let lost = self.win_chance_lost.to_f64();
        let estimated =
            self.win_chance_lost.bounds().filter(|_| self.win_chance_lost.exact().is_none());
        let (low, high) = estimated.unwrap_or((lost, lost));
        [lost, low, high]
    }

    /// The same in percentage points, with the interval rounded outwards.
    fn points(&self) -> String {
        let [lost, low, high] = self.cost().map(|chance| 100.0 * chance);
        let (from, to) = ((10.0 * low).floor() / 10.0, (10.0 * high).ceil() / 10.0);
        match self.win_chance_lost.exact() {
            Some(_) if lost == 0.0 => "none".into(),
            Some(_) => format!("{lost:.2}"),
            // Nothing was played out, so the middle of the bounds is no estimate.
            None if low == 0.0 && 2.0 * lost == high && high == 100.0 * self.mine_probability => {
                format!("at most {to:.1}")
            }
            None => format!("{lost:.1} ({from:.1} to {to:.1})"),
        }
    }
}

impl fmt::Display for Review {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render())
    }
}

fn name((x, y): Point) -> String {
    format!("{x},{y}")
}
