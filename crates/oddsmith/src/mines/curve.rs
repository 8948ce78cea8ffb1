//! Win rate against the number of mines.

use std::fmt;

use oddsmith_mines::play as engine;
use serde_json::json;

use super::run::Rules;
use super::{Board, FORMAT, WinRate, json_line, win_rate};
use crate::chart::{self, Frame, Line, Point};
use crate::text::{columns, grouped};
use crate::{Error, Figure};

/// A win rate for each number of mines. It displays as a table.
///
/// ```
/// # use oddsmith::{Control, mines::{Board, Run}};
/// let curve = Run::new(Board::new(4, 4, 0)?, 50).weighted(true).sweep([2, 6], &Control::new())?;
/// assert!(curve.rows()[0].win_rate().to_f64() > curve.rows()[1].win_rate().to_f64());
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    /// Never empty.
    rows: Vec<WinRate>,
    fit: Option<Fit>,
}

impl Curve {
    /// The results, in the order in which they were asked for.
    ///
    /// ```
    /// # use oddsmith::{Control, mines::{Board, Run}};
    /// assert_eq!(Run::new(Board::BEGINNER, 1).sweep(1..=5, &Control::new())?.rows().len(), 5);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn rows(&self) -> &[WinRate] {
        &self.rows
    }

    /// Adds another slice of the same curve: further games, or further numbers of mines. Any fit is dropped.
    ///
    /// ```
    /// # use oddsmith::{Control, mines::{Board, Run}};
    /// let (run, control) = (Run::new(Board::BEGINNER, 5), Control::new());
    /// let mut curve = run.sweep([8], &control)?;
    /// curve.merge(&run.first_game(5).sweep([8, 9], &control)?)?;
    /// curve.merge(&run.sweep([9], &control)?)?;
    /// assert_eq!(curve, Run::new(Board::BEGINNER, 10).sweep([8, 9], &control)?);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn merge(&mut self, other: &Curve) -> Result<(), Error> {
        let (own, theirs) = (self.rows[0].rules, other.rows[0].rules);
        let size = |board: Board| (board.width(), board.height());
        if size(own.board) != size(theirs.board) || own != (Rules { board: own.board, ..theirs }) {
            return Err(Error::usage("only slices of the same curve can be merged"));
        }
        let mut rows = self.rows.clone();
        for row in &other.rows {
            match rows.iter_mut().find(|known| known.board() == row.board()) {
                Some(known) => known.merge(row)?,
                None => rows.push(row.clone()),
            }
        }
        *self = Curve::new(rows);
        Ok(())
    }

    /// Fits a short formula, which the reports then show. It takes three rows with mines and a rate above 0.
    ///
    /// ```
    /// # use oddsmith::{Control, mines::{Board, Run}};
    /// let mut curve = Run::new(Board::new(4, 4, 0)?, 50).weighted(true).sweep(2..=6, &Control::new())?;
    /// assert_eq!(curve.fit().unwrap().mines(), 2..=6);
    /// assert!(curve.json().contains("formula"));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn fit(&mut self) -> Option<&Fit> {
        // With no mine, or one safe cell, the game is won at the first click and lies on no smooth curve.
        let usable = |row: &&WinRate| {
            row.estimate().value > 0.0
                && (1..row.board().0.area().saturating_sub(1)).contains(&row.board().mines())
        };
        let rows = self.rows.iter().filter(usable);
        let points: Vec<_> =
            rows.clone().map(|row| (row.board().0.density(), row.estimate())).collect();
        let mines = rows.map(|row| row.board().mines());
        let (least, most, cells) =
            (mines.clone().min()?, mines.max()?, self.rows[0].board().0.area());
        self.fit = engine::Fit::new(&points).map(|found| Fit { found, least, most, cells });
        self.fit.as_ref()
    }

    /// One line of JSON, as `oddsmith mines sweep --format json` prints it.
    ///
    /// ```
    /// # use oddsmith::{Control, mines::{Board, Run}};
    /// let json = Run::new(Board::BEGINNER, 1).sweep([3], &Control::new())?.json();
    /// assert!(json.starts_with(r#"{"format":1,"rows":[{"mines":3,"win_rate":"#));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn json(&self) -> String {
        let row = |row: &WinRate| json!({"mines": row.board().mines(), "win_rate": row.win_rate(), "games": row.games(), "wins": row.wins()});
        let mut json =
            json!({"format": FORMAT, "rows": self.rows.iter().map(row).collect::<Vec<_>>()});
        json["size"] = self.size().into();
        let first = self.rows[0].fields();
        for key in ["estimator", "player", "first_click", "seed", "first_game"] {
            json[key] = first[key].clone();
        }
        if let Some(fit) = &self.fit {
            json["fit"] = json!({"formula": fit.to_string(), "mines": [fit.least, fit.most], "worst_error": fit.worst_error()});
        }
        json_line(&json)
    }

    /// A heading and a row for each number of mines.
    ///
    /// ```
    /// # use oddsmith::{Control, mines::{Board, Run}};
    /// assert_eq!(Run::new(Board::BEGINNER, 1).sweep(1..=5, &Control::new())?.csv().lines().count(), 6);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn csv(&self) -> String {
        win_rate::table(&self.rows)
    }

    /// The curve on a logarithmic scale, with its intervals.
    ///
    /// ```
    /// # use oddsmith::{Control, mines::{Board, Run}};
    /// assert!(Run::new(Board::BEGINNER, 5).sweep(1..=5, &Control::new())?.svg().contains("<polyline"));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn svg(&self) -> String {
        let mut points: Vec<Point> = self
            .rows
            .iter()
            .map(|row| Point::of(row.board().mines() as f64, &row.win_rate()))
            .collect();
        points.sort_by(|a, b| a.x.total_cmp(&b.x));
        let mut lines = vec![Line { name: "played".into(), points }];
        if let Some(fit) = &self.fit {
            let points =
                fit.mines().map(|mines| Point::new(mines as f64, fit.win_rate(mines))).collect();
            lines.push(Line { name: "formula".into(), points });
        }
        let (x_label, y_label) = ("mines".into(), "win rate".into());
        let frame =
            Frame { title: self.heading(), x_label, y_label, log: true, ..Frame::default() };
        chart::document(&[chart::lines(&frame, &lines)])
    }

    pub(super) fn new(rows: Vec<WinRate>) -> Curve {
        Curve { rows, fit: None }
    }

    fn size(&self) -> String {
        format!("{}x{}", self.rows[0].board().width(), self.rows[0].board().height())
    }

    fn heading(&self) -> String {
        let rules = self.rows[0].rules;
        format!("{}, the {} player; {}", self.size(), rules.player, rules.first_click.in_words())
    }
}

