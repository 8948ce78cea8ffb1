//! The limit on the depth of the tree, which lets every later pass recurse over it.

use crate::diagnostic::Diagnostic;
use crate::tree::{Clause, Expr, Node, Pattern, Place, Program, Span, Step};

/// Counted through calls, with each function entered once on any one path.
pub const MAX_DEPTH: usize = 250;

pub fn error(span: Span) -> Diagnostic {
    let message = format!("operators, blocks and calls may nest {MAX_DEPTH} deep");
    Diagnostic::past_limit(message, span).with_help("name some parts with `let`")
}

/// A place that lies deeper than the limit.
pub fn too_deep(program: &Program) -> Option<Span> {
    let mut measure = Measure { program, heights: vec![None; program.functions.len()] };
    let mut roots = program.globals.iter().map(|global| &global.value).chain([&program.body]);
    roots.find_map(|root| measure.height(root, MAX_DEPTH).err())
}

struct Measure<'p> {
    program: &'p Program,
    heights: Vec<Option<usize>>,
}

impl Measure<'_> {
    fn height(&mut self, expr: &Expr, room: usize) -> Result<usize, Span> {
        let room = room.checked_sub(1).ok_or(expr.span)?;
        let mut below = 0;
        if let Node::Call(function, _) = expr.node {
            below = match self.heights[function] {
                Some(height) => height,
                None => {
                    self.heights[function] = Some(0);
                    self.height(&self.program.functions[function].body, room)?
                }
            };
            self.heights[function] = Some(below);
        }
        for child in children(&expr.node) {
            below = below.max(self.height(child, room)?);
        }
        if let Node::Comprehension(_, clauses) = &expr.node {
            below += clauses.len();
        }
        if below > room { Err(expr.span) } else { Ok(below + 1) }
    }
}

fn children(node: &Node) -> Vec<&Expr> {
    match node {
        Node::Apply(_, items) | Node::Call(_, items) | Node::Block(items) | Node::Output(items) => {
            items.iter().collect()
        }
        Node::Change(_, place, arguments) => indexes(place).chain(arguments).collect(),
        Node::Update(_, place, value) => indexes(place).chain([&**value]).collect(),
        Node::Roll(a, b) | Node::For(_, a, b) => vec![a, b],
        Node::If(test, yes, no) => vec![test, yes, no],
        Node::Loop(inner) | Node::Return(inner) | Node::Observe(inner) => vec![inner],
        Node::Assign(pattern, value) => [pattern_indexes(pattern), vec![value]].concat(),
        Node::Comprehension(item, clauses) => {
            let parts = clauses.iter().map(|(Clause::For(_, part) | Clause::If(part))| part);
            parts.chain([&**item]).collect()
        }
        _ => Vec::new(),
    }
}

fn indexes(place: &Place) -> impl Iterator<Item = &Expr> {
    place.path.iter().filter_map(|step| match step {
        Step::Index(index) => Some(index),
        Step::Field(_) => None,
    })
}

fn pattern_indexes(pattern: &Pattern) -> Vec<&Expr> {
    match pattern {
        Pattern::Ignore => Vec::new(),
        Pattern::Place(place) => indexes(place).collect(),
        Pattern::Tuple(parts) => parts.iter().flat_map(pattern_indexes).collect(),
    }
}
