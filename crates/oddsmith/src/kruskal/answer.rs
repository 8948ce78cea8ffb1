//! The chance of meeting, and its reports.

use serde_json::json;

use super::Count;
use crate::text::{self, Align};
use crate::{Figure, Mode, work};

/// The longest fraction that a table shows unless it is asked for all.
const SHORT: usize = 24;

/// The chances that the players meet and that they miss.
///
/// ```
/// use oddsmith::{Options, kruskal::Count};
///
/// let answer = Count::new(1, 6).start_one_roll_apart().solve(&Options::new())?;
/// assert_eq!(answer.probability().to_string(), "1/36");
/// assert_eq!(answer.miss().to_string(), "35/36");
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    pub(super) count: Count,
    pub(super) mode: Mode,
    pub(super) probability: Figure,
    pub(super) miss: Figure,
}

impl Answer {
    /// The chance that both stop on the same die.
    ///
    /// ```
    /// let answer = oddsmith::kruskal::Count::new(50, 6).solve(&oddsmith::Options::new())?;
    /// assert_eq!(answer.probability().percent(2), "99.15%");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn probability(&self) -> &Figure {
        &self.probability
    }

    /// The chance that they do not, to full precision however small it is.
    ///
    /// ```
    /// let answer = oddsmith::kruskal::Count::new(50, 6).solve(&oddsmith::Options::new())?;
    /// assert_eq!(answer.miss().decimal(3), "0.00846");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn miss(&self) -> &Figure {
        &self.miss
    }

    /// The arithmetic that gave it: never [`Mode::Auto`].
    ///
    /// ```
    /// # use oddsmith::{Mode, Options, kruskal::Count};
    /// assert_eq!(Count::new(1_000_000, 6).solve(&Options::new())?.mode(), Mode::Float);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// For a terminal. Long fractions are left out unless it is `full`.
    ///
    /// ```
    /// let answer = oddsmith::kruskal::Count::new(50, 6).solve(&oddsmith::Options::new())?;
    /// assert!(answer.table(false).contains("0.991540441334"));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn table(&self, full: bool) -> String {
        let line = |name: &str, chance: &Figure| {
            let percent = chance.residue().map_or_else(|| chance.percent(4), |_| String::new());
            // A fraction is not padded, since it can be thousands of digits long.
            (vec![name.into(), decimal(chance), percent], fraction(chance, full))
        };
        let (lines, fractions): (Vec<_>, Vec<_>) =
            [line("same die", &self.probability), line("miss", &self.miss)].into_iter().unzip();
        let lines = text::padded(&lines, &[Align::Left; 3]);
        let joined = |(line, fraction): (&Vec<String>, &String)| {
            format!("{}\n", format!("{}  {fraction}", line.join("  ")).trim_end())
        };
        heading(&self.count, self.mode)
            + &lines.iter().zip(&fractions).map(joined).collect::<String>()
    }

    /// One line of JSON, with figures under `probability` and `miss`.
    ///
    /// ```
    /// let answer = oddsmith::kruskal::Count::new(50, 6).solve(&oddsmith::Options::new())?;
    /// assert!(answer.json().contains(r#""probability":{"value":0.99154044133"#));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn json(&self) -> String {
        let fields = [("probability", json!(self.probability)), ("miss", json!(self.miss))];
        self.count.json(self.mode, fields)
    }

    /// A row for meeting and a row for missing.
    ///
    /// ```
    /// let answer = oddsmith::kruskal::Count::new(50, 6).solve(&oddsmith::Options::new())?;
    /// assert!(answer.csv().starts_with("outcome,probability,exact,low,high\nmeet,0.9915"));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn csv(&self) -> String {
        let headings = ["outcome", "probability"].into_iter().chain(work::CSV_HEADINGS);
        let row = |name: &str, chance| [&[name.into()][..], &work::csv_cells(chance)].concat();
        let headings = headings.map(String::from).collect();
        text::csv([headings, row("meet", &self.probability), row("miss", &self.miss)])
    }
}

pub(super) fn heading(count: &Count, mode: Mode) -> String {
    format!("{} ({})\n", count.title(), method(mode))
}

pub(super) fn method(mode: Mode) -> String {
    match mode {
        Mode::Exact => "exact".into(),
        Mode::Auto | Mode::Float => "in floats".into(),
        Mode::Modulo(prime) => format!("modulo {prime}"),
        Mode::Simulate { plays, seed } => {
            format!("{} real rows, seed {seed}, 95% intervals", text::grouped(plays))
        }
    }
}

/// Twelve digits, but never a plain 1 for what is not known to be certain.
fn decimal(chance: &Figure) -> String {
    match chance.with_margin(12) {
        text if text == "1" && chance.percent(0) != "100%" => ">0.999999999999".into(),
        text => text,
    }
}

pub(super) fn fraction(chance: &Figure, full: bool) -> String {
    let shown = chance.exact().filter(|exact| full || exact.0.denominator().as_words().len() <= 2);
    shown.map(ToString::to_string).filter(|text| full || text.len() <= SHORT).unwrap_or_default()
}
