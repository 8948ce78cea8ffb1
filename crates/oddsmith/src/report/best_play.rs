//! Best play: the opening choice for a table, and the whole strategy as CSV.

use super::Report;
use super::csv::{number_cell, sheet, value_cell};
use crate::text::{self, Align, for_spreadsheet};
use crate::{Answer, BestPlay, Decision, Figure, Value};

/// With more different options than this, they are listed in each row rather than head columns.
const MOST_OPTION_COLUMNS: usize = 24;
const MOST_OPTIONS_SHOWN: usize = 5;

impl Report<'_> {
    /// A CSV row for each choice that can arise: its place, its variables, the option to take and
    /// what each option is worth. The answers need [`Options::strategy`](crate::Options::strategy).
    ///
    /// ```
    /// use oddsmith::{Model, Options, Report};
    ///
    /// let answer = Model::new("maximize\nd(choose([4, 6]))")?.solve(&Options::new().strategy(true))?;
    /// let csv = Report::new([&answer]).strategy_csv();
    /// assert_eq!(csv, "line,column,player,take,worth of 4,worth of 6\n2,3,player,6,2.5,3.5\n");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn strategy_csv(&self) -> String {
        let with_model = self.several_models();
        let decisions = self.answers.iter().flat_map(|&answer| {
            let rows = answer.best_play().into_iter().flat_map(|best| &best.strategy);
            rows.map(move |row| (answer, row))
        });
        let columns = Columns::of(decisions.clone().map(|(_, row)| row));
        let keys = with_model.then(|| "model".to_string()).into_iter().chain(self.swept.clone());
        let header = keys.chain(columns.header()).map(|name| for_spreadsheet(&name)).collect();
        let rows = decisions
            .map(|(answer, row)| [self.keys(answer, with_model), columns.cells(row)].concat());
        sheet(std::iter::once(header).chain(rows))
    }

    /// The goal's value and the first choices, for the top of a table.
    pub(super) fn opening(&self, answer: &Answer, best: &BestPlay) -> String {
        let aim = if best.maximizes { "highest" } else { "lowest" };
        let mut text = format!(
            "{} {}\n",
            self.bold(&format!("best play: the {aim} mean is")),
            self.amount(&best.goal)
        );
        let rows: Vec<Vec<String>> =
            best.opening.iter().map(|row| opening_row(row, best.maximizes)).collect();
        if let Some(first) = best.opening.first() {
            let one_place = best.opening.iter().all(|row| row.place == first.place);
            let heading = match one_place {
                true => format!(
                    "opening choice, line {}: {}",
                    first.place.line,
                    answer.source.excerpt(first.place)
                ),
                false => "opening choices".into(),
            };
            text += &format!(
                "{}\n{}",
                text::for_terminal(&heading),
                text::columns(&rows, &[Align::Left; 3])
            );
        }
        text
    }
}

fn opening_row(row: &Decision, maximizes: bool) -> Vec<String> {
    let worth = |index: usize| row.options[index].1.as_ref();
    let shown = |index: usize| {
        let worth = worth(index).map_or("not finite".into(), |worth| worth.with_margin(6));
        format!("{} ({worth})", text::shortened(&row.options[index].0.plain(), 40))
    };
    let sign = if maximizes == row.by_opponent { 1.0 } else { -1.0 };
    let rank = |index: usize| worth(index).map_or(f64::INFINITY, |worth| sign * worth.to_f64());
    let mut others: Vec<usize> =
        (0..row.options.len()).filter(|&index| index != row.taken).collect();
    others.sort_by(|&a, &b| rank(a).total_cmp(&rank(b)));
    let mut listed: Vec<String> =
        others.iter().take(MOST_OPTIONS_SHOWN).map(|&index| shown(index)).collect();
    if others.len() > listed.len() {
        listed.push(format!("{} more", others.len() - listed.len()));
    }
    let variables: Vec<_> =
        row.variables.iter().map(|(name, value)| format!("{name} = {value}")).collect();
    let verb = if row.by_opponent { "the opponent takes" } else { "take" };
    let take = format!("{verb} {}", shown(row.taken));
    let instead =
        if listed.is_empty() { String::new() } else { format!("not {}", listed.join(", ")) };
    match variables.is_empty() {
        true => vec![String::new(), take, instead],
        false => vec![format!("  {}:", text::shortened(&variables.join(", "), 100)), take, instead],
    }
}

/// The columns that a strategy needs.
struct Columns<'a> {
    variables: Vec<&'a str>,
    /// Every different option, unless there are too many.
    options: Option<Vec<&'a Value>>,
    most_options: usize,
}

impl<'a> Columns<'a> {
    fn of(rows: impl Iterator<Item = &'a Decision>) -> Columns<'a> {
        let (mut variables, mut options, mut most_options) = (Vec::new(), Vec::new(), 0);
        for row in rows {
            most_options = row.options.len().max(most_options);
            for (name, _) in &row.variables {
                if !variables.contains(&name.as_str()) {
                    variables.push(name.as_str());
                }
            }
            for (option, _) in &row.options {
                if options.len() <= MOST_OPTION_COLUMNS && !options.contains(&option) {
                    options.push(option);
                }
            }
        }
        let options = Some(options).filter(|options| options.len() <= MOST_OPTION_COLUMNS);
        Columns { variables, options, most_options }
    }

    fn header(&self) -> Vec<String> {
        const OWN: [&str; 4] = ["line", "column", "player", "take"];
        let variable = |name: &&str| {
            if OWN.contains(name) { format!("variable {name}") } else { name.to_string() }
        };
        let mut header: Vec<String> = OWN.map(String::from).into();
        header.splice(3..3, self.variables.iter().map(variable));
        match &self.options {
            Some(options) => {
                header.extend(options.iter().map(|one| format!("worth of {}", one.plain())))
            }
            None => header.extend(
                (1..=self.most_options).flat_map(|n| [format!("option {n}"), format!("worth {n}")]),
            ),
        }
        header
    }

    fn cells(&self, row: &Decision) -> Vec<String> {
        let player = if row.by_opponent { "opponent" } else { "player" };
        let mut cells =
            vec![row.place.line.to_string(), row.place.column.to_string(), player.into()];
        cells.extend(self.variables.iter().map(|name| {
            // Two variables can share a name, as in a function and its caller.
            let named = row.variables.iter().filter(|variable| variable.0 == *name);
            named.map(|(_, value)| value_cell(value)).collect::<Vec<_>>().join("; ")
        }));
        cells.push(value_cell(row.choice()));
        let worth =
            |worth: &Option<Figure>| worth.as_ref().map_or("not finite".into(), number_cell);
        match &self.options {
            Some(options) => cells.extend(options.iter().map(|&wanted| {
                let offered = row.options.iter().find(|(option, _)| option == wanted);
                offered.map(|(_, figure)| worth(figure)).unwrap_or_default()
            })),
            None => {
                cells.extend(
                    row.options
                        .iter()
                        .flat_map(|(option, figure)| [value_cell(option), worth(figure)]),
                );
                cells.resize(
                    cells.len() + 2 * (self.most_options - row.options.len()),
                    String::new(),
                );
            }
        }
        cells
    }
}
