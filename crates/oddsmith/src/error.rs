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
    /// The first one's help, without the remedies.
    advice: Option<String>,
    remedies: Vec<Remedy>,
}

/// Another way to ask, which may get past a limit. Each front words it in its own terms.
///
/// ```
/// assert_eq!(oddsmith::Remedy::Floats.to_string(), "solve it in floats");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Remedy {
    /// [`Mode::Exact`](crate::Mode::Exact).
    Fractions,
    /// [`Mode::Float`](crate::Mode::Float).
    Floats,
    /// [`Options::summary`](crate::Options::summary).
    Summary,
    /// [`Mode::Simulate`](crate::Mode::Simulate).
    Simulation,
    /// [`Options::sampled`](crate::Options::sampled).
    SampledStrategy,
    /// [`Control::max_memory`](crate::Control::max_memory).
    MoreMemory,
    /// Giving a Minesweeper position its total of mines.
    TotalOfMines,
    /// Taking a position's flags for covered cells.
    IgnoringFlags,
}

impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Remedy::Fractions => "solve it in fractions",
            Remedy::Floats => "solve it in floats",
            Remedy::Summary => "ask for a summary",
            Remedy::Simulation => "simulate it",
            Remedy::SampledStrategy => "simulate it with a sampled strategy",
            Remedy::MoreMemory => "allow more memory",
            Remedy::TotalOfMines => "give the total of mines",
            Remedy::IgnoringFlags => "ignore the flags",
        })
    }
}

impl Remedy {
    pub(crate) fn of(remedies: &[oddsmith_core::Remedy]) -> Vec<Remedy> {
        use oddsmith_core::Remedy as Core;
        let public = |remedy: &Core| match remedy {
            Core::Fractions => Remedy::Fractions,
            Core::Floats => Remedy::Floats,
            Core::Summary => Remedy::Summary,
            Core::Simulation => Remedy::Simulation,
            Core::MoreMemory => Remedy::MoreMemory,
        };
        remedies.iter().map(public).collect()
    }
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
    /// A condition that was expected does not hold, or a search found nothing.
    Unmet,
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

    /// The other ways to ask that may help. The first problem's help names them.
    pub fn remedies(&self) -> &[Remedy] {
        &self.remedies
    }

    /// The error with its remedies in the caller's own words. One that has none is left out.
    ///
    /// ```
    /// let error = oddsmith::eval("d(10 ** 9)").unwrap_err();
    /// assert!(error.worded(|_| Some("press Simulate".into())).to_string().contains("; or press Simulate"));
    /// ```
    #[must_use]
    pub fn worded(mut self, words: impl Fn(Remedy) -> Option<String>) -> Error {
        if !self.remedies.is_empty() {
            let parts: Vec<String> = self
                .advice
                .clone()
                .into_iter()
                .chain(self.remedies.iter().filter_map(|&remedy| words(remedy)))
                .collect();
            self.diagnostics[0].help = Some(parts.join("; or ")).filter(|help| !help.is_empty());
        }
        self
    }

    pub(crate) fn with_remedies(mut self, remedies: Vec<Remedy>) -> Error {
        if self.remedies.is_empty() {
            self.advice = self.diagnostics[0].help.clone();
        }
        (self.diagnostics[0].help, self.remedies) = (self.advice.clone(), remedies);
        self.worded(|remedy| Some(remedy.to_string()))
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Error {
        Error::of(kind, vec![Diagnostic::error(message)])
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
        Error { kind, diagnostics, advice: None, remedies: Vec::new() }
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
            Stop::Limit(Limit { message, advice, remedies }) => {
                Error::limit(message, advice).with_remedies(Remedy::of(remedies))
            }
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

impl std::error::Error for Error {}
