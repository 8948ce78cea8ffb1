//! Edits to a model's text that keep its meaning.

use std::ops::Range;

use oddsmith_lang::tree::{Builtin, Clause, Expr, Kind, Node, Pattern, Program};

/// Other words for one stretch of the text.
pub struct Edit {
    pub name: &'static str,
    place: Range<usize>,
    words: String,
    /// A function that the new words call.
    declaration: String,
}

impl Edit {
    pub fn applied_to(&self, source: &str) -> String {
        let (before, after) = (&source[..self.place.start], &source[self.place.end..]);
        format!("{}{before}{}{after}", self.declaration, self.words)
    }
}

/// Every edit that fits the model.
pub fn edits(source: &str, program: &Program) -> Vec<Edit> {
    let mut finder = Finder { source, fresh: format!("new{}", source.len()), found: Vec::new() };
    finder.visit(&program.body);
    program.functions.iter().for_each(|function| finder.visit(&function.body));
    finder.found
}

struct Finder<'a> {
    source: &'a str,
    /// A name that the model does not use.
    fresh: String,
    found: Vec<Edit>,
}

fn place(expr: &Expr) -> Range<usize> {
    expr.span.start as usize..expr.span.end as usize
}

/// The operands and blocks of the common kinds of node.
fn parts(expr: &Expr) -> Vec<&Expr> {
    match &expr.node {
        Node::Apply(_, all) | Node::Call(_, all) | Node::Change(_, _, all) => all.iter().collect(),
        Node::Block(all) | Node::Output(all) => all.iter().collect(),
        Node::Roll(a, b) | Node::For(_, a, b) => vec![a, b],
        Node::If(test, yes, no) => vec![test, yes, no],
        Node::Assign(_, one) | Node::Update(_, _, one) | Node::Tallied(_, one) => vec![one],
        Node::Loop(one) | Node::Return(one) | Node::Observe(one) => vec![one],
        Node::Comprehension(item, clauses) => {
            let read = clauses.iter().map(|(Clause::For(_, read) | Clause::If(read))| read);
            read.chain([&**item]).collect()
        }
        _ => Vec::new(),
    }
}

/// Whether it reads and rolls, but does nothing whose order matters. With `closed`, reads no variable.
fn is_plain(expr: &Expr, closed: bool) -> bool {
    use Builtin::*;
    match &expr.node {
        Node::Number(_) | Node::Bool(_) | Node::Label(_) | Node::Global(_) | Node::Dice(_) => true,
        Node::Var(_) => !closed,
        Node::Apply(Choose | Oppose, _) => false,
        Node::Apply(..) | Node::Roll(..) => parts(expr).iter().all(|part| is_plain(part, closed)),
        _ => false,
    }
}

