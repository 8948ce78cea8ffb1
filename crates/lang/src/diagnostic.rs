//! What is said about a mistake in a model or a setting, and how it is shown.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::syntax::is_line_break;
use crate::tree::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub span: Option<Span>,
    /// Written under the span.
    pub label: Option<String>,
    /// Other places that explain it.
    pub notes: Vec<(Span, String)>,
    pub help: Option<String>,
    /// Whether the mistake is in a setting, not in the model.
    pub setting: bool,
    /// Whether a stated limit was passed.
    pub limit: bool,
}

impl Diagnostic {
    pub fn error(message: impl Into<String>, span: impl Into<Option<Span>>) -> Diagnostic {
        Diagnostic {
            severity: Severity::Error,
            message: message.into(),
            span: span.into(),
            label: None,
            notes: Vec::new(),
            help: None,
            setting: false,
            limit: false,
        }
    }

    pub fn warning(message: impl Into<String>, span: impl Into<Option<Span>>) -> Diagnostic {
        Diagnostic { severity: Severity::Warning, ..Diagnostic::error(message, span) }
    }

    pub fn past_limit(message: impl Into<String>, span: impl Into<Option<Span>>) -> Diagnostic {
        Diagnostic { limit: true, ..Diagnostic::error(message, span) }
    }

    pub fn with_label(self, label: impl Into<String>) -> Diagnostic {
        Diagnostic { label: Some(label.into()), ..self }
    }

    pub fn with_note(mut self, span: Span, note: impl Into<String>) -> Diagnostic {
        self.notes.push((span, note.into()));
        self
    }

    pub fn with_help(self, help: impl Into<String>) -> Diagnostic {
        Diagnostic { help: Some(help.into()), ..self }
    }

    pub(crate) fn or_help(self, help: Option<impl Into<String>>) -> Diagnostic {
        Diagnostic { help: self.help.or(help.map(Into::into)), ..self }
    }

    /// The diagnostic with the lines of `source` that it points at, without a final line end.
    pub fn render(&self, source: &str, file_name: &str, colour: bool) -> String {
        let body = source.strip_prefix('\u{feff}').unwrap_or(source);
        let skipped = source.len() - body.len();
        let pointed = self.span.is_some() || !self.notes.is_empty();
        let shown = if pointed { harmless_source(body) } else { String::new() };
        // Only the first line of a span is marked: a whole underlined block hides the point.
        let range = |span: Span| {
            let start = shown.floor_char_boundary((span.start as usize).saturating_sub(skipped));
            let end = shown.floor_char_boundary((span.end as usize).saturating_sub(skipped));
            let first_line = shown[start..end.max(start)].split(['\r', '\n']).next();
            start..start + first_line.map_or(0, str::len)
        };
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let mut group = Group::with_title(level.primary_title(harmless(&self.message)));
        if pointed {
            let label = self.label.as_deref().map(harmless);
            let primary = self.span.map(|at| AnnotationKind::Primary.span(range(at)).label(label));
            let notes = self
                .notes
                .iter()
                .map(|(at, note)| AnnotationKind::Context.span(range(*at)).label(harmless(note)));
            let snippet = Snippet::source(shown.as_str()).path(harmless(file_name));
            group = group.element(snippet.annotations(primary.into_iter().chain(notes)));
        }
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(harmless(help)));
        }
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[group])
    }
}

/// The most diagnostics reported at once; later ones are mostly echoes.
const MAX_DIAGNOSTICS: usize = 20;

/// The diagnostics of one stage, without repeats and bounded in number.
#[derive(Default)]
pub(crate) struct Diagnostics {
    errors: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
}

impl Diagnostics {
    pub fn push(&mut self, diagnostic: Diagnostic) {
        let list = match diagnostic.severity {
            Severity::Error => &mut self.errors,
            Severity::Warning => &mut self.warnings,
        };
        let repeats = |old: &Diagnostic| old.span == diagnostic.span && old.span.is_some();
        if list.len() < MAX_DIAGNOSTICS && !list.iter().any(repeats) {
            list.push(diagnostic);
        }
    }

    pub fn error_count(&self) -> usize {
        self.errors.len()
    }

    pub fn is_full(&self) -> bool {
        self.errors.len() == MAX_DIAGNOSTICS
    }

    /// Adds a note to the errors after the first `count` that have none.
    pub fn note_errors_since(&mut self, count: usize, span: Span, note: &str) {
        for error in self.errors[count..].iter_mut().filter(|error| error.notes.is_empty()) {
            error.notes.push((span, note.to_string()));
        }
    }

    /// `value` with the warnings if there is no error, else the errors; both in order of place.
    pub fn finish<T>(mut self, value: T) -> Result<(T, Vec<Diagnostic>), Vec<Diagnostic>> {
        self.errors.sort_by_key(|error| error.span);
        self.warnings.sort_by_key(|warning| warning.span);
        if self.errors.is_empty() { Ok((value, self.warnings)) } else { Err(self.errors) }
    }
}

/// The user's text, cut to a length that fits in a message.
pub(crate) fn excerpt(text: &str) -> String {
    cut(text, 40)
}

/// The candidate that `word` is most likely a slip for.
pub(crate) fn closest<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let word = excerpt(word).to_lowercase();
    let allowed = word.chars().count() / 3;
    let distance = |name: &str| strsim::osa_distance(&word, &excerpt(name).to_lowercase());
    let near = candidates.into_iter().map(|name| (distance(name), name));
    near.filter(|(distance, _)| *distance <= allowed).min().map(|(_, name)| name)
}

fn cut(text: &str, chars: usize) -> String {
    match text.char_indices().nth(chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_string(),
    }
}

/// Whether a terminal would act on the character instead of showing it.
fn is_active(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn harmless(text: &str) -> String {
    cut(text, 600).replace(is_active, "\u{fffd}")
}

/// Keeps every byte offset, so that spans still fit.
fn harmless_source(source: &str) -> String {
    let shown = |(at, c): (usize, char)| match c {
        _ if c == '\t' || source[at..].starts_with("\r\n") => &source[at..=at],
        _ if is_line_break(c) => ["\n", " \n", "  \n"][c.len_utf8() - 1],
        _ if is_active(c) => ["?", "¿", "\u{fffd}"][c.len_utf8() - 1],
        _ => &source[at..at + c.len_utf8()],
    };
    source.char_indices().map(shown).collect()
}
