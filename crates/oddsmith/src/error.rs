//! The one error type.

use std::fmt;

use oddsmith_core::{Limit, Stop};

use crate::diagnostic::{Diagnostic, Place};

/// Why there is no answer. It displays as the command line shows it, without colour.
///
/// ```
/// let error = "one half".parse::<oddsmith::Fraction>().unwrap_err();
/// assert!(error.to_string().starts_with("error: `one half` is not a number"));
/// ```
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    /// Never empty, and the first is an error.
    diagnostics: Vec<Diagnostic>,
}

/// What sort of thing went wrong.
///
/// ```
/// use oddsmith::{ErrorKind, Fraction};
///
/// assert_eq!("1/0".parse::<Fraction>().unwrap_err().kind(), ErrorKind::Usage);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Something is wrong in the model, game or position.
    Fault,
    /// Something is wrong in what was asked of it: an argument, an option or a setting.
    Usage,
    /// The work is past a limit.
    Limit,
    /// A [`Control`](crate::Control) stopped the work.
    Cancelled,
}

impl Error {
    /// What sort of thing went wrong.
    ///
    /// ```
    /// let error = "1/0".parse::<oddsmith::Fraction>().unwrap_err();
    /// assert_eq!(error.kind(), oddsmith::ErrorKind::Usage);
    /// ```
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The first problem, in one line.
    ///
    /// ```
    /// let error = "x".parse::<oddsmith::Fraction>().unwrap_err();
    /// assert_eq!(error.message(), "`x` is not a number");
    /// ```
    pub fn message(&self) -> &str {
        self.diagnostics[0].message()
    }

    /// Where the first problem is, if it is in a text.
    ///
    /// ```
    /// let error = oddsmith::Fraction::try_from(f64::NAN).unwrap_err();
    /// assert_eq!(error.place(), None);
    /// ```
    pub fn place(&self) -> Option<Place> {
        self.diagnostics[0].place()
    }

    /// Every problem that was found: at least one.
    ///
    /// ```
    /// let error = "x".parse::<oddsmith::Fraction>().unwrap_err();
    /// assert_eq!(error.diagnostics().len(), 1);
    /// ```
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// Every problem with its source lines, for a terminal, with ANSI colours if asked.
    ///
    /// ```
    /// let error = "x".parse::<oddsmith::Fraction>().unwrap_err();
    /// assert_eq!(error.render(false), error.to_string());
    /// ```
    pub fn render(&self, colour: bool) -> String {
        let parts: Vec<String> = self.diagnostics.iter().map(|one| one.render(colour)).collect();
        parts.join("\n\n")
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Error {
        Error { kind, diagnostics: vec![Diagnostic::error(message)] }
    }

    pub(crate) fn fault(message: impl Into<String>) -> Error {
        Error::new(ErrorKind::Fault, message)
    }

    pub(crate) fn usage(message: impl Into<String>) -> Error {
        Error::new(ErrorKind::Usage, message)
    }

    pub(crate) fn limit(message: impl Into<String>, advice: impl Into<String>) -> Error {
        Error::new(ErrorKind::Limit, message).with_help(advice)
    }

    /// Errors come first, whatever their order in `diagnostics`.
    pub(crate) fn of(kind: ErrorKind, mut diagnostics: Vec<Diagnostic>) -> Error {
        diagnostics.sort_by_key(|diagnostic| !diagnostic.is_error());
        if diagnostics.is_empty() {
            diagnostics.push(Diagnostic::error("the model was refused"));
        }
        Error { kind, diagnostics }
    }

    pub(crate) fn with_help(mut self, help: impl Into<String>) -> Error {
        self.diagnostics[0].help = Some(help.into()).filter(|help| !help.is_empty());
        self
    }

    /// Says in which of several runs it happened.
    pub(crate) fn during(mut self, run: &str) -> Error {
        self.diagnostics[0].message += &format!(" (with {run})");
        self
    }

    // `From` would put the internal type in the public API.
    pub(crate) fn stopped(stop: Stop) -> Error {
        match stop {
            Stop::Cancelled => Error::new(ErrorKind::Cancelled, "the work was stopped"),
            Stop::Limit(Limit { message, advice }) => Error::limit(message, advice),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

impl std::error::Error for Error {}
