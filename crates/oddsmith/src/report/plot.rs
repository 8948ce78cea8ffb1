//! Answers as charts.

use super::cells::percent;
use super::fold::Rows;
use super::measures::Measure;
use super::{Panel, Report, View, number, occurs, param};
use crate::chart::{self, Chart, Frame, Gaps, Line, Point};
use crate::{Answer, Figure, Fraction, Output, Value};

const MOST_BARS: usize = 120;
/// A smaller share of the plays would be a bar of no height, and is only told in words.
const LEAST_BAR: f64 = 5e-4;

/// The plays that have no listed outcome: the name of their bar, their share, and what it is.
type Share = (&'static str, fn(&Output) -> &Figure, &'static str);
const OTHER_SHARES: [Share; 2] = [
    ("(rest)", Output::rest, "of play is not listed"),
    ("(endless)", Output::endless, "of play never ends"),
];

impl Report<'_> {
    /// An SVG with a chart for each output: bars for one distribution, lines for several or for a
    /// sweep of one param, and a heat map for a sweep of two.
    ///
    /// ```
    /// let svg = oddsmith::Report::new([&oddsmith::eval("3d6")?]).svg();
    /// assert!(svg.starts_with("<svg") && svg.ends_with("</svg>\n"));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn svg(&self) -> String {
        let mut charts = Vec::new();
        charts.extend(self.answers.iter().filter_map(|answer| self.tree_chart(answer)));
        let (runs, asked) = self.asked_measures();
        for measure in asked.chunks(1).filter(|_| !self.swept.is_empty()) {
            let trend = Panel { name: &measure[0].name, runs: runs.runs.clone() };
            let measure = [Measure {
                name: String::new(),
                is_chance: measure[0].is_chance,
                figures: measure[0].figures.clone(),
            }];
            charts.push(self.trends(&trend, &measure));
        }
        let compared = self.outputs_compared();
        charts.extend(compared.as_ref().map(|comparison| self.comparison_chart(comparison)));
        for panel in self.panels().into_iter().filter(|_| compared.is_none()) {
            let measures = self.measures(&panel);
            let across_numbers =
                self.swept.get(1).and_then(|name| number(param(panel.runs[0].0, name)?)).is_some();
            if measures.is_empty() {
                charts.push(self.distributions(&panel));
            } else if let Some(grid) = self.grid(&panel).filter(|_| across_numbers) {
                charts.extend(measures.iter().map(|measure| {
                    let partial = if measure.is_partial() { " (partial)" } else { "" };
                    let frame = Frame {
                        x_label: self.swept[1].clone(),
                        y_label: self.swept[0].clone(),
                        ..self.frame(&(measure.title(panel.name) + partial), measure.is_chance)
                    };
                    let values: Vec<f64> =
                        measure.figures.iter().map(|one| height(one.as_ref())).collect();
                    let cells: Vec<Vec<f64>> =
                        values.chunks(grid.columns.len()).map(Vec::from).collect();
                    chart::heat_map(&frame, &grid.columns, &grid.rows, &cells)
                }));
            } else {
                let kinds = measures.chunk_by(|a, b| a.is_chance == b.is_chance);
                charts.extend(kinds.map(|measures| self.trends(&panel, measures)));
            }
            charts.push(chart::caption(other_shares_in_words(&panel)));
        }
        let method = self.method().replace('±', "a band or whisker");
        charts.push(chart::caption([method].into_iter().chain(self.cautions())));
        chart::document(&charts)
    }

    pub(super) fn frame(&self, subject: &str, percent: bool) -> Frame {
        let name = self.answers[0].name();
        // A picture is passed around, and its folder is nobody's business.
        let stem = name
            .strip_suffix(".odds")
            .or(name.strip_suffix(".anydice"))
            .and_then(|path| path.rsplit(['/', '\\']).next());
        let title = match stem.unwrap_or(name) {
            name if self.several_models() || name == "model" => subject.into(),
            name if subject == "result" => name.into(),
            name => format!("{name}, {subject}"),
        };
        Frame { title, percent, log: self.log_scale, ..Frame::default() }
    }

    fn distributions(&self, panel: &Panel<'_>) -> Chart {
        let labels = self.labels(panel);
        let outputs = panel.runs.iter().map(|(_, output)| *output);
        let every = Rows::each(panel, self.view);
        let mut frame = Frame { x_label: panel.name.into(), ..self.frame(panel.name, true) };
        if every.values.is_empty() {
            let means = outputs.enumerate().filter_map(|(at, one)| Some((at as f64, one.mean()?)));
            let points: Vec<_> = means.map(|(x, mean)| Point::of(x, mean)).collect();
            let name = mean_name(points.iter().any(|point| point.partial));
            let frame = Frame { y_label: name.clone(), ..self.frame(panel.name, false) };
            return chart::bars(&frame, &labels, &[Line { name, points }]);
        }
        // An answer keeps its colour in a chart that others are missing from.
        let style = |(run, _): &(&Answer, _)| {
            self.answers.iter().position(|answer| std::ptr::eq(*answer, *run))
        };
        frame.styles = panel.runs.iter().filter_map(style).collect();
        frame.gaps = match self.view {
            View::Exactly => Gaps::Break,
            View::AtLeast => Gaps::AsNext,
            View::AtMost => Gaps::AsLast,
        };
        frame.y_label = match self.view {
            View::Exactly => "chance".into(),
            view => format!("chance of {} this", view.heading()),
        };
        let Some(xs) = every.values.iter().map(|value| number(value)).collect::<Option<Vec<f64>>>()
        else {
            let rows = Rows::folded(panel, self.view);
            return chance_bars(&frame, panel, (rows.names(), labels), |one| rows.chances(one));
        };
        let body = if self.log_scale || self.full { 0..xs.len() } else { every.body(panel) };
        let (first, last) = (xs[body.start], xs[body.end - 1]);
        let whole = xs.iter().all(|x| x.fract() == 0.0 && x.abs() < 1e15);
        if panel.runs.len() == 1 && !self.log_scale && whole && last - first < MOST_BARS as f64 {
            // A value that cannot come up keeps its place on the axis.
            let chances = every.chances(panel.runs[0].1);
            let at = |x: f64| match (xs.binary_search_by(|listed| listed.total_cmp(&x)), self.view)
            {
                (Ok(index), _) | (Err(index), View::AtLeast) => chances[index].clone(),
                (Err(index), View::AtMost) => chances[index - 1].clone(),
                (Err(_), View::Exactly) => Fraction::ZERO.into(),
            };
            let slots = || first as i64..=last as i64;
            let names = slots().map(|x| x.to_string()).collect();
            let chances = |_: &Output| slots().map(|x| at(x as f64)).collect();
            return chance_bars(&frame, panel, (names, labels), chances);
        }
        let line = |(name, output): (String, _)| {
            let chances = every.chances(output);
            let possible =
                |&index: &usize| self.view != View::Exactly || !chances[index].scaled().is_zero();
            let points =
                body.clone().filter(possible).map(|index| Point::of(xs[index], &chances[index]));
            Line { name, points: points.collect() }
        };
        chart::lines(&frame, &labels.into_iter().zip(outputs).map(line).collect::<Vec<_>>())
    }

    /// The measures against the first swept param, with a line for each value of the others.
    fn trends(&self, panel: &Panel<'_>, measures: &[Measure]) -> Chart {
        let subject = if let [only] = measures
            && !only.name.is_empty()
        {
            only.title(panel.name)
        } else {
            panel.name.into()
        };
        let mut frame = self.frame(&subject, measures[0].is_chance);
        frame.x_label = self.swept[0].clone();
        frame.y_label = match measures[0].is_chance {
            true => "chance".into(),
            false if measures[0].name.is_empty() => String::new(),
            false => mean_name(measures[0].is_partial()),
        };
        let along: Vec<Option<&Value>> =
            panel.runs.iter().map(|(answer, _)| param(answer, &self.swept[0])).collect();
        let xs: Vec<f64> = along
            .iter()
            .map(|value| number((*value)?))
            .collect::<Option<_>>()
            .unwrap_or_else(|| {
                let names = along.iter().map(|value| value.map(Value::plain).unwrap_or_default());
                names
                    .map(|name| {
                        slot(&mut frame.x_names, |known| *known == name, || name.clone()) as f64
                    })
                    .collect()
            });
        let with_model = self.several_models();
        let mut lines: Vec<Line> = Vec::new();
        for measure in measures {
            for (run, (answer, _)) in panel.runs.iter().enumerate() {
                let Some(figure) = &measure.figures[run] else { continue };
                let parts =
                    [self.label(answer, with_model, &self.swept[1..]), measure.name.clone()];
                let parts = parts.into_iter().take(if measures.len() > 1 { 2 } else { 1 });
                let name = parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": ");
                let line = slot(
                    &mut lines,
                    |line| line.name == name,
                    || Line { name: name.clone(), points: Vec::new() },
                );
                lines[line].points.push(Point::of(xs[run], figure));
            }
        }
        for line in &mut lines {
            line.points.sort_by(|a, b| a.x.total_cmp(&b.x));
        }
        chart::lines(&frame, &lines)
    }
}

