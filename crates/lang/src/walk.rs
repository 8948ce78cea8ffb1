//! Looking through a checked tree.

use crate::tree::{Clause, Expr, Node, Pattern, Place, Program, Step, VarId};

impl Program {
    pub fn observes(&self) -> bool {
        self.all().any(|expr| matches!(expr.node, Node::Observe(_)))
    }

    /// Every expression in it.
    pub(crate) fn all(&self) -> impl Iterator<Item = &Expr> {
        let functions = self.functions.iter().map(|function| &function.body);
        let globals = self.globals.iter().map(|global| &global.value);
        functions.chain(globals).chain([&self.body]).flat_map(Expr::all)
    }
}

impl Expr {
    /// Whether it, or any part of it, gives this variable a value or changes it.
    pub fn writes(&self, var: VarId) -> bool {
        self.all().flat_map(Expr::places).any(|place| place.var == var)
    }

    /// The expressions directly inside this one.
    pub(crate) fn children(&self) -> Vec<&Expr> {
        let mut children: Vec<&Expr> = self.places().into_iter().flat_map(Place::indexes).collect();
        match &self.node {
            Node::Apply(_, parts)
            | Node::Call(_, parts)
            | Node::Block(parts)
            | Node::Yield(parts)
            | Node::Output(parts) => {
                children.extend(parts);
            }
            Node::Change(_, _, parts) => children.extend(parts),
            Node::Roll(a, b) | Node::For(_, a, b) => children.extend([&**a, b]),
            Node::If(a, b, c) => children.extend([&**a, b, c]),
            Node::Assign(_, a)
            | Node::Update(_, _, a)
            | Node::Loop(a)
            | Node::Tallied(_, a)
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

    /// The variables that this expression itself names, and [`Expr::children`], to be changed.
    pub(crate) fn parts_mut(&mut self) -> (Vec<&mut VarId>, Vec<&mut Expr>) {
        let (mut vars, mut places, mut own) = (Vec::new(), Vec::new(), Vec::<&mut Expr>::new());
        match &mut self.node {
            Node::Var(var) | Node::Fault(_, Some(var)) => vars.push(var),
            Node::Apply(_, parts)
            | Node::Call(_, parts)
            | Node::Block(parts)
            | Node::Yield(parts)
            | Node::Output(parts) => own.extend(parts),
            Node::Change(_, place, parts) => {
                places.push(place);
                own.extend(parts);
            }
            Node::Update(_, place, a) => {
                places.push(place);
                own.push(a);
            }
            Node::Assign(pattern, a) => {
                pattern.places_mut(&mut places);
                own.push(a);
            }
            Node::For(pattern, a, b) => {
                pattern.places_mut(&mut places);
                own.extend([&mut **a, b]);
            }
            Node::Tallied(tally, a) => {
                vars.extend(tally.terms.iter_mut().map(|(var, _)| var));
                own.push(a);
            }
            Node::Roll(a, b) => own.extend([&mut **a, b]),
            Node::If(a, b, c) => own.extend([&mut **a, b, c]),
            Node::Loop(a) | Node::Return(a) | Node::Observe(a) => own.push(a),
            Node::Comprehension(item, clauses) => {
                for clause in clauses {
                    match clause {
                        Clause::For(pattern, items) => {
                            pattern.places_mut(&mut places);
                            own.push(items);
                        }
                        Clause::If(test) => own.push(test),
                    }
                }
                own.push(item);
            }
            _ => {}
        }
        let mut children = Vec::new();
        for Place { var, path } in places {
            vars.push(var);
            children.extend(path.iter_mut().filter_map(|step| match step {
                Step::Field(_) => None,
                Step::Index(index) | Step::Key(index) => Some(index),
            }));
        }
        children.append(&mut own);
        (vars, children)
    }

    /// Tells this expression from every other one of its tree.
    pub(crate) fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    /// What a `for`, or the first clause of a comprehension, goes through.
    pub(crate) fn gone_through(&self) -> Option<(&Pattern, &Expr)> {
        match &self.node {
            Node::For(pattern, items, _) => Some((pattern, items)),
            Node::Comprehension(_, clauses)
                if let Some(Clause::For(pattern, items)) = clauses.first() =>
            {
                Some((pattern, items))
            }
            _ => None,
        }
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

    /// The variables that this expression itself reads or stores to.
    pub(crate) fn named(&self) -> impl Iterator<Item = VarId> {
        let read = match self.node {
            Node::Var(var) | Node::Fault(_, Some(var)) => Some(var),
            _ => None,
        };
        self.places().into_iter().map(|place| place.var).chain(read)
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

    fn places_mut<'a>(&'a mut self, places: &mut Vec<&'a mut Place>) {
        match self {
            Pattern::Ignore => {}
            Pattern::Place(place) => places.push(place),
            Pattern::Tuple(parts) => parts.iter_mut().for_each(|part| part.places_mut(places)),
        }
    }

    pub(crate) fn places<'a>(&'a self, places: &mut Vec<&'a Place>) {
        match self {
            Pattern::Ignore => {}
            Pattern::Place(place) => places.push(place),
            Pattern::Tuple(parts) => parts.iter().for_each(|part| part.places(places)),
        }
    }
}

impl Place {
    pub(crate) fn indexes(&self) -> impl Iterator<Item = &Expr> {
        self.path.iter().filter_map(|step| match step {
            Step::Field(_) => None,
            Step::Index(index) | Step::Key(index) => Some(index),
        })
    }
}
