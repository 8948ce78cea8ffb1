//! Answers as text that loses nothing, to cross between processes or wait on a disk.
//!
//! The text is JSON with a version. Keys may be added; the meaning of one never changes.

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use oddsmith_core::{Ratio, Value as Core, Wide};
use oddsmith_lang::solution::Counts;
use serde_json::{Value as Json, json};

use super::{Answer, Asked, BestPlay, Decision, Mode, Output, Play, Plays, Roll, Stats};
use crate::diagnostic::Source;
use crate::figure::{Scaled, Trust};
use crate::{Diagnostic, Error, Figure, Fraction, Place, Value};

impl Answer {
    /// The whole answer as text that [`Answer::load`] reads, in this release or a later one. For
    /// JSON that other programs read, use a [`Report`](crate::Report).
    ///
    /// ```
    /// let answer = oddsmith::eval("3d6")?;
    /// assert_eq!(oddsmith::Answer::load(&answer.save())?.outputs(), answer.outputs());
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn save(&self) -> String {
        let remark = |one: &Diagnostic| json!([one.message, one.place.store(), one.help]);
        let saved = json!({
            "oddsmith_answer": 1, "name": self.source.name(), "text": self.source.text(),
            "mode": self.mode.store(), "first_play": self.first_play, "summary": self.summary,
            "params": self.params.store(), "outputs": self.outputs.store(),
            "best_play": self.best_play.store(), "stats": self.stats.store(),
            "has_opponent": self.has_opponent, "evidence": self.evidence.store(),
            "asked": self.asked.store(), "expected": self.expected.store(), "found": self.found.store(),
            "plays": self.plays.store(), "told": self.told.store(), "situated": self.situated,
            "warnings": self.warnings.iter().map(remark).collect::<Json>(),
            "text_warnings": self.text_warnings,
        });
        saved.to_string()
    }

    /// Reads what [`Answer::save`] wrote.
    ///
    /// ```
    /// assert!(oddsmith::Answer::load("{}").is_err());
    /// ```
    pub fn load(saved: &str) -> Result<Answer, Error> {
        let answer = serde_json::from_str(saved).ok().and_then(|json| restore_answer(&json));
        answer.ok_or_else(|| {
            Error::usage("the text is not a saved answer, or is from a later release")
        })
    }
}

fn restore_answer(json: &Json) -> Option<Answer> {
    (json["oddsmith_answer"] == 1).then_some(())?;
    let source = Source::new(json["name"].as_str()?, json["text"].as_str()?);
    let warning = |one: &Json| {
        let (place, help) = (get(&one[1])?, get(&one[2])?);
        let error = Diagnostic::error(one[0].as_str()?);
        Some(Diagnostic { is_error: false, place, help, source: Some(source.clone()), ..error })
    };
    Some(Answer {
        mode: get(&json["mode"])?,
        first_play: get(&json["first_play"])?,
        summary: get(&json["summary"])?,
        params: get(&json["params"])?,
        outputs: get(&json["outputs"])
            .filter(|all: &Vec<Output>| !all.is_empty() && all.iter().all(is_sound))?,
        best_play: get(&json["best_play"])?,
        has_opponent: json["has_opponent"] == true,
        warnings: json["warnings"].as_array()?.iter().map(warning).collect::<Option<_>>()?,
        text_warnings: get(&json["text_warnings"]).unwrap_or_default(),
        stats: get(&json["stats"])?,
        evidence: get(&json["evidence"])?,
        asked: get(&json["asked"])?,
        expected: get(&json["expected"])?,
        found: get(&json["found"])?,
        plays: get(&json["plays"])?,
        told: get(&json["told"])?,
        situated: get(&json["situated"])?,
        source,
    })
}

/// Whether what the rest of the library relies on holds.
fn is_sound(output: &Output) -> bool {
    let listed = output.outcomes.len();
    output.outcomes.is_sorted_by(|a, b| a.0 < b.0)
        && output.modulus != Some(0)
        && output
            .counts
            .as_ref()
            .is_none_or(|counts| listed == 0 || counts.outcomes.len() == listed)
}

trait Stored: Sized {
    fn store(&self) -> Json;
    fn restore(json: &Json) -> Option<Self>;
}

fn get<T: Stored>(json: &Json) -> Option<T> {
    T::restore(json)
}

