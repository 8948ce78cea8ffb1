//! An analysis as JSON, as CSV and in words.

use std::collections::BTreeMap;
use std::fmt;

use dashu_int::UBig;
use oddsmith_mines::Point;
use oddsmith_mines::analysis::Chance;
use rayon::prelude::*;

use super::grid::{self, cell_list, percent};
use super::{Analysis, FORMAT, json_line, picture};
use crate::text::{csv, grouped};

/// With more digits in the number of layouts, the fractions would take tens of megabytes, and only CSV has them.
const MOST_DIGITS: usize = 1000;

impl Analysis {
    /// One line of JSON, as `oddsmith mines analyze --format json` prints it.
    ///
    /// ```
    /// # use oddsmith::mines::Position;
    /// let json = "3x1x1\nH1H".parse::<Position>()?.analyze()?.json();
    /// assert!(json.contains(r#""mine_probability":[[0.5,null,0.5]]"#));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn json(&self) -> String {
        let number = |value: f64| serde_json::Value::from(value).to_string();
        let method = if self.samples().is_some() { "sampled" } else { "exact" };
        let mut json = format!(r#"{{"format":{FORMAT},"method":"{method}""#);
        let layouts = self.found.layouts.as_ref().map(UBig::to_string);
        if let Some(layouts) = &layouts {
            json += &format!(r#","layouts":"{layouts}""#);
        }
        self.add_grid(&mut json, "mine_probability", |chance| number(chance.value));
        if let Some(samples) = self.samples() {
            json += &format!(r#","samples":{samples}"#);
            self.add_grid(&mut json, "mine_error", |chance| number(chance.error));
        }
        if layouts.is_some_and(|layouts| layouts.len() <= MOST_DIGITS)
            && let Some(fraction) = self.fractions()
        {
            self.add_grid(&mut json, "mine_fraction", |chance| format!("\"{}\"", fraction(chance)));
        }
        let [safe, mines] = [self.safe(), self.mines()].map(|cells| json_line(&cells));
        json + &format!(",\"safe\":{},\"mines\":{}}}\n", safe.trim_end(), mines.trim_end())
    }

    /// A row for each covered cell.
    ///
    /// ```
    /// # use oddsmith::mines::Position;
    /// let csv = "3x1x1\nH1H".parse::<Position>()?.analyze()?.csv();
    /// assert_eq!(csv, "x,y,mine_probability\n0,0,0.5\n2,0,0.5\n");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn csv(&self) -> String {
        let (fraction, sampled) = (self.fractions(), self.samples().is_some());
        let extra =
            if sampled { Some("mine_error") } else { fraction.as_ref().map(|_| "mine_fraction") };
        let head =
            ["x", "y", "mine_probability"].into_iter().chain(extra).map(String::from).collect();
        let row = |((x, y), risk): (Point, f64)| -> Vec<String> {
            let extra = self.chance((x, y)).and_then(|chance| match &fraction {
                Some(fraction) => Some(fraction(chance)),
                None => sampled.then(|| format!("{:?}", chance.error)),
            });
            [x.to_string(), y.to_string(), format!("{risk:?}")].into_iter().chain(extra).collect()
        };
        csv([head].into_iter().chain(self.found.risks().map(row)))
    }

    /// A heat map of the board.
    ///
    /// ```
    /// # use oddsmith::mines::Position;
    /// assert!("3x1x1\nH1H".parse::<Position>()?.analyze()?.svg().starts_with("<svg"));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn svg(&self) -> String {
        picture::heat_map(self, None)
    }

