//! What a model can return.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::{Figure, Fraction};

/// A value of the model language. Values are ordered as outcomes are listed, display as a model
/// writes them, and serialize as in the command line's JSON.
///
/// ```
/// use oddsmith::Value;
///
/// let card = Value::Tuple(vec![10.into(), "hearts".into()]);
/// assert_eq!(card.to_string(), r#"(10, "hearts")"#);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Value {
    /// `12` or `7/20`.
    Number(Fraction),
    /// `true` or `false`.
    Bool(bool),
    /// `"white"`.
    Label(String),
    /// `(10, "hearts")`.
    Tuple(Vec<Value>),
    /// `[3, 1, 2]`.
    List(Vec<Value>),
    /// Every item of a bag, ascending, repeats included.
    Bag(Vec<Value>),
    /// `(ac: 15, hp: 7)`, in order of name.
    Record(Vec<(String, Value)>),
    /// `["axe": 8, "bow": 6]`, in order of key.
    Map(Vec<(Value, Value)>),
}

impl Value {
    /// What the value counts as in a mean: a number itself, a bool 1 or 0.
    ///
    /// ```
    /// use oddsmith::{Fraction, Value};
    ///
    /// assert_eq!(Value::from(true).to_number(), Some(Fraction::ONE));
    /// assert_eq!(Value::from("win").to_number(), None);
    /// ```
    pub fn to_number(&self) -> Option<Fraction> {
        match self {
            Value::Number(number) => Some(number.clone()),
            Value::Bool(truth) => Some(u8::from(*truth).into()),
            _ => None,
        }
    }

    pub(crate) fn from_core(value: oddsmith_core::Value) -> Value {
        use oddsmith_core::Value as Core;
        let each = |items: Vec<Core>| items.into_iter().map(Value::from_core).collect();
        match value {
            Core::Number(number) => match number.as_whole() {
                Some(whole) => whole.into(),
                None => Value::Number(Fraction(number.to_big())),
            },
            Core::Bool(truth) => Value::Bool(truth),
            Core::Label(text) => Value::Label(text),
            Core::Tuple(items) => Value::Tuple(each(items)),
            Core::List(items) => Value::List(each(items)),
            Core::Bag(items) => Value::Bag(each(items)),
            Core::Record(parts) => Value::Record(
                parts.into_iter().map(|(name, part)| (name, Value::from_core(part))).collect(),
            ),
            Core::Map(entries) => Value::Map(
                entries
                    .into_iter()
                    .map(|(key, value)| (Value::from_core(key), Value::from_core(value)))
                    .collect(),
            ),
        }
    }

    /// The value for a table or chart, where a lone label needs no quotes.
    pub(crate) fn plain(&self) -> String {
        match self {
            Value::Label(text) if !text.is_empty() => text.clone(),
            other => other.to_string(),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (open, items, close) = match self {
            Value::Number(number) => return number.fmt(f),
            Value::Bool(truth) => return truth.fmt(f),
            Value::Label(text) => return f.pad(&format!("{text:?}")),
            Value::Record(parts) => return f.pad(&format!("({})", oddsmith_core::pairs(parts))),
            Value::Map(entries) => return f.pad(&format!("[{}]", oddsmith_core::pairs(entries))),
            Value::Tuple(items) => ("(", items, ")"),
            Value::List(items) => ("[", items, "]"),
            Value::Bag(items) => ("bag([", items, "])"),
        };
        let items: Vec<String> = items.iter().map(Value::to_string).collect();
        f.pad(&format!("{open}{}{close}", items.join(", ")))
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Value::Number(number) => match number.to_i64() {
                Some(whole) => serializer.serialize_i64(whole),
                None if number.0.is_int() => {
                    let digits =
                        serde_json::value::RawValue::from_string(number.0.numerator().to_string());
                    digits.map_err(serde::ser::Error::custom)?.serialize(serializer)
                }
                None => Figure::from(number.clone()).serialize(serializer),
            },
            Value::Bool(truth) => serializer.serialize_bool(*truth),
            Value::Label(text) => serializer.serialize_str(text),
            Value::Tuple(items) | Value::List(items) | Value::Bag(items) => {
                serializer.collect_seq(items)
            }
            Value::Record(parts) => serializer.collect_map([("record", Named(parts))]),
            Value::Map(entries) => serializer.collect_map([("map", entries)]),
        }
    }
}

/// Named values as an object. They do not pass through `serde_json::Value`, which would round a long number.
pub(crate) struct Named<'a>(pub &'a [(String, Value)]);

impl Serialize for Named<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

macro_rules! value_from {
    ($variant:ident: $($source:ty),*) => {$(
        impl From<$source> for Value {
            fn from(value: $source) -> Value {
                Value::$variant(value.into())
            }
        }
    )*};
}
value_from!(Number: Fraction, i32, i64, u32, u64, usize);
value_from!(Bool: bool);
value_from!(Label: &str, String);
