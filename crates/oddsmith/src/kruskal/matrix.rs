//! The transition matrix, and its reports.

use dashu_int::UBig;
use oddsmith_classics::kruskal::matrix;
use oddsmith_core::Meter;
use serde_json::json;

use super::check_pips;
use crate::chart::{self, Frame};
use crate::work::{self, halted};
use crate::{Error, Fraction, Mode, Options, text};

const MOST_PIPS: u32 = 40;

/// A power of the transition matrix, in whole numbers.
///
/// For p pips, its columns are the pairs 0 ≤ x ≤ y < p of the players' distances from one position,
/// and its rows are the pairs 1 ≤ x ≤ y ≤ p that they come to, which are the next position's
/// columns. Divided by p it moves play on by one position. Players who have met leave it.
///
/// ```
/// use oddsmith::{Options, kruskal::Matrix};
///
/// assert_eq!(Matrix::new(2, 1, &Options::new())?.csv(), "0,1,2\n0,1,0\n0,0,0\n");
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Matrix {
    pips: u32,
    power: u32,
    rows: Vec<Vec<Fraction>>,
}

impl Matrix {
    /// The matrix for dice of up to 40 pips, raised to a power. It is exact in any mode.
    ///
    /// ```
    /// let squared = oddsmith::kruskal::Matrix::new(6, 2, &oddsmith::Options::new())?;
    /// assert_eq!(squared.rows().len(), 21);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn new(pips: u32, power: u32, options: &Options) -> Result<Matrix, Error> {
        check_pips(pips, MOST_PIPS)?;
        let meter = Meter::new(options.work()?.control, None);
        let rows = matrix::power(pips, power, &meter).map_err(halted)?;
        let whole = |row: Vec<UBig>| row.into_iter().map(|ways| Fraction(ways.into())).collect();
        let rows = rows.into_iter().map(whole).collect();
        Ok(Matrix { pips, power, rows })
    }

    /// The entries, by row and then column.
    ///
    /// ```
    /// let matrix = oddsmith::kruskal::Matrix::new(2, 1, &oddsmith::Options::new())?;
    /// assert_eq!(matrix.rows()[0][2].to_i64(), Some(2));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn rows(&self) -> &[Vec<Fraction>] {
        &self.rows
    }

    /// The pair of distances that each column stands for. A row's pair is one more in each.
    ///
    /// ```
    /// let matrix = oddsmith::kruskal::Matrix::new(2, 1, &oddsmith::Options::new())?;
    /// assert_eq!(matrix.pairs(), [(0, 0), (0, 1), (1, 1)]);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn pairs(&self) -> Vec<(u32, u32)> {
        (0..self.pips).flat_map(|x| (x..self.pips).map(move |y| (x, y))).collect()
    }

    /// The ways to each column's pair when both players are uniform on `0..pips`.
    ///
    /// ```
    /// let matrix = oddsmith::kruskal::Matrix::new(2, 1, &oddsmith::Options::new())?;
    /// assert_eq!(matrix.start_vector(), [1, 2, 1]);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn start_vector(&self) -> Vec<u32> {
        self.pairs().into_iter().map(|(x, y)| if x == y { 1 } else { 2 }).collect()
    }

    /// For a terminal, with the pairs and the start vector.
    ///
    /// ```
    /// let matrix = oddsmith::kruskal::Matrix::new(2, 1, &oddsmith::Options::new())?;
    /// assert!(matrix.table().contains("0,0  0,1  1,1"));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn table(&self) -> String {
        let line = |name: &str, cells: Vec<String>| [vec![name.into()], cells].concat();
        let mut lines = vec![line("to \\ from", self.names(0))];
        lines.extend(self.names(1).iter().zip(self.cells()).map(|(name, row)| line(name, row)));
        lines.push(line("start", self.start_vector().iter().map(u32::to_string).collect()));
        format!("{}\n{}", self.title(), text::columns(&lines, &[]))
    }

    /// One line of JSON. The entries are strings, since they can be long.
    ///
    /// ```
    /// let matrix = oddsmith::kruskal::Matrix::new(2, 1, &oddsmith::Options::new())?;
    /// assert!(matrix.json().contains(r#""matrix":[["0","1","2"],"#));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn json(&self) -> String {
        let fields = json!({
            "pips": self.pips, "power": self.power, "pairs": self.pairs(),
            "start_vector": self.start_vector(), "matrix": self.cells(),
        });
        work::json_line(Mode::Exact, fields)
    }

    /// The entries alone.
    ///
    /// ```
    /// let matrix = oddsmith::kruskal::Matrix::new(2, 0, &oddsmith::Options::new())?;
    /// assert_eq!(matrix.csv(), "1,0,0\n0,1,0\n0,0,1\n");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn csv(&self) -> String {
        text::csv(self.cells())
    }

    /// A heat map of the entries as chances.
    ///
    /// ```
    /// let matrix = oddsmith::kruskal::Matrix::new(6, 1, &oddsmith::Options::new())?;
    /// assert!(matrix.svg().starts_with("<svg"));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn svg(&self) -> String {
        let (x_label, y_label) = ("from".into(), "to".into());
        let frame =
            Frame { title: self.title(), x_label, y_label, percent: true, ..Frame::default() };
        let all = Fraction::from(self.pips).pow(self.power);
        let chances = |row: &Vec<Fraction>| row.iter().map(|ways| (ways / &all).to_f64()).collect();
        let cells: Vec<Vec<f64>> = self.rows.iter().rev().map(chances).collect();
        let up: Vec<String> = self.names(1).into_iter().rev().collect();
        chart::document(&[chart::heat_map(&frame, &self.names(0), &up, &cells)])
    }

    fn title(&self) -> String {
        format!("The transition matrix for {} pips, to the power {}", self.pips, self.power)
    }

    fn names(&self, first: u32) -> Vec<String> {
        self.pairs().iter().map(|(x, y)| format!("{},{}", x + first, y + first)).collect()
    }

    fn cells(&self) -> Vec<Vec<String>> {
        self.rows.iter().map(|row| row.iter().map(Fraction::to_string).collect()).collect()
    }
}