    /// The board with each covered cell's risk, and the safest cells named, with ANSI colours if asked.
    ///
    /// ```
    /// # use oddsmith::mines::Position;
    /// assert!("3x1x1\nH1H".parse::<Position>()?.analyze()?.render(false).contains("50%   1 50%"));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn render(&self, colour: bool) -> String {
        let mut text = format!(
            "{}\n\n{}\n",
            self.heading(),
            grid::draw(&self.position, Some(self), &[], colour)
        );
        let unflagged = |cell: &Point| self.position.cell(*cell) != Some(super::Cell::Flagged);
        let [proved, trusted] = self.apart_from_flags(&self.safe());
        for (name, cells) in [
            ("Safe", proved),
            ("Safe only if the flags are right", trusted),
            ("Mines", self.mines().into_iter().filter(unflagged).collect()),
        ] {
            if !cells.is_empty() {
                text += &format!("{name}: {}\n", cell_list(&cells));
            }
        }
        if let Some((_, cells)) = self.safest() {
            let risk = self.risk_in_words(cells[0]);
            let exact = self.mine_fraction(cells[0]).map(|fraction| format!(" = {fraction}"));
            let exact = exact.filter(|exact| exact.len() < 60).unwrap_or_default();
            let name = if self.safe().is_empty() { "Safest guess" } else { "Next safest" };
            text += &format!("{name}, at {risk}{exact}: {}\n", cell_list(&cells));
        }
        text
    }

    /// A cell's risk, with its error if it was sampled.
    pub(super) fn risk_in_words(&self, cell: Point) -> String {
        match self.chance(cell).map_or((0.0, 0.0), |chance| (chance.value, chance.error)) {
            (risk, 0.0) => percent(risk),
            (risk, error) if risk < error && error < 0.5 => {
                format!("under {}", percent(risk + error))
            }
            (risk, error) => format!("{} ± {}", percent(risk), percent(error)),
        }
    }

    pub(super) fn heading(&self) -> String {
        let found = &self.found;
        let size = match (&found.layouts, found.log10_layouts) {
            (Some(layouts), _) if layouts.is_one() => "1 layout fits".to_owned(),
            (Some(layouts), _) => {
                let count = u64::try_from(layouts).map_or_else(|_| layouts.to_string(), grouped);
                format!("{count} layouts fit")
            }
            (_, Some(..0.1)) => "1 layout fits".to_owned(),
            (_, Some(log @ ..9.0)) => {
                format!("{} layouts fit", grouped(10f64.powf(log).round() as u64))
            }
            (_, Some(log)) => {
                let power = (log + 0.000_217).floor();
                format!("about {:.2}e{power} layouts fit", 10f64.powf(log - power))
            }
            (_, None) => {
                let worst = found.chances.iter().map(|chance| chance.error).fold(0.0, f64::max);
                let samples = grouped(found.samples.unwrap_or(0));
                format!(
                    "sampled from {samples} layouts; the widest 95% interval is ± {}",
                    percent(worst)
                )
            }
        };
        format!("{}: {size}", found.shape)
    }

    /// Writes each distinct chance once, since most cells share theirs.
    fn add_grid(&self, json: &mut String, name: &str, write: impl Fn(&Chance) -> String) {
        let (found, shape) = (&self.found, self.found.shape);
        let texts: Vec<String> = found.chances.iter().map(write).collect();
        *json += &format!(",\"{name}\":[");
        for y in 0..shape.height {
            *json += if y == 0 { "[" } else { ",[" };
            for &class in &found.classes[shape.cell((0, y))..][..shape.width] {
                *json += texts.get(class as usize).map_or("null", String::as_str);
                json.push(',');
            }
            json.pop();
            json.push(']');
        }
        json.push(']');
    }

    /// Writes chances in lowest terms, after an exact count. Reducing is the cost, so equal ones share it.
    fn fractions(&self) -> Option<impl Fn(&Chance) -> String> {
        self.found.layouts.as_ref()?;
        let counts = self.found.chances.iter().filter_map(|chance| chance.layouts.as_ref());
        let mut texts: BTreeMap<&UBig, String> =
            counts.map(|count| (count, String::new())).collect();
        let write = |(count, text): (&&UBig, &mut String)| {
            *text = self.share_of_layouts(count).map(|share| share.to_string()).unwrap_or_default();
        };
        if texts.len() > 200 {
            texts.par_iter_mut().for_each(write)
        } else {
            texts.iter_mut().for_each(write)
        }
        Some(move |chance: &Chance| {
            chance.layouts.as_ref().map(|count| texts[count].clone()).unwrap_or_default()
        })
    }
}

impl fmt::Display for Analysis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}
