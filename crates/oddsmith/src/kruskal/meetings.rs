//! The cumulative table by meeting position.

use oddsmith_core::{Halt, Meter, Weight};
use serde_json::json;

use super::Count;
use super::answer::{fraction, heading, method};
use crate::chart::{self, Frame, Line, Point};
use crate::text::{self, Align};
use crate::work::{self, Map, Work};
use crate::{Figure, Mode};

/// Where the players meet.
///
/// ```
/// use oddsmith::{Options, kruskal::Count};
///
/// let meetings = Count::new(120, 6).start_one_roll_apart().meetings(&Options::new())?;
/// let last = meetings.rows().last().unwrap();
/// assert_eq!(format!("{:.12}", last.cumulative), "0.999988941485");
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Meetings {
    count: Count,
    mode: Mode,
    rows: Vec<Meeting>,
    miss: Figure,
}

/// A position at which the players can first meet.
///
/// ```
/// let meetings = oddsmith::kruskal::Count::new(50, 6).meetings(&oddsmith::Options::new())?;
/// let first = &meetings.rows()[0];
/// assert_eq!((first.position, &first.probability), (1, &first.cumulative));
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Meeting {
    /// The score; the first die is 1.
    pub position: u64,
    /// The chance of first meeting there.
    pub probability: Figure,
    /// The chance of meeting there or before.
    pub cumulative: Figure,
}

impl Meetings {
    /// The positions that are possible, or came up in a simulation, ascending.
    ///
    /// ```
    /// let meetings = oddsmith::kruskal::Count::new(50, 6).meetings(&oddsmith::Options::new())?;
    /// assert_eq!(meetings.rows().len(), 50);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn rows(&self) -> &[Meeting] {
        &self.rows
    }

    /// The chance that they do not meet.
    ///
    /// ```
    /// let meetings = oddsmith::kruskal::Count::new(50, 6).meetings(&oddsmith::Options::new())?;
    /// assert_eq!(meetings.miss().decimal(3), "0.00846");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn miss(&self) -> &Figure {
        &self.miss
    }

    /// For a terminal, with the miss last. Long fractions are left out unless it is `full`.
    ///
    /// ```
    /// let meetings = oddsmith::kruskal::Count::new(50, 6).meetings(&oddsmith::Options::new())?;
    /// assert!(meetings.table(false).contains("4.0000%  1/25"));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn table(&self, full: bool) -> String {
        let mut lines = vec![["position", "chance", "by then"].map(String::from).to_vec()];
        let mut fractions = vec![String::new()];
        for Meeting { position, probability, cumulative } in &self.rows {
            lines.push(vec![position.to_string(), probability.percent(4), cumulative.percent(4)]);
            fractions.push(fraction(cumulative, full));
        }
        lines.push(vec!["miss".into(), self.miss.percent(4)]);
        fractions.push(fraction(&self.miss, full));
        let mut table = heading(&self.count, self.mode);
        for (line, fraction) in text::padded(&lines, &[Align::Right]).iter().zip(fractions) {
            table += format!("{}  {fraction}", line.join("  ")).trim_end();
            table.push('\n');
        }
        table
    }

    /// One line of JSON, with the rows under `meetings`.
    ///
    /// ```
    /// let meetings = oddsmith::kruskal::Count::new(50, 6).meetings(&oddsmith::Options::new())?;
    /// assert!(meetings.json().contains(r#""meetings":[{"position":1,"#));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn json(&self) -> String {
        let row = |Meeting { position, probability, cumulative }: &Meeting| json!({"position": position, "probability": probability, "cumulative": cumulative});
        let never = match self.mode {
            Mode::Simulate { plays, .. } => json!(work::share(0, plays)),
            Mode::Modulo(_) => json!({"residue": 0}),
            _ => json!(Figure::from(crate::Fraction::ZERO)),
        };
        let meet = self.rows.last().map_or(never, |last| json!(last.cumulative));
        let rows = self.rows.iter().map(row).collect();
        self.count.json(
            self.mode,
            [("probability", meet), ("miss", json!(self.miss)), ("meetings", rows)],
        )
    }

    /// A row for each position, with the miss last.
    ///
    /// ```
    /// let meetings = oddsmith::kruskal::Count::new(50, 6).meetings(&oddsmith::Options::new())?;
    /// assert_eq!(meetings.csv().lines().nth(1), Some("1,0.04,1/25,,,0.04,1/25,,"));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn csv(&self) -> String {
        let mut headings = vec!["position".into(), "probability".into()];
        headings.extend(work::CSV_HEADINGS.map(String::from));
        headings.push("cumulative".into());
        headings.extend(work::CSV_HEADINGS.map(|name| format!("cumulative_{name}")));
        let row = |row: &Meeting| {
            let (chance, so_far) =
                (work::csv_cells(&row.probability), work::csv_cells(&row.cumulative));
            [&[row.position.to_string()][..], &chance, &so_far].concat()
        };
        let mut miss = [&["miss".into()][..], &work::csv_cells(&self.miss)].concat();
        miss.resize(headings.len(), String::new());
        text::csv([headings].into_iter().chain(self.rows.iter().map(row)).chain([miss]))
    }

    /// A chart of the chance of having met by each position.
    ///
    /// ```
    /// let meetings = oddsmith::kruskal::Count::new(50, 6).meetings(&oddsmith::Options::new())?;
    /// assert!(meetings.svg().starts_with("<svg"));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn svg(&self) -> String {
        let frame = Frame {
            title: self.count.title(),
            x_label: "position".into(),
            y_label: "chance".into(),
            percent: true,
            ..Frame::default()
        };
        let line = |name: &str, chance: fn(&Meeting) -> &Figure| {
            let points = self.rows.iter().map(|row| Point::of(row.position as f64, chance(row)));
            Line { name: name.into(), points: points.collect() }
        };
        let lines = [
            line("met by then", |row| &row.cumulative),
            line("meet there", |row| &row.probability),
        ];
        chart::document(&[chart::lines(&frame, &lines), chart::caption([method(self.mode)])])
    }

    pub(super) fn solved<W: Weight>(
        count: &Count,
        mode: Mode,
        work: Work,
        meter: &Meter,
    ) -> Result<Meetings, Halt> {
        let mut rows = Vec::new();
        let met = |position, there: &W, by_then: &W| {
            let (probability, cumulative) = (work.chance(there)?, work.chance(by_then)?);
            rows.push(Meeting { position, probability, cumulative });
            Ok(())
        };
        let miss = work.chance(&count.rules.meetings(met, meter)?)?;
        Ok(Meetings { count: count.clone(), mode, rows, miss })
    }

    pub(super) fn counted(
        count: &Count,
        mut counts: Map<Option<u64>, u64>,
        mode: Mode,
    ) -> Meetings {
        counts.sort_keys();
        let (plays, mut so_far) = (counts.values().sum(), 0);
        let row = |(position, &count): (&Option<u64>, &u64)| {
            let position = (*position)?;
            so_far += count;
            let (probability, cumulative) = (work::share(count, plays), work::share(so_far, plays));
            Some(Meeting { position, probability, cumulative })
        };
        let rows = counts.iter().filter_map(row).collect();
        Meetings { count: count.clone(), mode, rows, miss: work::share(plays - so_far, plays) }
    }
}
