//! What a value is, and where in the model's text it comes from.

use std::ops::Deref;
use std::sync::Arc;

use oddsmith_core::Value;

/// Bytes of the model's source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// Sources are bounded, so that their offsets fit.
    pub fn new(start: usize, end: usize) -> Span {
        Span { start: start as u32, end: end as u32 }
    }

    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }

    pub fn text(self, source: &str) -> &str {
        source.get(self.start as usize..self.end as usize).unwrap_or_default()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Number,
    Bool,
    Label,
    /// Also a record or a map.
    Tuple(Parts),
    List(Box<Kind>),
    Bag(Box<Kind>),
    /// Of a statement, of a block or `If` whose value is unused, and of an expression that never
    /// finishes. Any other unused expression, such as a call, keeps its kind. A register of this
    /// kind may hold any value.
    Nothing,
}

/// The kinds of a tuple's parts, and what the user takes the tuple for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Parts {
    pub kinds: Vec<Kind>,
    pub form: Form,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    Plain,
    /// With the names of its parts, ascending.
    Record(Arc<[String]>),
    /// A list of keys, ascending, and a list of their values.
    Map,
}

impl Deref for Parts {
    type Target = [Kind];

    fn deref(&self) -> &[Kind] {
        &self.kinds
    }
}

impl Kind {
    pub fn tuple(kinds: impl Into<Vec<Kind>>) -> Kind {
        Kind::Tuple(Parts { kinds: kinds.into(), form: Form::Plain })
    }

    pub fn is_map(&self) -> bool {
        matches!(self, Kind::Tuple(Parts { form: Form::Map, .. }))
    }

    pub fn is_scalar(&self) -> bool {
        matches!(self, Kind::Number | Kind::Bool | Kind::Label)
    }

    pub fn is_collection(&self) -> bool {
        matches!(self, Kind::List(_) | Kind::Bag(_))
    }

    /// The kind of the items of a list or bag.
    pub fn item(&self) -> &Kind {
        match self {
            Kind::List(item) | Kind::Bag(item) => item,
            _ => &Kind::Nothing,
        }
    }

    /// The kind of a part of a tuple, or of any item of a list.
    pub fn part(&self, index: usize) -> &Kind {
        match self {
            Kind::Tuple(parts) => parts.get(index).unwrap_or(&Kind::Nothing),
            _ => self.item(),
        }
    }

    /// A part of a variable of this kind, as a user would write it.
    pub fn name_of_part(&self, whole: &str, index: usize) -> String {
        match self {
            Kind::Tuple(Parts { form: Form::Record(names), .. }) => {
                format!("{whole}.{}", names[index])
            }
            _ if self.is_map() => format!("{whole}.{}()", ["keys", "values"][index]),
            _ => format!("{whole}[{index}]"),
        }
    }

    /// The tuple or list of this kind that has these parts.
    pub fn of_parts(&self, mut parts: Vec<Value>) -> Value {
        let Kind::Tuple(kinds) = self else { return Value::List(parts) };
        match (&kinds.form, &mut parts[..]) {
            (Form::Record(names), _) => Value::Record(names.iter().cloned().zip(parts).collect()),
            (Form::Map, [Value::List(keys), Value::List(values)]) => {
                Value::Map(keys.drain(..).zip(values.drain(..)).collect())
            }
            _ => Value::Tuple(parts),
        }
    }

    /// The kind of a bag of the same items.
    pub fn as_bag(&self) -> Kind {
        Kind::Bag(Box::new(self.item().clone()))
    }

    /// The kind of a list of values of this kind.
    pub fn as_list_of(&self) -> Kind {
        Kind::List(Box::new(self.clone()))
    }

    /// The kind of a list of the same items.
    pub fn as_list(&self) -> Kind {
        Kind::List(Box::new(self.item().clone()))
    }
}
