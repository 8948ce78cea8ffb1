//! Answers as tables for a terminal.

use super::cells::{DIGITS, amount, bar, decimal_chance, is_short, median};
use super::fold::Rows;
use super::measures::{Grid, Measure};
use super::{Panel, Report, number, occurs, shows_mean};
use crate::figure::{Round, small};
use crate::text::{self, Align};
use crate::{Figure, Mode, Output};

const MOST_FAILURES: usize = 5;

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
            parts.extend(answer.best_play().map(|best| self.verbatim(self.opening(answer, best))));
        }
        let mut folded = false;
        let compared = self.outputs_compared();
        parts.extend(compared.as_ref().map(|comparison| self.comparison_table(comparison)));
        for panel in self.panels().into_iter().filter(|_| compared.is_none()) {
            let measures = self.measures(&panel);
            if panel.runs.len() > 1
                && panel.runs.iter().all(|(answer, output)| {
                    answer.summary && output.mean().is_none() && !occurs(output.endless(), output)
                })
            {
                parts.push(self.heading(panel.name) + "no mean\n");
                continue;
            } else if let [measure] = &measures[..]
                && let Some(comparison) = self.models_compared(&panel, measure)
            {
                parts.push(self.comparison_table(&comparison));
                continue;
            } else if !measures.is_empty() {
                match self.grid(&panel) {
                    Some(grid) => parts.extend(
                        measures
                            .iter()
                            .map(|one| self.grid_table(&one.title(panel.name), &grid, one)),
                    ),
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
                [(_, output)] if !modular && let Some(grid) = self.pair_grid(output) => grid,
                [(_, output)] => self.distribution(output, &rows, modular),
                _ => self.side_by_side(&panel, &rows),
            });
        }
        parts.extend(self.questions());
        parts.extend(self.answers.iter().filter_map(|answer| self.plays(answer)));
        let failed = self
            .failed
            .iter()
            .take(MOST_FAILURES)
            .map(|(_, error)| format!("no answer: {}", error.message()));
        let more = self
            .failed
            .len()
            .checked_sub(MOST_FAILURES + 1)
            .map(|more| format!("and none for {} more", more + 1));
        parts.extend((!self.failed.is_empty()).then(|| {
            failed.chain(more).map(|line| self.sentence(&text::for_terminal(&line))).collect()
        }));
        let notes = [self.method() + if folded { self.hints[0] } else { "" }]
            .into_iter()
            .chain(self.cautions());
        parts.push(notes.map(|note| self.sentence(&self.paint("2", &note))).collect());
        if self.markdown { parts.join("\n").replace("\n\n\n", "\n\n") } else { parts.join("\n") }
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
            let mut row = vec![self.cut(name), self.percent(chance)];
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
            true => self.heading(output.name()),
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
            output.deviation().map(|deviation| format!("deviation {}", self.short(&deviation))),
        );
        parts.extend(median(output).map(|median| format!("median {median}")));
        match (parts.is_empty(), output.outcomes().is_empty()) {
            (true, true) => "no mean\n".into(),
            (true, false) => String::new(),
            (false, _) => self.sentence(&parts.join(if self.markdown { ", " } else { "   " })),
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
                row.push(self.percent(&chance));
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
        add("(rest)", &|output| occurs(output.rest(), output).then(|| self.percent(output.rest())));
        add("(endless)", &|output| {
            occurs(output.endless(), output).then(|| self.percent(output.endless()))
        });
        if rows.values.first().is_none_or(|value| number(value).is_some()) {
            add("mean", &|output| Some(self.short(output.mean()?)));
            add("deviation", &|output| Some(self.short(&output.deviation()?)));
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
        let deviations = Measure {
            name: String::new(),
            is_chance: false,
            figures: panel.runs.iter().map(|run| run.1.deviation()).collect(),
        };
        let columns: Vec<_> = measures
            .iter()
            .chain(numeric.then_some(&deviations))
            .map(|measure| self.column(measure))
            .collect();
        for (run, (answer, output)) in panel.runs.iter().enumerate() {
            let mut row = self.names(answer, with_model);
            row.extend(columns.iter().map(|column| column[run].clone()));
            row.extend((numeric && !summary).then(|| median(output).unwrap_or_default()));
            row.extend(
                (measures.len() == 1).then(|| bar(lead(&measures[0].figures[run]) / highest)),
            );
            table.push(row);
        }
        let bars = aligns.len();
        aligns.push(Align::Left);
        self.heading(panel.name) + &self.lay_out(&table, &aligns, Some(bars))
    }

    pub(super) fn grid_table(&self, title: &str, grid: &Grid, measure: &Measure) -> String {
        let corner = format!("{} \\ {}", self.swept[0], self.swept[1]);
        let mut table =
            vec![std::iter::once(corner).chain(grid.columns.clone()).collect::<Vec<_>>()];
        let cells = self.column(measure);
        table.extend(
            grid.rows
                .iter()
                .zip(cells.chunks(grid.columns.len()))
                .map(|(name, cells)| [std::slice::from_ref(name), cells].concat()),
        );
        self.heading(title) + &self.lay_out(&table, &[], None)
    }

    /// A decimal, with its fraction while that is short.
    pub(super) fn amount(&self, figure: &Figure) -> String {
        match figure.exact() {
            Some(exact) if exact.0.is_int() && (self.full || is_short(exact)) => exact.to_string(),
            Some(exact) if self.full || is_short(exact) => {
                format!("{} ({exact})", self.short(figure))
            }
            _ if self.digits.is_some() => self.short(figure),
            _ => amount(figure, if figure.is_partial() { 6 } else { DIGITS }),
        }
    }
}

impl Measure {
    pub(super) fn title(&self, output: &str) -> String {
        let subject =
            if self.is_chance { format!("chance of {}", self.name) } else { self.name.clone() };
        if output == "result" { subject } else { format!("{output}: {subject}") }
    }
}

fn value_align(rows: &Rows<'_>) -> Align {
    if rows.values.first().is_none_or(|value| number(value).is_some()) {
        Align::Right
    } else {
        Align::Left
    }
}
