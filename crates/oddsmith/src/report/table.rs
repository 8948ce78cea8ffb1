//! Answers as tables for a terminal.

use super::cells::{DIGITS, amount, bar, decimal_chance, is_short, median, percent};
use super::fold::Rows;
use super::measures::{Grid, Measure};
use super::{Panel, Report, number, occurs, param, shows_mean};
use crate::figure::{Round, small};
use crate::text::{self, Align};
use crate::{Figure, Mode, Output};

impl Report<'_> {
    /// A table for each output, and a line on how far the figures can be trusted. The layout is for
    /// people and may change; programs read [`json`](Report::json) or [`csv`](Report::csv).
    ///
    /// ```
    /// let table = oddsmith::Report::new([&oddsmith::eval("2d6")?]).table();
    /// assert!(table.contains("16.67%") && table.contains("mean 7"));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn table(&self) -> String {
        let mut parts = Vec::new();
        if let [answer] = self.answers[..] {
            parts.extend(answer.best_play().map(|best| self.opening(answer, best)));
        }
        let mut folded = false;
        for panel in self.panels() {
            let measures = self.measures(&panel);
            if panel.runs.len() > 1
                && panel.runs.iter().all(|(answer, output)| {
                    answer.summary && output.mean().is_none() && !occurs(output.endless(), output)
                })
            {
                parts.push(self.bold(&text::for_terminal(panel.name)) + "\nno mean\n");
                continue;
            } else if !measures.is_empty() {
                match self.grid(&panel) {
                    Some(grid) => {
                        parts.extend(measures.iter().map(|one| self.grid_table(&panel, &grid, one)))
                    }
                    None => parts.push(self.sweep_table(&panel, measures)),
                }
                continue;
            }
            let modular = matches!(panel.runs[0].0.mode(), Mode::Modulo(_));
            let rows = if self.full || modular {
                Rows::each(&panel, self.view)
            } else {
                Rows::folded(&panel, self.view)
            };
            folded |= rows.is_folded();
            parts.push(match panel.runs[..] {
                [(_, output)] => self.distribution(output, &rows, modular),
                _ => self.side_by_side(&panel, &rows),
            });
        }
        let hint = if folded { " --full lists every outcome." } else { "" };
        let notes = [self.method() + hint].into_iter().chain(self.cautions());
        parts.push(notes.map(|note| self.paint("2", &note) + "\n").collect());
        parts.join("\n")
    }

    fn distribution(&self, output: &Output, rows: &Rows<'_>, modular: bool) -> String {
        let mut entries: Vec<(String, Figure)> =
            rows.names().into_iter().zip(rows.chances(output)).collect();
        for (name, share) in [("(rest)", output.rest()), ("(endless)", output.endless())] {
            entries.extend(occurs(share, output).then(|| (name.into(), share.clone())));
        }
        // Without outcomes, the rest must not look like the whole.
        let least = if output.outcomes().is_empty() { 1.0 } else { 0.0 };
        let highest = entries.iter().map(|(_, chance)| chance.to_f64()).fold(least, f64::max);
        let listed = &entries[..entries.len().min(rows.names().len())];
        let fractions =
            self.full || listed.iter().all(|(_, chance)| chance.exact().is_none_or(is_short));
        let mut table = vec![vec![output.name().to_string(), self.view.heading().into()]];
        table.extend(entries.iter().map(|(name, chance)| {
            let mut row = vec![self.cut(name), percent(chance)];
            let detail = match chance.exact() {
                Some(exact) if fractions && (self.full || is_short(exact)) => exact.to_string(),
                _ if output.counts.is_some() => String::new(),
                _ => decimal_chance(chance),
            };
            row.extend(
                (!modular).then(|| [bar(chance.to_f64() / highest), detail]).into_iter().flatten(),
            );
            row
        }));
        let body = match entries.is_empty() {
            true => self.bold(&text::for_terminal(output.name())) + "\n",
            false => self.lay_out(
                &table,
                &[value_align(rows), Align::Right, Align::Left, Align::Left],
                Some(2),
            ),
        };
        body + &self.statistics(output)
    }

    fn statistics(&self, output: &Output) -> String {
        if !shows_mean(output) {
            return String::new();
        }
        let mut parts = Vec::new();
        parts.extend(output.mean().map(|mean| format!("mean {}", self.amount(mean))));
        let error =
            output.standard_error().filter(|_| output.mean().is_some_and(Figure::is_partial));
        parts.extend(
            error.map(|error| format!("standard error {}", small(error.into(), Round::Nearest))),
        );
        if output.outcomes().is_empty() || output.deviation().is_none() {
            parts.extend(
                output.variance().map(|variance| format!("variance {}", self.amount(variance))),
            );
        }
        parts.extend(
            output.deviation().map(|deviation| format!("deviation {}", amount(&deviation, 6))),
        );
        parts.extend(median(output).map(|median| format!("median {median}")));
        match (parts.is_empty(), output.outcomes().is_empty()) {
            (true, true) => "no mean\n".into(),
            (true, false) => String::new(),
            (false, _) => parts.join("   ") + "\n",
        }
    }

    fn side_by_side(&self, panel: &Panel<'_>, rows: &Rows<'_>) -> String {
        let outputs = || panel.runs.iter().map(|(_, output)| *output);
        let corner = match self.view {
            super::View::Exactly => panel.name.to_string(),
            view => format!("{} {}", panel.name, view.heading()),
        };
        let labels = self.labels(panel).into_iter().map(|label| self.cut(&label));
        let mut table = vec![std::iter::once(corner).chain(labels).collect::<Vec<_>>()];
        table.extend(rows.names().iter().map(|name| vec![self.cut(name)]));
        for output in outputs() {
            for (row, chance) in table[1..].iter_mut().zip(rows.chances(output)) {
                row.push(percent(&chance));
            }
        }
        let mut add = |name: &str, cell: &dyn Fn(&Output) -> Option<String>| {
            let cells: Vec<_> = outputs().map(cell).collect();
            if cells.iter().any(Option::is_some) {
                table.push(
                    std::iter::once(name.into())
                        .chain(cells.into_iter().map(Option::unwrap_or_default))
                        .collect(),
                );
            }
        };
        add("(rest)", &|output| occurs(output.rest(), output).then(|| percent(output.rest())));
        add("(endless)", &|output| {
            occurs(output.endless(), output).then(|| percent(output.endless()))
        });
        if rows.values.first().is_none_or(|value| number(value).is_some()) {
            add("mean", &|output| Some(amount(output.mean()?, 6)));
            add("deviation", &|output| Some(amount(&output.deviation()?, 6)));
            add("median", &median);
        }
        self.lay_out(&table, &[value_align(rows)], None)
    }

    fn sweep_table(&self, panel: &Panel<'_>, measures: Vec<Measure>) -> String {
        let with_model = self.several_models();
        let numeric = !measures[0].is_chance;
        let mut header: Vec<String> =
            with_model.then(|| "model".into()).into_iter().chain(self.swept.clone()).collect();
        header.extend(measures.iter().map(|measure| self.cut(&measure.name)));
        let summary = panel.runs[0].0.summary;
        let spread = ["deviation", "median"].into_iter().take(if numeric {
            2 - usize::from(summary)
        } else {
            0
        });
        header.extend(spread.map(String::from));
        let lead = |figure: &Option<Figure>| figure.as_ref().map_or(f64::NAN, Figure::to_f64);
        let highest = measures[0].figures.iter().map(lead).fold(0.0, f64::max);
        let mut aligns = vec![Align::Right; header.len()];
        let mut table = vec![header];
        for (run, (answer, output)) in panel.runs.iter().enumerate() {
            let swept = self
                .swept
                .iter()
                .map(|name| param(answer, name).map(|value| value.plain()).unwrap_or_default());
            let mut row: Vec<String> =
                with_model.then(|| self.cut(answer.name())).into_iter().chain(swept).collect();
            row.extend(measures.iter().map(|measure| cell(measure, run)));
            if numeric {
                row.push(output.deviation().map(|one| amount(&one, 6)).unwrap_or_default());
                row.extend((!summary).then(|| median(output).unwrap_or_default()));
            }
            row.extend(
                (measures.len() == 1).then(|| bar(lead(&measures[0].figures[run]) / highest)),
            );
            table.push(row);
        }
        let bars = aligns.len();
        aligns.push(Align::Left);
        format!(
            "{}\n{}",
            self.bold(&text::for_terminal(panel.name)),
            self.lay_out(&table, &aligns, Some(bars))
        )
    }

    fn grid_table(&self, panel: &Panel<'_>, grid: &Grid, measure: &Measure) -> String {
        let corner = format!("{} \\ {}", self.swept[0], self.swept[1]);
        let mut table =
            vec![std::iter::once(corner).chain(grid.columns.clone()).collect::<Vec<_>>()];
        let width = grid.columns.len();
        table.extend(grid.rows.iter().enumerate().map(|(row, name)| {
            std::iter::once(name.clone())
                .chain((0..width).map(|column| cell(measure, row * width + column)))
                .collect()
        }));
        let title = measure.title(panel.name);
        format!("{}\n{}", self.bold(&text::for_terminal(&title)), self.lay_out(&table, &[], None))
    }

    /// A decimal, with its fraction while that is short.
    pub(super) fn amount(&self, figure: &Figure) -> String {
        match figure.exact() {
            Some(exact) if exact.0.is_int() && (self.full || is_short(exact)) => exact.to_string(),
            Some(exact) if self.full || is_short(exact) => {
                format!("{} ({exact})", figure.decimal(6))
            }
            _ => amount(figure, if figure.is_partial() { 6 } else { DIGITS }),
        }
    }

    fn lay_out(&self, table: &[Vec<String>], aligns: &[Align], bars: Option<usize>) -> String {
        let line = |(index, mut cells): (usize, Vec<String>)| {
            if let Some(bar) = bars.and_then(|column| cells.get_mut(column)) {
                *bar = self.paint("36", bar);
            }
            let line = cells.join("  ");
            (if index == 0 { self.bold(line.trim_end()) } else { line.trim_end().into() }) + "\n"
        };
        text::padded(table, aligns).into_iter().enumerate().map(line).collect()
    }

    fn cut(&self, name: &str) -> String {
        if self.full { name.into() } else { text::shortened(name, 60) }
    }

    pub(super) fn bold(&self, text: &str) -> String {
        self.paint("1", text)
    }

    fn paint(&self, code: &str, text: &str) -> String {
        if self.colour { format!("\x1b[{code}m{text}\x1b[0m") } else { text.into() }
    }
}

impl Measure {
    pub(super) fn title(&self, output: &str) -> String {
        let subject =
            if self.is_chance { format!("chance of {}", self.name) } else { self.name.clone() };
        if output == "result" { subject } else { format!("{output}: {subject}") }
    }
}

fn cell(measure: &Measure, run: usize) -> String {
    let text = |figure| if measure.is_chance { percent(figure) } else { amount(figure, 6) };
    measure.figures[run].as_ref().map(text).unwrap_or_default()
}

fn value_align(rows: &Rows<'_>) -> Align {
    if rows.values.first().is_none_or(|value| number(value).is_some()) {
        Align::Right
    } else {
        Align::Left
    }
}
