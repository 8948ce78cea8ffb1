//! The whole strategy as CSV.

use super::csv::{number_cell, sheet, value_cell};
use super::decks::briefly;
use super::{Decks, Report};
use crate::text::for_spreadsheet;
use crate::{Decision, Figure, Value};

/// With more different options than this, they are listed in each row rather than head columns.
const MOST_OPTION_COLUMNS: usize = 24;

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
}

/// The columns that a strategy needs.
struct Columns<'a> {
    variables: Vec<&'a str>,
    decks: Decks<'a>,
    /// Every different option, unless there are too many.
    options: Option<Vec<&'a Value>>,
    most_options: usize,
}

impl<'a> Columns<'a> {
    fn of(rows: impl Iterator<Item = &'a Decision> + Clone) -> Columns<'a> {
        let decks = Decks::of(rows.clone());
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
        Columns { variables, decks, options, most_options }
    }

    fn header(&self) -> Vec<String> {
        const OWN: [&str; 4] = ["line", "column", "player", "take"];
        let variable = |name: &&str| match self.decks.whole(name) {
            Some(whole) => format!("gone from {name} = {whole}"),
            None if OWN.contains(name) => format!("variable {name}"),
            None => name.to_string(),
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

    fn variable_cell(&self, name: &str, value: &Value) -> String {
        match (self.decks.missing(name, value), value) {
            (Some(missing), _) => value_cell(&missing),
            (None, Value::Bag(_)) => for_spreadsheet(&briefly(value)),
            (None, _) => value_cell(value),
        }
    }

    fn cells(&self, row: &Decision) -> Vec<String> {
        let player = if row.by_opponent { "opponent" } else { "player" };
        let mut cells =
            vec![row.place.line.to_string(), row.place.column.to_string(), player.into()];
        cells.extend(self.variables.iter().map(|name| {
            let named = row.variables.iter().find(|variable| variable.0 == *name);
            named.map(|(_, value)| self.variable_cell(name, value)).unwrap_or_default()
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
