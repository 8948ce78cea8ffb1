//! What a model can return.

use std::fmt;

use crate::Ratio;

/// A value of the language. The derived order is the one outcomes are listed in.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    Number(Ratio),
    Bool(bool),
    Label(String),
    Tuple(Vec<Value>),
    List(Vec<Value>),
    /// Every item, ascending, repeats included.
    Bag(Vec<Value>),
    /// In order of name.
    Record(Vec<(String, Value)>),
    /// In order of key.
    Map(Vec<(Value, Value)>),
}

impl Value {
    /// What the value counts as in a mean, if it counts.
    pub fn as_number(&self) -> Option<Ratio> {
        match self {
            Value::Number(number) => Some(number.clone()),
            Value::Bool(truth) => Some(Ratio::whole(i64::from(*truth))),
            _ => None,
        }
    }
}

/// What stands between the brackets of a record or a map.
pub fn pairs(pairs: &[(impl fmt::Display, impl fmt::Display)]) -> String {
    let pairs: Vec<String> = pairs.iter().map(|(key, value)| format!("{key}: {value}")).collect();
    if pairs.is_empty() { ":".into() } else { pairs.join(", ") }
}

/// Writes the value as a model would.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (open, items, close) = match self {
            Value::Number(number) => return write!(f, "{number}"),
            Value::Bool(truth) => return write!(f, "{truth}"),
            Value::Label(text) => return write!(f, "{text:?}"),
            Value::Record(parts) => return write!(f, "({})", pairs(parts)),
            Value::Map(entries) => return write!(f, "[{}]", pairs(entries)),
            Value::Tuple(items) => ("(", items, ")"),
            Value::List(items) => ("[", items, "]"),
            Value::Bag(items) => ("bag([", items, "])"),
        };
        let items: Vec<String> = items.iter().map(Value::to_string).collect();
        write!(f, "{open}{}{close}", items.join(", "))
    }
}
