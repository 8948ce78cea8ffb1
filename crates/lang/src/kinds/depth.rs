//! The limit on the depth of the tree, which lets every later pass recurse over it.

use crate::diagnostic::Diagnostic;
use crate::tree::{Expr, Node, Program, Span};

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
        for child in expr.children() {
            below = below.max(self.height(child, room)?);
        }
        if let Node::Comprehension(_, clauses) = &expr.node {
            below += clauses.len();
        }
        if below > room { Err(expr.span) } else { Ok(below + 1) }
    }
}
