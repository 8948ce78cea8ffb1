//! Why a command ends early, and with which exit status.

use oddsmith::{ErrorKind, Remedy};

pub const FAULT: i32 = 1;
pub const USAGE: i32 = 2;
pub const LIMIT: i32 = 3;
const UNMET: i32 = 4;
pub const INTERRUPTED: i32 = 130;

#[derive(Debug)]
pub enum Failure {
    Library(oddsmith::Error),
    /// Something wrong in the input: status 1.
    Fault(String),
    /// Wrong usage, or a file that cannot be read or written: status 2.
    Usage(String),
    /// A limit reached with no answer: status 3.
    Limit(String),
    /// Nobody reads the output any more, which is no error.
    ClosedPipe,
}

impl Failure {
    pub fn status(&self) -> i32 {
        match self {
            Failure::Library(error) => match error.kind() {
                ErrorKind::Usage => USAGE,
                ErrorKind::Limit => LIMIT,
                ErrorKind::Cancelled => INTERRUPTED,
                ErrorKind::Unmet => UNMET,
                _ => FAULT,
            },
            Failure::Fault(_) => FAULT,
            Failure::Usage(_) => USAGE,
            Failure::Limit(_) => LIMIT,
            Failure::ClosedPipe => 0,
        }
    }

    /// The cause alone, to stand in another message.
    pub fn message(&self) -> String {
        match self {
            Failure::Library(error) => error.message().into(),
            Failure::Fault(message) | Failure::Usage(message) | Failure::Limit(message) => {
                message.clone()
            }
            Failure::ClosedPipe => String::new(),
        }
    }

    /// What to tell the user, if anything.
    pub fn render(&self, colour: bool) -> Option<String> {
        match self {
            Failure::Library(error) if error.kind() == ErrorKind::Cancelled => None,
            Failure::Library(error) => Some(error.render(colour)),
            Failure::Fault(message) | Failure::Usage(message) | Failure::Limit(message) => {
                let level = if colour { "\x1b[1;91merror\x1b[0m" } else { "error" };
                // A message may quote a file's name or a line of input.
                let message = message.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}");
                Some(format!("{level}: {message}"))
            }
            Failure::ClosedPipe => None,
        }
    }
}

impl From<oddsmith::Error> for Failure {
    fn from(error: oddsmith::Error) -> Failure {
        Failure::Library(error.worded(|remedy| Some(in_flags(remedy))))
    }
}

pub fn in_flags(remedy: Remedy) -> String {
    match remedy {
        Remedy::Fractions => "try --exact".into(),
        Remedy::Floats => "try --float".into(),
        Remedy::Summary => "try --summary".into(),
        Remedy::Simulation => "try --simulate 1000000".into(),
        Remedy::SampledStrategy => "try --within 30, which samples a strategy".into(),
        Remedy::MoreMemory => "raise --max-memory".into(),
        Remedy::TotalOfMines => "give --mines N".into(),
        Remedy::IgnoringFlags => "add --ignore-flags".into(),
        other => other.to_string(),
    }
}