macro_rules! stored_as_is {
    ($($plain:ty),*) => {$(
        impl Stored for $plain {
            fn store(&self) -> Json {
                json!(self)
            }

            fn restore(json: &Json) -> Option<Self> {
                serde::Deserialize::deserialize(json).ok()
            }
        }
    )*};
}
stored_as_is!(u64, i64, usize, String);

impl Stored for bool {
    fn store(&self) -> Json {
        json!(self)
    }

    fn restore(json: &Json) -> Option<bool> {
        // What an earlier release did not write is false.
        json.as_bool().or(json.is_null().then_some(false))
    }
}

impl Stored for Plays {
    fn store(&self) -> Json {
        match self {
            Plays::Likeliest { outcome, count } => json!(["likeliest", outcome, count]),
            Plays::All => json!(["all"]),
            Plays::Sample { seed } => json!(["sample", seed]),
        }
    }

    fn restore(json: &Json) -> Option<Plays> {
        match json[0].as_str()? {
            "likeliest" => {
                Some(Plays::Likeliest { outcome: get(&json[1])?, count: get(&json[2])? })
            }
            "all" => Some(Plays::All),
            "sample" => Some(Plays::Sample { seed: get(&json[1])? }),
            _ => None,
        }
    }
}

macro_rules! stored_by_field {
    ($($name:ident { $($field:ident),* })*) => {$(
        impl Stored for $name {
            fn store(&self) -> Json {
                json!({ $(stringify!($field): self.$field.store()),* })
            }

            fn restore(json: &Json) -> Option<Self> {
                Some($name { $($field: get(&json[stringify!($field)])?),* })
            }
        }
    )*};
}
stored_by_field! {
    Place { line, column, start, end }
    Stats { states, transitions, busiest, variables, passes }
    Output { name, repeated_name, outcomes, mean, variance, rest, endless, counts, modulus }
    Asked { question, figure, is_condition, is_chance, measures }
    Play { rolls, chance, outcome }
    Roll { place, value, variables }
    BestPlay { maximizes, goal, sampled, opening, opening_count, opening_from_here, strategy }
    Decision { place, by_opponent, variables, options, taken }
}

impl<T: Stored> Stored for Option<T> {
    fn store(&self) -> Json {
        self.as_ref().map_or(Json::Null, T::store)
    }

    fn restore(json: &Json) -> Option<Self> {
        if json.is_null() { Some(None) } else { get(json).map(Some) }
    }
}

impl<T: Stored> Stored for Vec<T> {
    fn store(&self) -> Json {
        self.iter().map(T::store).collect()
    }

    fn restore(json: &Json) -> Option<Self> {
        // A list that an earlier release did not write is empty.
        if json.is_null() { Some(Vec::new()) } else { json.as_array()?.iter().map(get).collect() }
    }
}

impl<A: Stored, B: Stored> Stored for (A, B) {
    fn store(&self) -> Json {
        Json::Array(vec![self.0.store(), self.1.store()])
    }

    fn restore(json: &Json) -> Option<Self> {
        Some((get(&json[0])?, get(&json[1])?))
    }
}

impl Stored for Mode {
    fn store(&self) -> Json {
        match self {
            Mode::Exact => json!(["exact"]),
            Mode::Auto | Mode::Float => json!(["float"]),
            Mode::Modulo(prime) => json!(["mod", prime]),
            Mode::Simulate { plays, seed } => json!(["simulate", plays, seed]),
        }
    }

    fn restore(json: &Json) -> Option<Mode> {
        Some(match json[0].as_str()? {
            "exact" => Mode::Exact,
            "float" => Mode::Float,
            "mod" => Mode::Modulo(get(&json[1])?),
            "simulate" => Mode::Simulate { plays: get(&json[1])?, seed: get(&json[2])? },
            _ => return None,
        })
    }
}

impl Stored for Fraction {
    fn store(&self) -> Json {
        format!("{:x}/{:x}", self.0.numerator(), self.0.denominator()).into()
    }

    fn restore(json: &Json) -> Option<Fraction> {
        let (top, bottom) = json.as_str()?.split_once('/')?;
        let bottom = UBig::from_str_radix(bottom, 16).ok().filter(|bottom| !bottom.is_zero())?;
        Some(Fraction(RBig::from_parts(IBig::from_str_radix(top, 16).ok()?, bottom)))
    }
}

