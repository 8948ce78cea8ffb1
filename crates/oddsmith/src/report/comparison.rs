//! Several designs over one swept param, as one grid and one chart.

use super::measures::Measure;
use super::{Panel, Report, number, param};
use crate::chart::{self, Chart, Line, Point};
use crate::{Answer, Figure, Value};

pub(super) struct Comparison<'a> {
    title: String,
    rows: Vec<&'a Value>,
    /// One for each design, with a figure for each row.
    columns: Vec<Measure>,
}

impl<'a> Report<'a> {
    /// The designs are the outputs of one model, if they are measured alike.
    pub(super) fn outputs_compared(&self) -> Option<Comparison<'a>> {
        let panels = self.panels();
        let column = |panel: &Panel<'a>| {
            <[Measure; 1]>::try_from(self.measures(panel)).ok().map(|[measure]| {
                (measure.name.clone(), Measure { name: panel.name.into(), ..measure })
            })
        };
        let (names, columns): (Vec<_>, Vec<_>) =
            panels.iter().map(column).collect::<Option<Vec<_>>>()?.into_iter().unzip();
        let alike = columns.len() > 1
            && names.iter().all(|name| *name == names[0])
            && !self.several_models();
        let title = Measure {
            name: names.first()?.clone(),
            is_chance: columns[0].is_chance,
            figures: Vec::new(),
        }
        .title("result");
        alike.then(|| Some(Comparison { title, rows: self.along(&self.answers)?, columns }))?
    }

    /// The designs are several models.
    pub(super) fn models_compared(
        &self,
        panel: &Panel<'a>,
        measure: &Measure,
    ) -> Option<Comparison<'a>> {
        let answers: Vec<&Answer> = panel.runs.iter().map(|run| run.0).collect();
        let designs: Vec<_> = answers.chunk_by(|a, b| a.name() == b.name()).collect();
        let rows = self.along(designs.first()?)?;
        let column = |(design, figures): (&&[&Answer], &[Option<Figure>])| {
            (self.along(design)? == rows).then(|| Measure {
                name: design[0].name().into(),
                is_chance: measure.is_chance,
                figures: figures.to_vec(),
            })
        };
        let columns = designs
            .iter()
            .zip(measure.figures.chunks(rows.len()))
            .map(column)
            .collect::<Option<_>>()?;
        (designs.len() > 1).then(|| Comparison { title: measure.title(panel.name), rows, columns })
    }

    fn along(&self, answers: &[&'a Answer]) -> Option<Vec<&'a Value>> {
        let [swept] = &self.swept[..] else { return None };
        answers.iter().map(|answer| param(answer, swept)).collect()
    }

    pub(super) fn comparison_table(&self, comparison: &Comparison) -> String {
        let mut table = vec![vec![self.swept[0].clone()]];
        table.extend(comparison.rows.iter().map(|value| vec![value.plain()]));
        for column in &comparison.columns {
            table
                .iter_mut()
                .zip([self.cut(&column.name)].into_iter().chain(self.column(column)))
                .for_each(|(row, cell)| row.push(cell));
        }
        self.heading(&comparison.title) + &self.lay_out(&table, &[], None)
    }

    pub(super) fn comparison_chart(&self, comparison: &Comparison) -> Chart {
        let mut frame = self.frame(&comparison.title, comparison.columns[0].is_chance);
        (frame.x_label, frame.y_label) = (self.swept[0].clone(), comparison.title.clone());
        let xs: Vec<f64> = comparison
            .rows
            .iter()
            .map(|value| number(value))
            .collect::<Option<_>>()
            .unwrap_or_else(|| {
                frame.x_names = comparison.rows.iter().map(|value| value.plain()).collect();
                (0..comparison.rows.len()).map(|row| row as f64).collect()
            });
        let line = |column: &Measure| {
            let mut points: Vec<Point> = xs
                .iter()
                .zip(&column.figures)
                .filter_map(|(&x, figure)| Some(Point::of(x, figure.as_ref()?)))
                .collect();
            points.sort_by(|a, b| a.x.total_cmp(&b.x));
            Line { name: column.name.clone(), points }
        };
        chart::lines(&frame, &comparison.columns.iter().map(line).collect::<Vec<_>>())
    }
}
