//! Declaring and finding names, and what to suggest for unknown ones.

use super::checker::{Checker, Declared, Typed};
use super::ty::Ty;
use crate::diagnostic::{Diagnostic, closest, excerpt};
use crate::syntax::ast::{self, Name};
use crate::syntax::{KEYWORDS, misspelt_dice};
use crate::tree::{Span, VarId};

/// The built-in functions.
#[rustfmt::skip]
pub const BUILTINS: &[&str] = &[
    "abs", "add", "all", "any", "bag", "ceil", "chance", "choose", "count", "counts", "d",
    "distinct", "draw", "enumerate", "floor", "get", "highest", "keys", "largest_set",
    "longest_straight", "lowest", "max", "min", "oppose", "pick", "pop", "position", "push",
    "remove", "repeat", "reverse", "roll", "shuffle", "size", "sorted", "subsets", "sum", "values",
    "zip",
];

impl<'s> Checker<'s, '_> {
    pub fn declare_items(&mut self) {
        for (index, global) in self.model.globals.iter().enumerate() {
            let first = *self.global_names.entry(global.name.text).or_insert(index);
            if first != index {
                self.report(declared_twice(global.name, self.model.globals[first].name));
            }
        }
        for (index, function) in self.model.functions.iter().enumerate() {
            let first = *self.function_names.entry(function.name.text).or_insert(index);
            if first != index {
                self.report(declared_twice(function.name, self.model.functions[first].name));
            }
        }
    }

    /// Checks something whose variables end with it.
    pub fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.frame.declared.len();
        let checked = check(self);
        for name in self.frame.declared.drain(outer..) {
            self.frame.scope.get_mut(name).and_then(Vec::pop);
        }
        checked
    }

    /// A variable that no name reaches.
    pub fn temporary(&mut self, ty: Ty, span: Span) -> VarId {
        self.size += ty.parts();
        self.variables.push(Declared { name: "", ty, span });
        VarId(self.variables.len() - 1)
    }

    /// Declares a name, which no variable from `group` on may have too.
    pub fn declare(&mut self, name: Name<'s>, ty: Ty, group: VarId) -> VarId {
        if let Some(twin) = self.variable(name.text).filter(|var| *var >= group && name.text != "_")
        {
            self.report(declared_twice(name, Name { span: self.variables[twin.0].span, ..name }));
        }
        let var = self.temporary(ty, name.span);
        self.variables[var.0].name = name.text;
        self.frame.scope.entry(name.text).or_default().push(var);
        self.frame.declared.push(name.text);
        var
    }

    pub fn next_variable(&self) -> VarId {
        VarId(self.variables.len())
    }

    pub fn variable(&self, name: &str) -> Option<VarId> {
        self.frame.scope.get(name)?.last().copied()
    }

    pub fn name(&mut self, name: Name<'s>) -> Typed {
        if let Some(var) = self.variable(name.text) {
            self.check_not_in_arm(var, name.span);
            if let Ty::Die(..) = self.variables[var.0].ty {
                return self.fail(super::passing::not_rolled(name));
            }
            return self.read(var, name.span);
        }
        match self.global_names.get(name.text) {
            Some(&declaration) if self.model.globals[declaration].die.is_some() => {
                self.fail(super::passing::not_rolled(name))
            }
            Some(&declaration) => self.read_global(declaration, name.span),
            None => self.unknown_name(name, None),
        }
    }

    #[inline(never)]
    pub fn unknown_name(&mut self, name: Name<'s>, fallback: Option<String>) -> Typed {
        if self.diagnostics.is_full() {
            return self.unknown(name.span);
        }
        let text = excerpt(name.text);
        let error = Diagnostic::error(format!("there is no variable called `{text}`"), name.span);
        let in_item = self.frame.arguments.is_some() || self.frame.in_global;
        let error = if in_item && let Some(span) = self.top_level_variable(name.text) {
            let help = match self.frame.in_global {
                true => "a param or const sees no variables: declare that one with `const`",
                false => "a function sees no top-level variables: pass it as an argument",
            };
            error.with_note(span, "this one is out of sight").with_help(help)
        } else if let Some(gone) = self.variables.iter().rfind(|old| old.name == name.text) {
            let note = "this one lasts only to the end of its block";
            error.with_note(gone.span, note).with_help("declare it with `let` before that block")
        } else if self.function_names.contains_key(name.text) || is_builtin(name.text) {
            error.with_help(fallback.unwrap_or(format!("to call the function write `{text}(…)`")))
        } else {
            let variables = self.frame.declared.iter().copied();
            let globals = self.model.globals.iter().map(|global| global.name.text);
            let near = closest(name.text, variables.chain(globals).chain(KEYWORDS.iter().copied()));
            let near = near.map(|near| format!("did you mean `{}`?", excerpt(near)));
            let last =
                format!("declare it with `let {text} = …`, or write `\"{text}\"` for a label");
            let foreign = || foreign_name(&text).map(String::from).or(misspelt_dice(&text));
            error.with_help(near.or(fallback).or_else(foreign).unwrap_or(last))
        };
        self.fail(error)
    }

    fn top_level_variable(&self, name: &str) -> Option<Span> {
        fn find(pattern: &ast::Pattern, wanted: &str) -> Option<Span> {
            match pattern {
                ast::Pattern::Name(name) => (name.text == wanted).then_some(name.span),
                ast::Pattern::Tuple(parts, _) => parts.iter().find_map(|part| find(part, wanted)),
            }
        }
        self.model.body.iter().find_map(|statement| match &statement.node {
            ast::Node::Let(pattern, _) => find(pattern, name),
            _ => None,
        })
    }

    pub fn unknown_function(&mut self, name: Name<'s>) {
        if self.diagnostics.is_full() {
            return;
        }
        let text = excerpt(name.text);
        let error = Diagnostic::error(format!("there is no function called `{text}`"), name.span);
        let declared = self.model.functions.iter().map(|function| function.name.text);
        let is_value =
            self.variable(name.text).is_some() || self.global_names.contains_key(name.text);
        let help = if is_value {
            Some(format!("`{text}` is a value: index it with `{text}[i]`, or multiply with `*`"))
        } else {
            let near = || closest(name.text, declared.chain(BUILTINS.iter().copied()));
            let near = || near().map(|near| format!("did you mean `{}`?", excerpt(near)));
            foreign_function(&text).map(String::from).or_else(near)
        };
        self.report(error.or_help(help));
    }
}

