//! Answers as JSON. Outcomes are written straight out, since there can be millions.

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::{Report, View};
use crate::figure::LARGEST_IN_JSON;
use crate::value::Named;
use crate::{Answer, Decision, Figure, Mode, Output, Play, Roll, Value};

impl Report<'_> {
    /// One line of JSON for each answer.
    ///
    /// ```
    /// let json = oddsmith::Report::new([&oddsmith::eval("d2")?]).json();
    /// assert!(json.contains(r#"{"value":1,"probability":{"value":0.5,"exact":"1/2"}}"#));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn json(&self) -> String {
        let mut text = Vec::new();
        for &answer in &self.answers {
            serde_json::to_writer(&mut text, &Viewed(answer, self.view))
                .expect("every key is text");
            text.push(b'\n');
        }
        for (settings, error) in &self.failed {
            let settings: serde_json::Map<_, _> =
                settings.iter().map(|(name, text)| (name.clone(), text.as_str().into())).collect();
            text.extend(
                format!(
                    "{}\n",
                    serde_json::json!({"format": 1, "settings": settings, "error": error.message()})
                )
                .bytes(),
            );
        }
        String::from_utf8(text).expect("JSON is text")
    }
}

struct Viewed<'a, T>(&'a T, View);

struct Outcome<'a>(&'a (Value, Figure), Option<(&'a str, &'a Figure)>);

impl Serialize for Viewed<'_, Answer> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Viewed(answer, view) = *self;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("format", &1)?;
        map.serialize_entry("model", answer.name())?;
        match answer.mode() {
            Mode::Exact => map.serialize_entry("mode", "exact")?,
            Mode::Auto | Mode::Float => map.serialize_entry("mode", "float")?,
            Mode::Modulo(prime) => {
                map.serialize_entry("mode", "mod")?;
                map.serialize_entry("modulus", &prime)?;
            }
            Mode::Simulate { plays, seed } => {
                map.serialize_entry("mode", "simulate")?;
                map.serialize_entry(
                    if answer.told.is_some() { "simulated_plays" } else { "plays" },
                    &plays,
                )?;
                map.serialize_entry("seed", &seed)?;
                let counts = answer.first().counts.as_ref();
                map.serialize_entry("discarded", &counts.map_or(0, |counts| counts.discarded))?;
            }
        }
        map.serialize_entry("params", &Named(answer.params()))?;
        if let Some(evidence) = answer.evidence() {
            map.serialize_entry("evidence", evidence)?;
        }
        match answer.found() {
            Some((_, Some(figure))) => map.serialize_entry("found", figure)?,
            Some((name, None)) => map.serialize_entry("found", &super::param(answer, name))?,
            None => {}
        }
        if !answer.asked().is_empty() {
            map.serialize_entry(
                "asked",
                &answer.asked().iter().map(|asked| &asked.figure).collect::<Vec<_>>(),
            )?;
        }
        if answer.told.is_some() {
            map.serialize_entry(
                "plays",
                &answer.plays().iter().map(|play| Told(answer, play)).collect::<Vec<_>>(),
            )?;
        }
        if let Some(best) = answer.best_play() {
            map.serialize_entry("strategy", if best.sampled { "sampled" } else { "best" })?;
            map.serialize_entry("goal", &best.goal)?;
            map.serialize_entry(
                "opening",
                &best.opening.iter().map(|row| Viewed(row, view)).collect::<Vec<_>>(),
            )?;
            map.serialize_entry("opening_count", &best.opening_count)?;
            map.serialize_entry("opening_from_here", &best.opening_from_here)?;
        }
        let outputs: Vec<_> = answer.outputs().iter().map(|output| Viewed(output, view)).collect();
        map.serialize_entry("outputs", &outputs)?;
        let solving = answer.warnings().iter().map(|one| one.message());
        let warnings: Vec<_> =
            answer.text_warnings.iter().map(|one| &**one).chain(solving).collect();
        if !warnings.is_empty() {
            map.serialize_entry("warnings", &warnings)?;
        }
        map.end()
    }
}

