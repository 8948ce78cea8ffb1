//! Looking through a checked tree.

use crate::tree::{Clause, Expr, Node, Pattern, Place, Step, VarId};

impl Expr {
    /// The expressions directly inside this one.
    pub(crate) fn children(&self) -> Vec<&Expr> {
        let mut children: Vec<&Expr> = self.places().into_iter().flat_map(Place::indexes).collect();
        match &self.node {
            Node::Apply(_, parts)
            | Node::Call(_, parts)
            | Node::Block(parts)
            | Node::Output(parts) => {
                children.extend(parts);
            }
            Node::Change(_, _, parts) => children.extend(parts),
            Node::Roll(a, b) | Node::For(_, a, b) => children.extend([&**a, b]),
            Node::If(a, b, c) => children.extend([&**a, b, c]),
            Node::Assign(_, a)
            | Node::Update(_, _, a)
            | Node::Loop(a)
            | Node::Return(a)
            | Node::Observe(a) => {
                children.push(a);
            }
            Node::Comprehension(item, clauses) => {
                children
                    .extend(clauses.iter().map(|(Clause::For(_, part) | Clause::If(part))| part));
                children.push(item);
            }
            _ => {}
        }
        children
    }

    /// The places that this expression itself stores to.
    pub(crate) fn places(&self) -> Vec<&Place> {
        let mut places = Vec::new();
        match &self.node {
            Node::Change(_, place, _) | Node::Update(_, place, _) => places.push(place),
            Node::Assign(pattern, _) | Node::For(pattern, ..) => pattern.places(&mut places),
            Node::Comprehension(_, clauses) => {
                for clause in clauses {
                    if let Clause::For(pattern, _) = clause {
                        pattern.places(&mut places);
                    }
                }
            }
            _ => {}
        }
        places
    }

    /// This expression and all inside it, each before its children, in the order of the text.
    pub(crate) fn all(&self) -> impl Iterator<Item = &Expr> {
        let mut stack = vec![self];
        std::iter::from_fn(move || {
            let next = stack.pop()?;
            stack.extend(next.children().into_iter().rev());
            Some(next)
        })
    }

    pub(crate) fn contains(&self, test: impl Fn(&Node) -> bool) -> bool {
        self.all().any(|expr| test(&expr.node))
    }
}

impl Pattern {
    pub(crate) fn variables(&self) -> Vec<VarId> {
        let mut places = Vec::new();
        self.places(&mut places);
        places.into_iter().map(|place| place.var).collect()
    }

    fn places<'a>(&'a self, places: &mut Vec<&'a Place>) {
        match self {
            Pattern::Ignore => {}
            Pattern::Place(place) => places.push(place),
            Pattern::Tuple(parts) => parts.iter().for_each(|part| part.places(places)),
        }
    }
}

impl Place {
    fn indexes(&self) -> impl Iterator<Item = &Expr> {
        self.path.iter().filter_map(|step| match step {
            Step::Field(_) => None,
            Step::Index(index) => Some(index),
        })
    }
}
