//! What is said when a program cannot be read or run.

use oddsmith_core::{Halt, Stop};

/// A range of bytes in the program's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub(crate) fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }
}

/// Something to tell the user.
#[derive(Clone, Debug)]
pub struct Remark {
    pub message: String,
    pub span: Option<Span>,
    pub help: String,
}

#[derive(Clone, Debug)]
pub enum Failure {
    Fault(Remark),
    Limit(Remark),
    Cancelled,
}

pub(crate) type Outcome<T> = Result<T, Trouble>;

/// Why evaluation ended early. It is boxed to keep every result small.
#[derive(Debug)]
pub(crate) struct Trouble(Box<(Cause, Option<Span>)>);

#[derive(Debug)]
enum Cause {
    Fault(String, String),
    Limit(String, String),
    Halt(Halt),
}

impl Trouble {
    #[cold]
    pub fn fault(message: impl Into<String>, help: impl Into<String>) -> Trouble {
        Trouble(Box::new((Cause::Fault(message.into(), help.into()), None)))
    }

    #[cold]
    pub fn limit(message: impl Into<String>, help: impl Into<String>) -> Trouble {
        Trouble(Box::new((Cause::Limit(message.into(), help.into()), None)))
    }

    #[cold]
    pub fn overflow() -> Trouble {
        Trouble::fault("a number does not fit in 64 bits", "keep numbers between -9e18 and 9e18")
    }

    /// Gives it a place, unless it already has a narrower one.
    #[cold]
    pub fn at(mut self, span: Span) -> Trouble {
        self.0.1.get_or_insert(span);
        self
    }

    pub fn is_over_budget(&self) -> bool {
        matches!(self.0.0, Cause::Halt(Halt::OverBudget))
    }
}

impl From<Halt> for Trouble {
    fn from(halt: Halt) -> Trouble {
        Trouble(Box::new((Cause::Halt(halt), None)))
    }
}

impl From<Stop> for Trouble {
    fn from(stop: Stop) -> Trouble {
        Halt::Stop(stop).into()
    }
}

impl From<Trouble> for Failure {
    fn from(trouble: Trouble) -> Failure {
        let (cause, span) = *trouble.0;
        let limit =
            |message, help: &str| Failure::Limit(Remark { message, span, help: help.into() });
        match cause {
            Cause::Fault(message, help) => Failure::Fault(Remark { message, span, help }),
            Cause::Limit(message, help) => limit(message, &help),
            Cause::Halt(Halt::Stop(Stop::Cancelled)) => Failure::Cancelled,
            Cause::Halt(Halt::Stop(Stop::Limit(reached))) => {
                limit(reached.message, "use fewer dice, or dice with fewer faces")
            }
            Cause::Halt(_) => {
                limit("a chance is too uncertain in floats to divide by".into(), "solve it exactly")
            }
        }
    }
}