struct Told<'a, T>(&'a Answer, &'a T);

impl Serialize for Told<'_, Play> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (&Told(answer, play), mut map) = (self, serializer.serialize_map(None)?);
        map.serialize_entry("probability", &play.chance)?;
        map.serialize_entry("outcome", &play.outcome)?;
        map.serialize_entry(
            "rolls",
            &play.rolls.iter().map(|roll| Told(answer, roll)).collect::<Vec<_>>(),
        )?;
        map.end()
    }
}

impl Serialize for Told<'_, Roll> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (&Told(answer, roll), mut map) = (self, serializer.serialize_map(None)?);
        map.serialize_entry("line", &roll.place.line)?;
        map.serialize_entry("text", &answer.source.excerpt(roll.place))?;
        map.serialize_entry("value", &roll.value)?;
        map.serialize_entry("variables", &Named(&roll.variables))?;
        map.end()
    }
}

impl Serialize for Viewed<'_, Output> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Viewed(output, view) = *self;
        let cumulative = view.cumulative(output);
        let outcomes = output.outcomes().iter().enumerate().map(|(index, outcome)| {
            Outcome(outcome, cumulative.as_ref().map(|(name, sums)| (*name, &sums[index])))
        });
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("name", output.repeated_name.as_deref().unwrap_or(output.name()))?;
        map.serialize_entry("outcomes", &outcomes.collect::<Vec<_>>())?;
        map.serialize_entry("mean", &output.mean())?;
        map.serialize_entry("variance", &output.variance())?;
        if let Some(error) = output.standard_error() {
            map.serialize_entry("standard_error", &error)?;
        }
        map.serialize_entry("rest", output.rest())?;
        map.serialize_entry("endless", output.endless())?;
        map.end()
    }
}

impl Serialize for Outcome<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Outcome((value, probability), cumulative) = self;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("value", value)?;
        if javascript_would_round(value) {
            map.serialize_entry("text", &value.to_string())?;
        }
        map.serialize_entry("probability", probability)?;
        if let Some((name, sum)) = cumulative {
            map.serialize_entry(name, sum)?;
        }
        map.end()
    }
}

fn javascript_would_round(value: &Value) -> bool {
    match value {
        Value::Number(number) => {
            number.0.is_int()
                && number.to_i64().is_none_or(|whole| whole.unsigned_abs() > LARGEST_IN_JSON)
        }
        Value::Bool(_) | Value::Label(_) => false,
        Value::Record(parts) => parts.iter().any(|part| javascript_would_round(&part.1)),
        Value::Map(entries) => entries
            .iter()
            .any(|(key, value)| javascript_would_round(key) || javascript_would_round(value)),
        Value::Tuple(items) | Value::List(items) | Value::Bag(items) => {
            items.iter().any(javascript_would_round)
        }
    }
}

impl Serialize for Viewed<'_, Decision> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (&Viewed(row, view), mut map) = (self, serializer.serialize_map(None)?);
        map.serialize_entry("line", &row.place.line)?;
        map.serialize_entry("column", &row.place.column)?;
        map.serialize_entry("player", if row.by_opponent { "opponent" } else { "player" })?;
        map.serialize_entry("variables", &Named(&row.variables))?;
        map.serialize_entry("take", row.choice())?;
        map.serialize_entry(
            "options",
            &row.options.iter().map(|option| Viewed(option, view)).collect::<Vec<_>>(),
        )?;
        map.end()
    }
}

impl Serialize for Viewed<'_, (Value, Option<Figure>)> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let ((value, worth), mut map) = (self.0, serializer.serialize_map(None)?);
        map.serialize_entry("value", value)?;
        map.serialize_entry("worth", worth)?;
        map.end()
    }
}
