//! The enumerator's values, whose numbers have no limit.

use std::collections::BTreeMap;
use std::fmt;

use dashu_ratio::RBig;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    Number(RBig),
    Bool(bool),
    Label(String),
    Tuple(Vec<Value>),
    List(Vec<Value>),
    /// Every item, ascending.
    Bag(Vec<Value>),
    Map(BTreeMap<Value, Value>),
}

impl Value {
    pub fn as_number(&self) -> Option<RBig> {
        match self {
            Value::Number(number) => Some(number.clone()),
            Value::Bool(truth) => Some(u8::from(*truth).into()),
            _ => None,
        }
    }
}

impl From<&oddsmith_core::Value> for Value {
    fn from(value: &oddsmith_core::Value) -> Value {
        use oddsmith_core::Value as Theirs;
        let all = |items: &[Theirs]| items.iter().map(Value::from).collect();
        match value {
            Theirs::Number(number) => Value::Number(number.to_big()),
            Theirs::Bool(truth) => Value::Bool(*truth),
            Theirs::Label(text) => Value::Label(text.clone()),
            Theirs::Tuple(items) => Value::Tuple(all(items)),
            Theirs::Record(parts) => {
                Value::Tuple(parts.iter().map(|part| Value::from(&part.1)).collect())
            }
            Theirs::Map(entries) => {
                Value::Map(entries.iter().map(|(key, value)| (key.into(), value.into())).collect())
            }
            Theirs::List(items) => Value::List(all(items)),
            Theirs::Bag(items) => Value::Bag(all(items)),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all =
            |items: &[Value]| items.iter().map(Value::to_string).collect::<Vec<_>>().join(", ");
        match self {
            Value::Number(number) => write!(f, "{number}"),
            Value::Bool(truth) => write!(f, "{truth}"),
            Value::Label(text) => write!(f, "{text:?}"),
            Value::Tuple(items) => write!(f, "({})", all(items)),
            Value::Map(entries) => {
                write!(f, "[{}]", oddsmith_core::pairs(&entries.iter().collect::<Vec<_>>()))
            }
            Value::List(items) => write!(f, "[{}]", all(items)),
            Value::Bag(items) => write!(f, "bag([{}])", all(items)),
        }
    }
}
