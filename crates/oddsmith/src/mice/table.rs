//! The table of every bag up to a size, and its reports.

use oddsmith_classics::mice::table;
use oddsmith_core::{Exact, Float};
use serde_json::json;

use crate::chart::{self, Frame};
use crate::{Error, Figure, Mode, Options, text, work};

const MOST_BAGS: u128 = 25_000_000;

/// The princess's chance for every bag up to a size, each worked out from smaller ones.
///
/// ```
/// use oddsmith::{Options, mice::Table};
///
/// let table = Table::new(5, 5, &Options::new())?;
/// assert_eq!(table.get(5, 5).unwrap().to_string(), "83/126");
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    /// By white, then black.
    rows: Vec<Vec<Figure>>,
    mode: Mode,
}

impl Table {
    /// For up to so many mice of each colour, and at most 25 million bags. It cannot be simulated.
    ///
    /// ```
    /// # use oddsmith::{Mode, Options, mice::Table};
    /// let table = Table::new(100, 100, &Options::new().mode(Mode::Float))?;
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn new(white: u64, black: u64, options: &Options) -> Result<Table, Error> {
        let work = options.work()?;
        if let Mode::Simulate { .. } = work.mode {
            return Err(Error::usage("the table of mice is solved, not simulated"));
        } else if (u128::from(white) + 1).saturating_mul(u128::from(black) + 1) > MOST_BAGS {
            return Err(Error::limit("the table may have 25,000,000 bags", "ask for single bags"));
        }
        let (rows, mode) = work.solve(
            |meter| table((white, black), |chance: &Exact| work.chance(chance), meter),
            |meter| table((white, black), |chance: &Float| work.chance(chance), meter),
        )?;
        Ok(Table { rows, mode })
    }

    /// The chance with this bag, if it is in the table.
    ///
    /// ```
    /// let table = oddsmith::mice::Table::new(1, 3, &oddsmith::Options::new())?;
    /// assert_eq!(table.get(1, 3).unwrap().to_string(), "1/2");
    /// assert_eq!(table.get(2, 3), None);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn get(&self, white: u64, black: u64) -> Option<&Figure> {
        self.rows.get(usize::try_from(white).ok()?)?.get(usize::try_from(black).ok()?)
    }

    /// For a terminal: white mice down and black across, as fractions if it is exact.
    ///
    /// ```
    /// let table = oddsmith::mice::Table::new(1, 2, &oddsmith::Options::new())?;
    /// assert!(table.table().ends_with("1  1  1/2  1/3\n"));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn table(&self) -> String {
        let cell = |chance: &Figure| match self.mode {
            Mode::Float => format!("{chance:.9}"),
            _ => chance.to_string(),
        };
        let mut lines = vec![[vec!["white \\ black".into()], numbers(self.rows[0].len())].concat()];
        for (white, row) in self.rows.iter().enumerate() {
            lines.push([white.to_string()].into_iter().chain(row.iter().map(cell)).collect());
        }
        text::columns(&lines, &[])
    }

    /// One line of JSON, with the figures under `table`, by white and then black.
    ///
    /// ```
    /// let table = oddsmith::mice::Table::new(0, 0, &oddsmith::Options::new())?;
    /// assert!(table.json().contains(r#""table":[[{"value":0.0,"exact":"0"}]]"#));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn json(&self) -> String {
        let (white, black) = (self.rows.len() - 1, self.rows[0].len() - 1);
        let head = work::json_line(self.mode, json!({"white": white, "black": black}));
        // Written straight out, since there can be millions.
        let table = serde_json::to_string(&self.rows).expect("every key is text");
        format!("{},\"table\":{table}}}\n", head.trim_end_matches(['}', '\n']))
    }

    /// A row for each bag.
    ///
    /// ```
    /// let table = oddsmith::mice::Table::new(1, 3, &oddsmith::Options::new())?;
    /// assert!(table.csv().ends_with("1,3,0.5,1/2,,\n"));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn csv(&self) -> String {
        super::csv((0..).zip(&self.rows).flat_map(|(white, row)| {
            (0..).zip(row).map(move |(black, chance)| (white, black, chance))
        }))
    }

    /// A heat map.
    ///
    /// ```
    /// let table = oddsmith::mice::Table::new(20, 20, &oddsmith::Options::new())?;
    /// assert!(table.svg().starts_with("<svg"));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn svg(&self) -> String {
        let frame = Frame {
            title: "The chance that the princess wins".into(),
            x_label: "black mice".into(),
            y_label: "white mice".into(),
            percent: true,
            ..Frame::default()
        };
        let values = |row: &Vec<Figure>| row.iter().map(Figure::to_f64).collect();
        let cells: Vec<Vec<f64>> = self.rows.iter().map(values).collect();
        let (across, up) = (numbers(cells[0].len()), numbers(cells.len()));
        chart::document(&[chart::heat_map(&frame, &across, &up, &cells)])
    }
}

fn numbers(count: usize) -> Vec<String> {
    (0..count).map(|number| number.to_string()).collect()
}
