//! An output that is a pair, as a grid with margins.

use std::collections::BTreeSet;

use super::{Report, View, occurs};
use crate::model::Sums;
use crate::text::Align;
use crate::{Output, Value};

const MOST_ROWS: usize = 40;
const MOST_COLUMNS: usize = 14;

impl Report<'_> {
    /// None unless every outcome is a pair of plain values, and they fill a fair part of a small grid.
    pub(super) fn pair_grid(&self, output: &Output) -> Option<String> {
        fn parts(value: &Value) -> Option<[&Value; 2]> {
            match value {
                Value::Tuple(parts) if let [a, b] = &parts[..] => Some([a, b]),
                Value::Record(parts) if let [a, b] = &parts[..] => Some([&a.1, &b.1]),
                _ => None,
            }
            .filter(|parts| {
                parts
                    .iter()
                    .all(|part| matches!(part, Value::Number(_) | Value::Bool(_) | Value::Label(_)))
            })
        }
        let pairs: Vec<[&Value; 2]> =
            output.outcomes().iter().map(|outcome| parts(&outcome.0)).collect::<Option<_>>()?;
        let [rows, columns] =
            [0, 1].map(|side| pairs.iter().map(|pair| Some(pair[side])).collect::<BTreeSet<_>>());
        let is_whole = !occurs(output.rest(), output) && !occurs(output.endless(), output);
        if self.full
            || self.view != View::Exactly
            || !is_whole
            || !(2..=MOST_ROWS).contains(&rows.len())
            || !(2..=MOST_COLUMNS).contains(&columns.len())
        {
            return None;
        }
        let sums = Sums::new(output);
        let cell = |row: Option<&Value>, column: Option<&Value>| {
            let fits = |&at: &usize| {
                row.is_none_or(|row| row == pairs[at][0])
                    && column.is_none_or(|column| column == pairs[at][1])
            };
            let runs: Vec<_> = (0..pairs.len()).filter(fits).map(|at| at..at + 1).collect();
            if runs.is_empty() { "·".into() } else { self.percent(&sums.among(&runs)) }
        };
        let name =
            |value: Option<&Value>| value.map_or("all".into(), |value| self.cut(&value.plain()));
        let corner = match &output.outcomes()[0].0 {
            Value::Record(parts) => format!("{} \\ {}", parts[0].0, parts[1].0),
            _ => "first \\ second".into(),
        };
        let across = || columns.iter().copied().chain([None]);
        let mut table = vec![[corner].into_iter().chain(across().map(name)).collect::<Vec<_>>()];
        table.extend(rows.into_iter().chain([None]).map(|row| {
            [name(row)].into_iter().chain(across().map(|column| cell(row, column))).collect()
        }));
        Some(self.heading(output.name()) + &self.lay_out(&table, &[Align::Left], None))
    }
}
