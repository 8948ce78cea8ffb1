//! Rows and lines as a terminal or Markdown shows them.

use super::Report;
use super::cells::{amount, percent};
use super::measures::Measure;
use crate::Figure;
use crate::text::{self, Align};

impl Report<'_> {
    /// The tables of [`table`](Report::table) in Markdown, for a chat or a document.
    ///
    /// ```
    /// let markdown = oddsmith::Report::new([&oddsmith::eval("d2")?]).markdown();
    /// assert!(markdown.starts_with("| result |"));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn markdown(&self) -> String {
        Report { markdown: true, colour: false, ..self.clone() }.table()
    }

    pub(super) fn lay_out(
        &self,
        table: &[Vec<String>],
        aligns: &[Align],
        bars: Option<usize>,
    ) -> String {
        if self.markdown {
            let width = table.iter().map(Vec::len).max().unwrap_or(0);
            let cells = |row: &Vec<String>| {
                (0..width)
                    .map(|column| {
                        row.get(column).map(|cell| text::for_markdown(cell)).unwrap_or_default()
                    })
                    .collect()
            };
            let mut rows: Vec<Vec<String>> = table.iter().map(cells).collect();
            rows.insert(
                1,
                (0..width)
                    .map(|column| {
                        if aligns.get(column) == Some(&Align::Left) { ":--" } else { "--:" }.into()
                    })
                    .collect(),
            );
            return text::padded(&rows, aligns)
                .iter()
                .map(|row| format!("| {} |\n", row.join(" | ")))
                .collect();
        }
        let line = |(index, mut cells): (usize, Vec<String>)| {
            if let Some(bar) = bars.and_then(|column| cells.get_mut(column)) {
                *bar = self.paint("36", bar);
            }
            let line = cells.join("  ");
            (if index == 0 { self.bold(line.trim_end()) } else { line.trim_end().into() }) + "\n"
        };
        text::padded(table, aligns).into_iter().enumerate().map(line).collect()
    }

    pub(super) fn heading(&self, title: &str) -> String {
        match self.markdown {
            true => format!("**{}**\n\n", text::for_markdown(title)),
            false => self.bold(&text::for_terminal(title)) + "\n",
        }
    }

    /// A line of its own, which may follow a table.
    pub(super) fn sentence(&self, line: &str) -> String {
        if self.markdown {
            format!("\n{}\n", text::for_markdown(line))
        } else {
            format!("{line}\n")
        }
    }

    /// Lines that are laid out already.
    pub(super) fn verbatim(&self, lines: String) -> String {
        if self.markdown {
            lines.lines().map(|line| format!("    {line}\n")).collect()
        } else {
            lines
        }
    }

    pub(super) fn percent(&self, chance: &Figure) -> String {
        percent(chance, self.digits.unwrap_or(2))
    }

    pub(super) fn short(&self, figure: &Figure) -> String {
        amount(
            figure,
            self.digits.map_or(6, |digits| {
                digits + (figure.to_f64().abs().log10().floor() + 1.0).clamp(0.0, 15.0) as usize
            }),
        )
    }

    /// A measure's cells. Plain numbers all get as many decimals as the largest needs.
    pub(super) fn column(&self, measure: &Measure) -> Vec<String> {
        let cell = |figure: &Figure| {
            if measure.is_chance { self.percent(figure) } else { self.short(figure) }
        };
        let mut cells: Vec<String> = measure
            .figures
            .iter()
            .map(|figure| figure.as_ref().map(cell).unwrap_or_default())
            .collect();
        let numbers: Option<Vec<f64>> =
            cells.iter().map(|cell| cell.parse().ok().filter(|_| !cell.contains('e'))).collect();
        let decimals = cells.iter().filter_map(|cell| Some(cell.split_once('.')?.1.len())).max();
        if let Some((numbers, decimals)) = numbers.zip(decimals) {
            let least = numbers
                .iter()
                .map(|number| number.abs())
                .filter(|&size| size > 0.0)
                .fold(f64::MAX, f64::min);
            let room =
                5.0 - numbers.iter().map(|number| number.abs()).fold(1.0, f64::max).log10().floor();
            let decimals = self
                .digits
                .unwrap_or(decimals.min(room.max(2.0 - least.log10().floor()).max(0.0) as usize));
            cells = measure
                .figures
                .iter()
                .flatten()
                .map(|figure| format!("{:.decimals$}", figure.to_f64()))
                .collect();
        }
        cells
    }

    pub(super) fn cut(&self, name: &str) -> String {
        if self.full { name.into() } else { text::shortened(name, 60) }
    }

    pub(super) fn bold(&self, text: &str) -> String {
        self.paint("1", text)
    }

    pub(super) fn paint(&self, code: &str, text: &str) -> String {
        if self.colour { format!("\x1b[{code}m{text}\x1b[0m") } else { text.into() }
    }
}
