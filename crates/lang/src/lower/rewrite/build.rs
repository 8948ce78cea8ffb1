//! Making expressions.

use foldhash::HashMap;
use oddsmith_core::Ratio;

use crate::tree::{
    Builtin, Change, Clause, Expr, Kind, Node, Pattern, Place, Span, VarId, Variable,
};

pub struct Maker<'a> {
    pub variables: &'a mut Vec<Variable>,
    /// Of the expression that is being replaced.
    pub span: Span,
}

impl Maker<'_> {
    pub fn make(&self, node: Node, kind: &Kind) -> Expr {
        Expr { node, kind: kind.clone(), span: self.span }
    }

    pub fn whole(&self, value: i64) -> Expr {
        self.make(Node::Number(Ratio::whole(value)), &Kind::Number)
    }

    pub fn apply<const N: usize>(&self, builtin: Builtin, args: [Expr; N], kind: &Kind) -> Expr {
        self.make(Node::Apply(builtin, args.into()), kind)
    }

    pub fn size(&self, items: Expr) -> Expr {
        self.apply(Builtin::Size, [items], &Kind::Number)
    }

    pub fn range(&self, first: Expr, last: Expr) -> Expr {
        self.apply(Builtin::Range, [first, last], &list_of(&Kind::Number))
    }

    /// `[item for pattern in items]`.
    pub fn each(&self, item: Expr, pattern: Pattern, items: Expr) -> Expr {
        let kind = list_of(&item.kind);
        self.make(Node::Comprehension(Box::new(item), vec![Clause::For(pattern, items)]), &kind)
    }

    pub fn variable(&mut self, name: &str, kind: &Kind) -> VarId {
        self.variables.push(Variable { name: name.into(), kind: kind.clone() });
        VarId(self.variables.len() - 1)
    }

    /// A new variable with the same name and kind.
    pub fn twin(&mut self, var: VarId) -> VarId {
        self.variables.push(self.variables[var.0].clone());
        VarId(self.variables.len() - 1)
    }

    pub fn read(&self, var: VarId) -> Expr {
        self.make(Node::Var(var), &self.variables[var.0].kind)
    }

    pub fn store(&self, var: VarId, value: Expr) -> Expr {
        self.make(Node::Assign(pattern(var), Box::new(value)), &Kind::Nothing)
    }

    pub fn change(&self, change: Change, var: VarId, args: Vec<Expr>, kind: &Kind) -> Expr {
        self.make(Node::Change(change, Place { var, path: Vec::new() }, args), kind)
    }

    /// Its value is that of the last part.
    pub fn block(&self, parts: Vec<Expr>) -> Expr {
        let kind = parts.last().map_or(Kind::Nothing, |last| last.kind.clone());
        self.make(Node::Block(parts), &kind)
    }
}

pub fn pattern(var: VarId) -> Pattern {
    Pattern::Place(Place { var, path: Vec::new() })
}

pub fn list_of(item: &Kind) -> Kind {
    Kind::List(Box::new(item.clone()))
}

/// Moves an expression out, leaving an empty block.
pub fn take(expr: &mut Expr) -> Expr {
    let empty = Expr { node: Node::Block(Vec::new()), kind: Kind::Nothing, span: expr.span };
    std::mem::replace(expr, empty)
}

/// Moves one of an expression's children out.
pub fn take_child(expr: &mut Expr, index: usize) -> Expr {
    take(expr.parts_mut().1.swap_remove(index))
}

/// A copy in which each variable of `names` goes by its new one.
pub fn renamed(expr: &Expr, names: &HashMap<VarId, VarId>) -> Expr {
    let mut copy = expr.clone();
    let mut stack = vec![&mut copy];
    while let Some(expr) = stack.pop() {
        let (vars, children) = expr.parts_mut();
        vars.into_iter().for_each(|var| *var = names.get(var).copied().unwrap_or(*var));
        stack.extend(children);
    }
    copy
}
