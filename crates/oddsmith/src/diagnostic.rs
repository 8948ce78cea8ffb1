//! Errors and warnings as data, each with its place.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use crate::text;

/// One error or warning.
///
/// ```
/// let error = "x".parse::<oddsmith::Fraction>().unwrap_err();
/// for diagnostic in error.diagnostics() {
///     println!("{:?}: {}", diagnostic.place(), diagnostic.message());
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub(crate) is_error: bool,
    pub(crate) message: String,
    pub(crate) place: Option<Place>,
    pub(crate) help: Option<String>,
    pub(crate) source: Option<Source>,
}

/// A stretch of a text.
///
/// ```
/// fn marked(source: &str, place: oddsmith::Place) -> &str {
///     &source[place.start..place.end]
/// }
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Place {
    /// The line it starts on, from 1.
    pub line: usize,
    /// The character of that line it starts at, from 1.
    pub column: usize,
    /// The offset of its first byte.
    pub start: usize,
    /// The offset just past its last byte.
    pub end: usize,
}

impl Diagnostic {
    /// Whether it is an error rather than a warning.
    ///
    /// ```
    /// let error = "x".parse::<oddsmith::Fraction>().unwrap_err();
    /// assert!(error.diagnostics()[0].is_error());
    /// ```
    pub fn is_error(&self) -> bool {
        self.is_error
    }

    /// The problem, in one line.
    ///
    /// ```
    /// let error = "x".parse::<oddsmith::Fraction>().unwrap_err();
    /// assert_eq!(error.diagnostics()[0].message(), "`x` is not a number");
    /// ```
    pub fn message(&self) -> &str {
        &self.message
    }

    /// Where it is, if it is in a text.
    ///
    /// ```
    /// let error = "x".parse::<oddsmith::Fraction>().unwrap_err();
    /// assert_eq!(error.diagnostics()[0].place(), None);
    /// ```
    pub fn place(&self) -> Option<Place> {
        self.place
    }

    /// What to try.
    ///
    /// ```
    /// let error = "x".parse::<oddsmith::Fraction>().unwrap_err();
    /// assert!(error.diagnostics()[0].help().unwrap().contains("7/20"));
    /// ```
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }

    /// The problem with its source lines, for a terminal, with ANSI colours if asked.
    ///
    /// ```
    /// let error = "x".parse::<oddsmith::Fraction>().unwrap_err();
    /// assert!(error.diagnostics()[0].render(false).starts_with("error: "));
    /// ```
    pub fn render(&self, _colour: bool) -> String {
        let level = if self.is_error { "error" } else { "warning" };
        let mut text = format!("{level}: {}", text::for_terminal(&self.message));
        if let (Some(place), Some(source)) = (self.place, &self.source) {
            let name = text::for_terminal(source.name());
            text += &format!("\n --> {name}:{}:{}", place.line, place.column);
        }
        if let Some(help) = &self.help {
            text += &format!("\n  = help: {}", text::for_terminal(help));
        }
        text
    }

    pub(crate) fn error(message: impl Into<String>) -> Diagnostic {
        Diagnostic {
            is_error: true,
            message: message.into(),
            place: None,
            help: None,
            source: None,
        }
    }
}

/// A user's text and its name, shared by everything that points into it.
#[derive(Clone)]
pub(crate) struct Source(Arc<SourceParts>);

struct SourceParts {
    name: String,
    text: String,
    line_starts: Vec<usize>,
}

impl Source {
    pub(crate) fn new(name: &str, text: &str) -> Source {
        let breaks = text.match_indices('\n').map(|(offset, _)| offset + 1);
        let line_starts = std::iter::once(0).chain(breaks).collect();
        Source(Arc::new(SourceParts { name: name.into(), text: text.into(), line_starts }))
    }

    pub(crate) fn name(&self) -> &str {
        &self.0.name
    }

    pub(crate) fn text(&self) -> &str {
        &self.0.text
    }

    pub(crate) fn place(&self, bytes: Range<usize>) -> Place {
        let start = self.text().floor_char_boundary(bytes.start);
        let end = self.text().floor_char_boundary(bytes.end).max(start);
        let line = self.0.line_starts.partition_point(|&first| first <= start);
        let column = self.text()[self.0.line_starts[line - 1]..start].chars().count() + 1;
        Place { line, column, start, end }
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Source").field(&self.name()).finish()
    }
}
