//! What was asked and found, for the foot of a table.

use super::measures::Measure;
use super::{Panel, Report, param};
use crate::text;
use crate::{Answer, Asked};

impl<'a> Report<'a> {
    /// The part of [`Report::table`] that replies to questions and tells single plays.
    pub fn replies(&self) -> String {
        self.questions()
            .into_iter()
            .chain(self.answers.iter().filter_map(|answer| self.plays(answer)))
            .collect()
    }

    /// The figure of each question in each run, after what was found and the evidence.
    pub(super) fn asked_measures(&self) -> (Panel<'a>, Vec<Measure>) {
        let panel = Panel {
            name: "result",
            runs: self.answers.iter().map(|&answer| (answer, answer.first())).collect(),
        };
        let (first, mut measures) = (self.answers.first(), Vec::new());
        let mut add =
            |name: String, is_chance, figure: &dyn Fn(&Answer) -> Option<crate::Figure>| {
                measures.push(Measure {
                    name,
                    is_chance,
                    figures: self.answers.iter().map(|answer| figure(answer)).collect(),
                });
            };
        if let Some((name, Some(_))) = first.and_then(|answer| answer.found()) {
            add(format!("found {name}"), false, &|answer| answer.found()?.1.clone());
        }
        for (index, asked) in first.iter().flat_map(|answer| answer.asked()).enumerate() {
            add(asked.question.clone(), asked.is_chance, &|answer| {
                Some(answer.asked().get(index)?.figure.clone())
            });
        }
        (panel, measures)
    }

    pub(super) fn questions(&self) -> Vec<String> {
        let (panel, mut measures) = self.asked_measures();
        if let [answer] = self.answers[..] {
            let found = answer.found().map(|(name, figure)| {
                match figure.as_ref().filter(|figure| figure.exact().is_none()) {
                    Some(bracket) => {
                        format!("found {name} = {}", bracket.with_margin(self.digits.unwrap_or(7)))
                    }
                    None => format!(
                        "found {name} = {}",
                        param(answer, name).map(|value| value.plain()).unwrap_or_default()
                    ),
                }
            });
            let evidence = answer
                .evidence()
                .map(|evidence| format!("the evidence has chance {}", self.in_words(evidence)));
            let lines = evidence.into_iter().chain(found).chain(
                answer
                    .asked()
                    .iter()
                    .map(|asked| format!("{}: {}", asked.question, self.reply(asked))),
            );
            return Some(
                lines.map(|line| self.sentence(&text::for_terminal(&line))).collect::<String>(),
            )
            .filter(|lines| !lines.is_empty())
            .into_iter()
            .collect();
        }
        if self.answers.iter().any(|answer| answer.evidence().is_some()) {
            measures.push(Measure {
                name: "evidence".into(),
                is_chance: true,
                figures: self.answers.iter().map(|answer| answer.evidence().cloned()).collect(),
            });
        }
        if let Some(grid) = self.grid(&panel) {
            return measures
                .iter()
                .map(|measure| self.grid_table(&measure.name, &grid, measure))
                .collect();
        }
        let with_model = self.several_models();
        let mut table = vec![
            with_model
                .then(|| "model".into())
                .into_iter()
                .chain(self.swept.clone())
                .collect::<Vec<_>>(),
        ];
        table.extend(self.answers.iter().map(|answer| self.names(answer, with_model)));
        for measure in &measures {
            table
                .iter_mut()
                .zip([measure.name.clone()].into_iter().chain(self.column(measure)))
                .for_each(|(row, cell)| row.push(cell));
        }
        (!measures.is_empty()).then(|| self.lay_out(&table, &[], None)).into_iter().collect()
    }

    fn reply(&self, asked: &Asked) -> String {
        match asked.holds() {
            Some(truth) if asked.is_condition => truth.to_string(),
            None if asked.is_condition => "the bounds cannot tell".into(),
            _ if asked.is_chance => self.in_words(&asked.figure),
            _ => self.amount(&asked.figure),
        }
    }

    fn in_words(&self, chance: &crate::Figure) -> String {
        let fraction = chance.exact().filter(|exact| self.full || super::cells::is_short(exact));
        self.percent(chance) + &fraction.map(|exact| format!(" ({exact})")).unwrap_or_default()
    }
}