/// Bars of each run's chances, followed by those of the plays that have no listed outcome.
fn chance_bars(
    frame: &Frame,
    panel: &Panel<'_>,
    (mut names, labels): (Vec<String>, Vec<String>),
    chances: impl Fn(&Output) -> Vec<Figure>,
) -> Chart {
    let outputs = || panel.runs.iter().map(|(_, output)| *output);
    let visible = |(_, share, _): &Share| outputs().any(|one| share(one).to_f64() >= LEAST_BAR);
    let others: Vec<Share> = OTHER_SHARES.into_iter().filter(visible).collect();
    names.extend(others.iter().map(|(name, ..)| name.to_string()));
    let series = |(name, output): (String, &Output)| {
        let own = chances(output);
        let all = own.iter().chain(others.iter().map(|(_, share, _)| share(output)));
        Line { name, points: all.enumerate().map(|(at, one)| Point::of(at as f64, one)).collect() }
    };
    chart::bars(frame, &names, &labels.into_iter().zip(outputs()).map(series).collect::<Vec<_>>())
}

fn other_shares_in_words(panel: &Panel<'_>) -> impl Iterator<Item = String> {
    OTHER_SHARES.into_iter().filter_map(|(name, share, what)| {
        let outputs = panel.runs.iter().map(|(_, output)| *output);
        let shares = outputs.filter(|output| occurs(share(output), output)).map(share);
        let greatest = shares.max_by(|a, b| a.to_f64().total_cmp(&b.to_f64()))?;
        let up_to = if panel.runs.len() > 1 { "up to " } else { "" };
        Some(format!("{name}: {up_to}{} {what}.", percent(greatest, 2)))
    })
}

fn mean_name(partial: bool) -> String {
    if partial { "mean (partial)" } else { "mean" }.into()
}

/// The index of the item that fits, which is added if there is none.
fn slot<T>(items: &mut Vec<T>, fits: impl Fn(&T) -> bool, new: impl FnOnce() -> T) -> usize {
    items.iter().position(fits).unwrap_or_else(|| {
        items.push(new());
        items.len() - 1
    })
}

fn height(figure: Option<&Figure>) -> f64 {
    figure.map_or(f64::NAN, Figure::to_f64)
}