fn is_builtin(name: &str) -> bool {
    name != "d" && BUILTINS.contains(&name)
}

fn declared_twice(name: Name, first: Name) -> Diagnostic {
    Diagnostic::error(format!("`{}` is declared twice", excerpt(name.text)), name.span)
        .with_note(first.span, "first here")
        .with_help("rename one of them")
}

fn foreign_name(name: &str) -> Option<&'static str> {
    Some(match name {
        "_" => "`_` stands for a value that is thrown away, so it cannot be read",
        "None" | "null" | "nil" | "undefined" => {
            "there is no such value: use a label, as `\"none\"`"
        }
        "pass" => "an empty block is `{ }`",
        "Math" | "math" | "random" | "np" => {
            "functions need no prefix: write `floor(x)`, `d(n)`, `chance(p)` or `pick(xs)`"
        }
        "d" | "df" => "dice are written `d6`, `dF` or `d(sides)`",
        _ => return None,
    })
}

fn foreign_function(name: &str) -> Option<&'static str> {
    Some(match name {
        "len" | "length" => "write `size(xs)`",
        "range" => "write `1..n`, which includes both ends",
        "append" | "insert" => "write `xs.push(x)` for a list, or `b.add(x)` for a bag",
        "extend" | "concat" => "write `xs += ys`",
        "sort" => "write `xs = xs.sorted()`",
        "reversed" => "write `reverse(xs)`",
        "list" => "write `[1, 2]` or `1..6`; `sorted(b)` makes a list of a bag",
        "set" | "unique" => "write `distinct(xs)`",
        "contains" | "includes" | "has" => "write `x in xs`",
        "is_empty" | "empty" => "write `xs.size() == 0`",
        "map" | "filter" => "write `[f(x) for x in xs if x > 0]`",
        "index" | "index_of" | "indexOf" | "find" => "write `position(xs, value)`",
        "items" | "entries" => "write `for (key, value) in m`",
        "dict" => "a map is `[\"axe\": 8, \"bow\": 6]`, and an empty one `[:]`",
        "randint" | "randrange" | "die" | "dice" => "write `d6` or `d(n)`, which give 1 to n",
        "random" | "rand" | "flip" | "coin" | "bernoulli" => {
            "write `chance(p)`, true with chance p"
        }
        "choice" => "write `pick(xs)` for a random item, or `choose(xs)` for the best one",
        "sample" | "deal" => "write `draw(b, n)`, which takes n items out of a bag",
        "print" | "output" | "log" => "a model has no printing: `return` the value",
        "int" | "trunc" => "write `floor(x)`",
        "round" => "write `floor(x + 1/2)`",
        "pow" => "write `x ** n`",
        "sqrt" | "exp" | "sin" | "cos" => "numbers are exact fractions; compare squares instead",
        "explode" => "write `d6!`",
        "mean" | "average" => "the mean of every numeric output is in the answer",
        _ => return None,
    })
}