impl<'a> Finder<'a> {
    fn text(&self, expr: &Expr) -> &'a str {
        &self.source[place(expr)]
    }

    /// Sugar leaves nodes whose span is not their own text. Those are passed over.
    fn written_as(&self, whole: &Expr, pieces: &[&str]) -> bool {
        self.text(whole) == pieces.concat()
    }

    fn add(&mut self, name: &'static str, place: Range<usize>, words: String) -> &mut Edit {
        self.found.push(Edit { name, place, words, declaration: String::new() });
        self.found.last_mut().unwrap()
    }

    fn visit(&mut self, expr: &Expr) {
        match &expr.node {
            Node::Apply(builtin, sides) if sides.len() == 2 => self.binary(expr, *builtin, sides),
            Node::Assign(_, value)
                if self.text(expr).ends_with(&format!("= {}", self.text(value))) =>
            {
                self.value(value);
            }
            Node::Update(_, _, value) => self.update(expr, value),
            Node::If(test, yes, no) => self.branches(expr, test, yes, no),
            Node::For(Pattern::Place(_), items, body) => self.walk(expr, items, body),
            Node::Block(statements) => statements.windows(2).for_each(|two| self.swap(two)),
            _ => {}
        }
        parts(expr).into_iter().for_each(|part| self.visit(part));
    }

    fn value(&mut self, value: &Expr) {
        let (text, name) = (self.text(value), self.fresh.clone());
        if value.kind == Kind::Nothing {
            return;
        }
        self.add("named", place(value), format!("({{ let {name} = {text}; {name} }})"));
        self.add("through a tuple", place(value), format!("({text}, 0)[0]"));
        self.add("through a list", place(value), format!("[({text})][0]"));
        self.add("through a function", place(value), format!("{name}({text})")).declaration =
            format!("fn {name}(x) {{ x }}\n");
        if is_plain(value, true) {
            self.add("made by a function", place(value), format!("{name}()")).declaration =
                format!("fn {name}() {{ {text} }}\n");
        }
    }

    fn binary(&mut self, whole: &Expr, builtin: Builtin, sides: &[Expr]) {
        let (sign, mirrored, opposite) = match builtin {
            Builtin::Add if whole.kind == Kind::Number => (" + ", "+", None),
            Builtin::Mul => (" * ", "*", None),
            Builtin::Eq => (" == ", "==", Some("!=")),
            Builtin::Ne => (" != ", "!=", Some("==")),
            Builtin::Lt => (" < ", ">", Some(">=")),
            Builtin::Le => (" <= ", ">=", Some(">")),
            Builtin::Gt => (" > ", "<", Some("<=")),
            Builtin::Ge => (" >= ", "<=", Some("<")),
            _ => return,
        };
        let (a, b) = (self.text(&sides[0]), self.text(&sides[1]));
        if !self.written_as(whole, &[a, sign, b]) {
            return;
        }
        sides.iter().for_each(|side| self.value(side));
        if sides.iter().all(|side| is_plain(side, false)) {
            self.add("operands swapped", place(whole), format!("(({b}) {mirrored} ({a}))"));
        }
        if let Some(opposite) = opposite {
            self.add("negated twice", place(whole), format!("(not {a} {opposite} {b})"));
        }
    }

    fn update(&mut self, whole: &Expr, value: &Expr) {
        let amount = self.text(value);
        for sign in ["+", "-"] {
            let target = self.text(whole).strip_suffix(&format!(" {sign}= {amount}"));
            if let Some(name) = target.filter(|name| name.chars().all(char::is_alphanumeric)) {
                self.add(
                    "update spelt out",
                    place(whole),
                    format!("{name} = {name} {sign} ({amount})"),
                );
                self.value(value);
            }
        }
    }

    fn branches(&mut self, whole: &Expr, test: &Expr, yes: &Expr, no: &Expr) {
        let [test, yes, no] = [test, yes, no].map(|part| self.text(part));
        if self.written_as(whole, &["if ", test, " ", yes, " else ", no]) && no.starts_with('{') {
            self.add("branches swapped", place(whole), format!("if not ({test}) {no} else {yes}"));
        }
    }

    fn walk(&mut self, whole: &Expr, items: &Expr, body: &Expr) {
        let (list, body, at) = (self.text(items), self.text(body), self.fresh.clone());
        let head = self.text(whole).strip_suffix(&format!(" in {list} {body}"));
        let Some(item) = head.and_then(|head| head.strip_prefix("for ")) else { return };
        let (start, test, next) = match (&items.node, &items.kind) {
            (Node::Apply(Builtin::Range, ends), _) if ends.iter().all(is_whole) => {
                let (first, last) = (self.text(&ends[0]), self.text(&ends[1]));
                (format!("let {at} = {first}"), format!("{at} <= {last}"), at.clone())
            }
            (_, Kind::List(_)) => {
                let start = format!("let {at}s = {list}; let {at} = 0");
                (start, format!("{at} < {at}s.size()"), format!("{at}s[{at}]"))
            }
            _ => return,
        };
        let words =
            format!("{{ {start}; while {test} {{ let {item} = {next}; {at} += 1; {body} }} }}");
        self.add("`for` as `while`", place(whole), words);
    }

    /// Two `let`s may change places if neither names what the other declares.
    fn swap(&mut self, two: &[Expr]) {
        let declared = |statement: &Expr| {
            let Node::Assign(_, value) = &statement.node else { return None };
            let name = self.text(statement).strip_prefix("let ")?.split_once(" = ")?.0;
            (is_plain(value, false) && name.chars().all(char::is_alphanumeric)).then_some(name)
        };
        let (Some(first), Some(second)) = (declared(&two[0]), declared(&two[1])) else { return };
        let (a, b) = (self.text(&two[0]), self.text(&two[1]));
        let names =
            |text: &str, name| text.split(|c: char| !c.is_alphanumeric()).any(|it| it == name);
        let between = self.source.get(place(&two[0]).end..place(&two[1]).start);
        if !names(b, first) && !names(a, second) && matches!(between, Some("; " | "\n")) {
            let both = place(&two[0]).start..place(&two[1]).end;
            self.add("statements swapped", both, format!("{b}; {a}"));
        }
    }
}

fn is_whole(expr: &Expr) -> bool {
    matches!(&expr.node, Node::Number(number) if number.to_big().is_int())
}
