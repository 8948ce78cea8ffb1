//! Records: tuples whose parts have names, and stand in the order of those.

use super::checker::{Checker, Typed};
use super::names::BUILTINS;
use super::ty::Ty;
use crate::diagnostic::{Diagnostic, closest, excerpt};
use crate::syntax::ast::{self, Name};
use crate::tree::{Builtin, Span};

impl<'s> Checker<'s, '_> {
    #[inline(never)]
    pub fn record(&mut self, written: &'s [(Name<'s>, ast::Expr<'s>)], span: Span) -> Typed {
        let before = (self.frame.events.len(), self.frame.changes);
        let mut parts: Vec<_> =
            written.iter().map(|(name, value)| (*name, self.value(value))).collect();
        let mut statements = Vec::new();
        // They are worked out in the order written, if that can show.
        if before != (self.frame.events.len(), self.frame.changes)
            && !parts.is_sorted_by_key(|part| part.0.text)
            && self.fixed_span.is_none()
        {
            parts = parts
                .into_iter()
                .map(|(name, value)| (name, self.kept(value, &mut statements)))
                .collect();
        }
        parts.sort_by_key(|part| part.0.text);
        if let Some([(first, _), (second, _)]) =
            parts.windows(2).find(|pair| pair[0].0.text == pair[1].0.text)
        {
            let error = Diagnostic::error(
                format!("two parts are called `{}`", excerpt(first.text)),
                second.span,
            );
            return self
                .fail(error.with_note(first.span, "the first").with_help("rename one of them"));
        }
        let ty = Ty::Record(
            parts.iter().map(|part| part.0.text.into()).collect(),
            parts.iter().map(|part| part.1.ty.clone()).collect(),
        );
        let record = self.apply(Builtin::Tuple, parts.into_iter().map(|part| part.1), ty, span);
        self.sequence(statements, record, span)
    }

    #[inline(never)]
    pub fn part(&mut self, record: &'s ast::Expr<'s>, name: Name<'s>, span: Span) -> Typed {
        let record = self.value(record);
        match self.named_field(&record, name) {
            Some((field, ty)) => self.apply(Builtin::Field(field), [record], ty, span),
            None => self.unknown(span),
        }
    }

    /// Which of a record's parts has this name, and its kind.
    pub fn named_field(&mut self, record: &Typed, name: Name<'s>) -> Option<(usize, Ty)> {
        let text = excerpt(name.text);
        let meant = if ["length", "len"].contains(&name.text) { "size" } else { name.text };
        let is_function = BUILTINS.contains(&meant) || self.function_names.contains_key(meant);
        let error = match &record.ty {
            Ty::Record(names, parts)
                if let Some(field) = names.iter().position(|other| other == name.text) =>
            {
                return Some((field, parts[field].clone()));
            }
            ty if ty.is_open() => return None,
            Ty::Record(names, _) if !self.function_names.contains_key(meant) => {
                let near = closest(name.text, names.iter().map(String::as_str))
                    .map(|near| format!("did you mean `{near}`?"));
                Diagnostic::error(format!("this record has no part called `{text}`"), name.span)
                    .with_help(near.unwrap_or(format!("its parts are `{}`", names.join("`, `"))))
            }
            _ if is_function => Diagnostic::error("a call needs brackets", name.span)
                .with_help(format!("write `.{}()`", excerpt(meant))),
            ty => {
                let help = match ty {
                    Ty::Map(_) => format!("a map is read by its keys: `[\"{text}\"]`"),
                    _ => format!("name the parts where it is made, as in `({text}: 7, other: 15)`"),
                };
                Diagnostic::error(
                    format!("only a record has named parts, but this is {ty}"),
                    name.span,
                )
                .with_help(help)
            }
        };
        self.report(error);
        None
    }
}
