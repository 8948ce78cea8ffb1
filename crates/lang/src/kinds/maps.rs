//! Maps, and lists that are paired item by item.

use super::checker::{Checker, Typed};
use super::ty::Ty;
use crate::diagnostic::Diagnostic;
use crate::syntax::ast;
use crate::tree::{Builtin, Node, Span};

impl<'s> Checker<'s, '_> {
    #[inline(never)]
    pub fn map(&mut self, entries: &'s [(ast::Expr<'s>, ast::Expr<'s>)], span: Span) -> Typed {
        let (keys, values): (Vec<_>, Vec<_>) =
            entries.iter().map(|(key, value)| (self.value(key), self.value(value))).unzip();
        let mut seen = hashbrown::HashMap::new();
        for key in &keys {
            let written = match &key.expr.node {
                Node::Label(text) => text.clone(),
                Node::Number(number) => number.to_string(),
                _ => continue,
            };
            if let Some(first) = seen.insert(written, key.expr.span) {
                let error = Diagnostic::error("this key is in the map twice", key.expr.span);
                self.report(
                    error
                        .with_note(first, "the first")
                        .with_help("a key has one value; for counts of items write `bag(…)`"),
                );
            }
        }
        // The two holes of `[:]` need different places.
        let pair = [
            self.common_kind(&keys, span),
            self.common_kind(&values, Span { end: span.start, ..span }),
        ];
        self.apply(
            Builtin::Map,
            keys.into_iter().zip(values).flat_map(<[Typed; 2]>::from),
            Ty::Map(pair.into()),
            span,
        )
    }

    /// A call of `get`, `keys` or `values`.
    pub fn on_map(&mut self, name: &str, mut arguments: Vec<Typed>, span: Span) -> Typed {
        let Ty::Map(pair) = arguments[0].ty.clone() else {
            if !arguments[0].ty.is_open() {
                self.mismatch(
                    "a map",
                    &arguments[0],
                    Some("a map is written `[\"axe\": 8, \"bow\": 6]`, and an empty one `[:]`"),
                );
            }
            return self.unknown(span);
        };
        if name != "get" {
            return self.half(arguments.remove(0), usize::from(name == "values"), span);
        }
        pair.iter().zip(&arguments[1..]).for_each(|(wanted, given)| self.require(wanted, given));
        self.apply(Builtin::Lookup, arguments, pair[1].clone(), span)
    }

    /// The keys of a map, or its values.
    fn half(&mut self, map: Typed, which: usize, span: Span) -> Typed {
        let ty = map.ty.children()[which].clone().list();
        self.apply(Builtin::Field(which), [map], ty, span)
    }

    pub fn keys_or_itself(&mut self, items: Typed) -> Typed {
        let span = items.expr.span;
        if matches!(items.ty, Ty::Map(_)) { self.half(items, 0, span) } else { items }
    }

    pub fn entries_or_itself(&mut self, items: Typed) -> Typed {
        if !matches!(items.ty, Ty::Map(_)) {
            return items;
        }
        let (span, mut statements) = (items.expr.span, Vec::new());
        let map = self.kept(items, &mut statements);
        let [keys, values] = [0, 1].map(|which| self.half(map.clone(), which, span));
        let entries = self.paired(keys, Some(values), span);
        self.sequence(statements, entries, span)
    }

    /// `zip`, or without a second list `enumerate`.
    pub fn paired(&mut self, first: Typed, second: Option<Typed>, span: Span) -> Typed {
        let mut statements = Vec::new();
        let lists = match second {
            Some(second) => [first, second],
            None => {
                let items = self.kept(first, &mut statements);
                let ends = [
                    self.whole(0, span),
                    self.apply(Builtin::Size, [items.clone()], Ty::Number, span),
                ];
                [self.apply(Builtin::Range, ends, Ty::Number.list(), span), items]
            }
        };
        let pair = Ty::Tuple(lists.iter().map(|list| self.item_of_list(list)).collect());
        let pairs = self.apply(Builtin::Zip, lists, pair.list(), span);
        self.sequence(statements, pairs, span)
    }
}