impl Stored for Scaled {
    fn store(&self) -> Json {
        let Wide { mantissa, exponent } = self.to_wide();
        (mantissa.to_bits(), exponent).store()
    }

    fn restore(json: &Json) -> Option<Scaled> {
        get(json).map(|(bits, exponent)| Wide { mantissa: f64::from_bits(bits), exponent }.into())
    }
}

impl Stored for Figure {
    fn store(&self) -> Json {
        match &self.0 {
            Trust::Exact(exact) => json!(["exact", exact.store()]),
            Trust::Bounded { value, low, high } => {
                json!(["bounded", value.store(), low.store(), high.store()])
            }
            Trust::Residue(residue) => json!(["residue", residue]),
            Trust::Partial(value) => json!(["partial", value.to_bits()]),
        }
    }

    fn restore(json: &Json) -> Option<Figure> {
        Some(Figure(match json[0].as_str()? {
            "exact" => Trust::Exact(get(&json[1])?),
            "bounded" => {
                Trust::Bounded { value: get(&json[1])?, low: get(&json[2])?, high: get(&json[3])? }
            }
            "residue" => Trust::Residue(get(&json[1])?),
            "partial" => Trust::Partial(f64::from_bits(get(&json[1])?)),
            _ => return None,
        }))
    }
}

impl Stored for Value {
    fn store(&self) -> Json {
        match self {
            Value::Number(number) => json!(["number", number.store()]),
            Value::Bool(truth) => json!(["bool", truth]),
            Value::Label(text) => json!(["label", text]),
            Value::Tuple(items) => json!(["tuple", items.store()]),
            Value::List(items) => json!(["list", items.store()]),
            Value::Bag(items) => json!(["bag", items.store()]),
            Value::Record(parts) => json!(["record", parts.store()]),
            Value::Map(entries) => json!(["map", entries.store()]),
        }
    }

    fn restore(json: &Json) -> Option<Value> {
        match json[0].as_str()? {
            "number" => get(&json[1]).map(Value::Number),
            "bool" => get(&json[1]).map(Value::Bool),
            "label" => get(&json[1]).map(Value::Label),
            "tuple" => get(&json[1]).map(Value::Tuple),
            "list" => get(&json[1]).map(Value::List),
            "bag" => get(&json[1]).map(Value::Bag),
            "record" => get(&json[1]).map(Value::Record),
            "map" => get(&json[1]).map(Value::Map),
            _ => None,
        }
    }
}

impl Stored for Counts {
    fn store(&self) -> Json {
        let outcome =
            |(value, count): (&Core, &u64)| (Value::from_core(value.clone()), *count).store();
        let outcomes: Json = self.outcomes.iter().map(outcome).collect();
        json!([outcomes, self.cut, self.discarded, self.range, self.grain])
    }

    fn restore(json: &Json) -> Option<Counts> {
        let outcomes = get::<Vec<(Value, u64)>>(&json[0])?.into_iter();
        let outcomes = outcomes.map(|(value, count)| Some((to_core(value)?, count)));
        let outcomes = outcomes.collect::<Option<_>>()?;
        Some(Counts {
            outcomes,
            cut: get(&json[1])?,
            discarded: get(&json[2])?,
            range: get(&json[3])?,
            grain: json[4]
                .as_u64()
                .map_or(Some(0), |grain| (grain < 64).then_some(grain as u32))?,
        })
    }
}

fn to_core(value: Value) -> Option<Core> {
    let each = |items: Vec<Value>| items.into_iter().map(to_core).collect::<Option<_>>();
    match value {
        Value::Number(number) => Ratio::from_big(number.0).map(Core::Number),
        Value::Bool(truth) => Some(Core::Bool(truth)),
        Value::Label(text) => Some(Core::Label(text)),
        Value::Tuple(items) => each(items).map(Core::Tuple),
        Value::List(items) => each(items).map(Core::List),
        Value::Bag(items) => each(items).map(Core::Bag),
        Value::Record(parts) => parts
            .into_iter()
            .map(|(name, part)| Some((name, to_core(part)?)))
            .collect::<Option<_>>()
            .map(Core::Record),
        Value::Map(entries) => entries
            .into_iter()
            .map(|(key, value)| to_core(key).zip(to_core(value)))
            .collect::<Option<_>>()
            .map(Core::Map),
    }
}
