//! Errors and warnings as data, each with its place.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use oddsmith_lang::Severity;
use oddsmith_lang::solution::Remark;
use oddsmith_lang::tree::Span;

use crate::Value;
use crate::text::{self, Align};

/// How many rolls are shown from each end of a long play.
const PLAY_ENDS: usize = 10;
/// Opens the comment that names an imported file, whose text follows that of the model.
pub(crate) const NEXT_FILE: &str = "\n#\u{1c} ";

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
    pub(crate) label: Option<String>,
    pub(crate) notes: Vec<(Place, String)>,
    pub(crate) help: Option<String>,
    pub(crate) play: Vec<(Place, Value)>,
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
    pub fn render(&self, colour: bool) -> String {
        let severity = if self.is_error { Severity::Error } else { Severity::Warning };
        let (name, file) = self
            .source
            .as_ref()
            .map_or(("", 0..0), |source| source.file_at(self.place.map_or(0, |place| place.start)));
        let span = |place: &Place| Span::new(place.start - file.start, place.end - file.start);
        let (here, elsewhere): (Vec<_>, Vec<_>) =
            self.notes.iter().partition(|note| (file.start..=file.end).contains(&note.0.start));
        let shown = oddsmith_lang::Diagnostic {
            severity,
            label: self.label.clone(),
            notes: here.into_iter().map(|(place, note)| (span(place), note.clone())).collect(),
            help: self.help.clone(),
            ..oddsmith_lang::Diagnostic::error(&self.message, self.place.as_ref().map(span))
        };
        let Some(source) = &self.source else { return shown.render("", "", colour) };
        let note = |(place, note): &(Place, String)| {
            format!(
                "\n  = note: {note}: {}",
                text::shortened(&format!("{}:{}", source.file_at(place.start).0, place.line), 200)
            )
        };
        shown.render(&source.text()[file.clone()], name, colour)
            + &elsewhere.into_iter().map(note).collect::<String>()
            + &self.render_play(source)
    }

    /// Other places that explain it, each with a remark.
    ///
    /// ```
    /// let error = oddsmith::Model::new("param n = 3\nn")?.set("n", "true").unwrap_err();
    /// assert_eq!(error.diagnostics()[0].notes()[0].0.line, 1);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn notes(&self) -> &[(Place, String)] {
        &self.notes
    }

    /// For a fault met while solving, the rolls and choices of one play that reaches it.
    ///
    /// ```
    /// let error = oddsmith::eval("1 / (d6 - 4)").unwrap_err();
    /// assert_eq!(error.diagnostics()[0].play()[0].1, 4.into());
    /// ```
    pub fn play(&self) -> &[(Place, Value)] {
        &self.play
    }

    fn render_play(&self, source: &Source) -> String {
        if self.play.is_empty() {
            return String::new();
        }
        let row = |(place, value): &(Place, Value)| {
            let value = text::shortened(&value.to_string(), 80);
            vec![format!("  line {}", place.line), source.excerpt(*place), format!("gives {value}")]
        };
        let skipped = self.play.len().saturating_sub(2 * PLAY_ENDS);
        let (first, others) = self.play.split_at(PLAY_ENDS.min(self.play.len()));
        let gap = (skipped > 0).then(|| vec!["  …".into(), format!("{skipped} more")]);
        let rows: Vec<_> =
            first.iter().map(row).chain(gap).chain(others[skipped..].iter().map(row)).collect();
        let table = text::columns(&rows, &[Align::Left; 3]);
        format!("\none play that gets there:\n{}", table.trim_end())
    }

    pub(crate) fn error(message: impl Into<String>) -> Diagnostic {
        Diagnostic {
            is_error: true,
            message: message.into(),
            place: None,
            label: None,
            notes: Vec::new(),
            help: None,
            play: Vec::new(),
            source: None,
        }
    }

    pub(crate) fn from_lang(found: oddsmith_lang::Diagnostic, source: &Source) -> Diagnostic {
        Diagnostic {
            is_error: found.severity == Severity::Error,
            place: found.span.map(|span| source.spanned(span)),
            label: found.label,
            notes: found.notes.into_iter().map(|(at, note)| (source.spanned(at), note)).collect(),
            help: found.help,
            source: Some(source.clone()),
            ..Diagnostic::error(found.message)
        }
    }

    pub(crate) fn from_remark(remark: Remark, is_error: bool, source: &Source) -> Diagnostic {
        Diagnostic {
            is_error,
            place: remark.span.map(|span| source.spanned(span)),
            help: remark.help.filter(|help| !help.is_empty()),
            source: Some(source.clone()),
            ..Diagnostic::error(remark.message)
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
    /// Where the text of each file begins, with its name. Those after the first were imported.
    files: Vec<(usize, String)>,
}

impl Source {
    pub(crate) fn new(name: &str, text: &str) -> Source {
        let breaks = text.match_indices(oddsmith_lang::is_line_break);
        let breaks = breaks.filter(|(at, _)| !text[*at..].starts_with("\r\n"));
        let breaks = breaks.map(|(at, line_break)| at + line_break.len());
        let line_starts = std::iter::once(0).chain(breaks).collect();
        let file = |(at, _): (usize, &str)| {
            let name = text[at + NEXT_FILE.len()..].split_once('\n')?.0;
            Some((at + NEXT_FILE.len() + name.len() + 1, name.to_string()))
        };
        let files = [(0, name.into())]
            .into_iter()
            .chain(text.match_indices(NEXT_FILE).filter_map(file))
            .collect();
        Source(Arc::new(SourceParts { name: name.into(), text: text.into(), line_starts, files }))
    }

    /// The name of the file that a byte is in, and all the bytes of that file.
    fn file_at(&self, at: usize) -> (&str, Range<usize>) {
        let (files, next) = (&self.0.files, self.0.files.partition_point(|file| file.0 <= at));
        let end = files
            .get(next)
            .map_or(self.text().len(), |(start, name)| start - name.len() - 1 - NEXT_FILE.len());
        (&files[next - 1].1, files[next - 1].0..end.max(files[next - 1].0))
    }

    pub(crate) fn name(&self) -> &str {
        &self.0.name
    }

    pub(crate) fn text(&self) -> &str {
        &self.0.text
    }

    /// The start of what is written at a place, on one line.
    pub(crate) fn excerpt(&self, place: Place) -> String {
        let words = self.text().get(place.start..place.end).unwrap_or_default().split_whitespace();
        text::shortened(&words.take(48).collect::<Vec<_>>().join(" "), 48)
    }

    /// The line that a place begins on, without its indent.
    pub(crate) fn line_of(&self, place: Place) -> String {
        let start = self.0.line_starts
            [self.0.line_starts.partition_point(|&first| first <= place.start) - 1];
        let line =
            self.text()[start..].split(oddsmith_lang::is_line_break).next().unwrap_or_default();
        text::shortened(&text::for_terminal(line.trim()), 100)
    }

    pub(crate) fn spanned(&self, span: Span) -> Place {
        self.place(span.start as usize..span.end as usize)
    }

    pub(crate) fn place(&self, bytes: Range<usize>) -> Place {
        let start = self.text().floor_char_boundary(bytes.start);
        let end = self.text().floor_char_boundary(bytes.end).max(start);
        let line = self.0.line_starts.partition_point(|&first| first <= start);
        let column = self.text()[self.0.line_starts[line - 1]..start].chars().count() + 1;
        let earlier =
            self.0.line_starts.partition_point(|&first| first < self.file_at(start).1.start);
        Place { line: line - earlier, column, start, end }
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Source").field(&self.name()).finish()
    }
}