impl fmt::Display for Curve {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let head =
            ["mines", "win rate", "95% from", "to", "one in", "games"].map(String::from).to_vec();
        let row = |row: &WinRate| {
            let one_in = match 1.0 / row.estimate().value {
                odds @ ..1000.0 => Figure::bounded(odds, odds, odds).decimal(3),
                odds if odds.is_finite() => format!("{odds:.2e}"),
                _ => "-".to_owned(),
            };
            [
                &[row.board().mines().to_string()][..],
                &row.percents(),
                &[one_in, grouped(row.games())],
            ]
            .concat()
        };
        let rows: Vec<Vec<String>> = [head].into_iter().chain(self.rows.iter().map(row)).collect();
        write!(f, "{}\n\n{}", self.heading(), columns(&rows, &[]))?;
        self.fit.iter().try_for_each(|fit| {
            let (least, most, worst) = (fit.least, fit.most, 100.0 * fit.worst_error());
            writeln!(f, "\nwin rate ≈ {fit}\nfrom {least} to {most} mines; the worst error is {worst:.1}% of the rate")
        })
    }
}

/// A short formula for a curve. It displays in terms of `d`, the share of cells that are mines.
///
/// ```
/// # use oddsmith::{Control, mines::{Board, Run}};
/// let mut curve = Run::new(Board::new(4, 4, 0)?, 50).weighted(true).sweep(2..=6, &Control::new())?;
/// assert!(curve.fit().unwrap().to_string().ends_with("where d = mines/16"));
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Fit {
    found: engine::Fit,
    least: usize,
    most: usize,
    cells: usize,
}

impl Fit {
    /// The numbers of mines that it was fitted over.
    ///
    /// ```
    /// # use oddsmith::{Control, mines::{Board, Run}};
    /// let mut curve = Run::new(Board::new(4, 4, 0)?, 50).weighted(true).sweep(0..=4, &Control::new())?;
    /// assert_eq!(curve.fit().unwrap().mines(), 1..=4);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn mines(&self) -> std::ops::RangeInclusive<usize> {
        self.least..=self.most
    }

    /// What the formula gives.
    ///
    /// ```
    /// # use oddsmith::{Control, mines::{Board, Run}};
    /// let mut curve = Run::new(Board::new(4, 4, 0)?, 50).weighted(true).sweep(2..=6, &Control::new())?;
    /// assert!((curve.fit().unwrap().win_rate(4) - 0.7).abs() < 0.15);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn win_rate(&self, mines: usize) -> f64 {
        self.found.rate(mines as f64 / self.cells as f64)
    }

    /// Its largest distance from a measured rate, as a share of that rate.
    ///
    /// ```
    /// # use oddsmith::{Control, mines::{Board, Run}};
    /// let mut curve = Run::new(Board::new(4, 4, 0)?, 50).weighted(true).sweep(2..=6, &Control::new())?;
    /// assert!(curve.fit().unwrap().worst_error() < 0.2);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn worst_error(&self) -> f64 {
        self.found.worst_error
    }
}

impl fmt::Display for Fit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} where d = mines/{}", self.found.formula, self.cells)
    }
}
