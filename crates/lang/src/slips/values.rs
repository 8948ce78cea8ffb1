//! What is known of a program's values without running it.

use crate::tree::{Builtin, Change, Clause, Expr, Node, Pattern, Place, Program, Step, VarId};

/// The longest piece of the model that a message repeats.
const LONGEST_QUOTE: usize = 60;

pub struct Facts<'p> {
    pub program: &'p Program,
    source: &'p str,
    /// For each variable, the expressions whose values, or parts of them, are put into it.
    pub stored: Vec<Vec<&'p Expr>>,
    /// For each variable, whether it changes after it is declared.
    pub changes: Vec<bool>,
    /// For each function, whether it can roll.
    rolling: Vec<bool>,
    /// For each function, whether it can do more than give a value.
    steering: Vec<bool>,
}

impl<'p> Facts<'p> {
    pub fn new(program: &'p Program, source: &'p str) -> Facts<'p> {
        let mut facts = Facts {
            program,
            source,
            stored: vec![Vec::new(); program.variables.len()],
            changes: vec![false; program.variables.len()],
            rolling: reaching(program, rolls),
            steering: reaching(program, steers),
        };
        let mut declared = vec![false; program.variables.len()];
        for param in program.functions.iter().flat_map(|function| &function.params) {
            declared[param.0] = true;
        }
        for expr in program.all() {
            facts.note_stores(expr);
            for Place { var, .. } in expr.places() {
                facts.changes[var.0] |= std::mem::replace(&mut declared[var.0], true);
            }
        }
        facts
    }

    fn note_stores(&mut self, expr: &'p Expr) {
        let mut store = |pattern: &'p Pattern, value: &'p Expr| {
            parts(pattern, value).into_iter().for_each(|(var, part)| self.stored[var.0].push(part));
        };
        match &expr.node {
            Node::Assign(pattern, value) | Node::For(pattern, value, _) => store(pattern, value),
            Node::Comprehension(_, clauses) => {
                for clause in clauses {
                    if let Clause::For(pattern, items) = clause {
                        store(pattern, items);
                    }
                }
            }
            Node::Update(operator, place, value) if *operator != Builtin::Sub => {
                self.stored[place.var.0].push(value);
            }
            Node::Change(Change::Add | Change::Push, place, given) => {
                self.stored[place.var.0].extend(given.first());
            }
            Node::Call(function, arguments) => {
                for (param, argument) in
                    self.program.functions[*function].params.iter().zip(arguments)
                {
                    self.stored[param.0].push(argument);
                }
            }
            _ => {}
        }
    }

    /// Empty for a variable that the front end made up.
    pub fn name(&self, var: VarId) -> &'p str {
        &self.program.variables[var.0].name
    }

    pub fn text(&self, expr: &Expr) -> &'p str {
        expr.span.text(self.source)
    }

    /// The expression as it is written, or `…` if it is too long to repeat.
    pub fn quote(&self, expr: &Expr) -> &'p str {
        let text = self.text(expr);
        if text.len() > LONGEST_QUOTE || text.contains(['\r', '\n']) { "…" } else { text }
    }

    /// Whether evaluating it can roll, pick or draw.
    pub fn has_chance(&self, expr: &Expr) -> bool {
        expr.all().any(|part| match part.node {
            Node::Call(function, _) => self.rolling[function],
            _ => rolls(part),
        })
    }

    /// Whether this node itself observes, chooses, ends the model or stalls, also through a call.
    pub fn steers(&self, expr: &Expr) -> bool {
        match expr.node {
            Node::Call(function, _) => self.steering[function],
            _ => steers(expr),
        }
    }

    /// Whether evaluating it can do more than give a value.
    pub fn has_effect(&self, expr: &Expr) -> bool {
        expr.all().any(|part| match part.node {
            Node::Change(..) | Node::Update(..) => true,
            Node::Assign(..) => part.places().iter().any(|place| self.changes[place.var.0]),
            Node::Break | Node::Continue | Node::Return(_) => true,
            _ => self.steers(part),
        })
    }

    /// The expression that a const, a param or a variable that never changes stands for.
    pub fn definition(&self, mut expr: &'p Expr) -> &'p Expr {
        // A parameter can be given itself, so the chain may be a circle.
        for _ in 0..16 {
            expr = match expr.node {
                Node::Global(global) => &self.program.globals[global].value,
                Node::Var(var)
                    if let [value] = self.stored[var.0][..]
                        && !self.changes[var.0]
                        && value.kind == expr.kind =>
                {
                    value
                }
                _ => break,
            };
        }
        expr
    }
}

fn rolls(expr: &Expr) -> bool {
    use Builtin::{Chance, Die, Pick, PickWeighted, Shuffle};
    matches!(
        expr.node,
        Node::Dice(_)
            | Node::Apply(Die | Chance | Pick | PickWeighted | Shuffle, _)
            | Node::Change(Change::Draw | Change::DrawMany, ..)
    )
}

fn steers(expr: &Expr) -> bool {
    match &expr.node {
        Node::Observe(_) | Node::Output(_) | Node::Yield(_) => true,
        Node::Apply(Builtin::Choose | Builtin::Oppose, _) => true,
        // A fault that shows no value is an `assert`, which is there to be checked.
        Node::Fault(_, shown) => shown.is_none(),
        Node::Loop(body) => !body.contains(|node| matches!(node, Node::Break | Node::Return(_))),
        _ => false,
    }
}

/// For each function, whether it or one that it calls has a node that passes `test`.
fn reaching(program: &Program, test: fn(&Expr) -> bool) -> Vec<bool> {
    let mut callers = vec![Vec::new(); program.functions.len()];
    let mut pending = Vec::new();
    for (index, function) in program.functions.iter().enumerate() {
        for expr in function.body.all() {
            match expr.node {
                Node::Call(called, _) => callers[called].push(index),
                _ if test(expr) => pending.push(index),
                _ => {}
            }
        }
    }
    let mut reaches = vec![false; program.functions.len()];
    while let Some(function) = pending.pop() {
        if !std::mem::replace(&mut reaches[function], true) {
            pending.extend(&callers[function]);
        }
    }
    reaches
}

/// Each variable of a pattern, with the smallest part of `value` that it is taken from.
pub fn parts<'p>(pattern: &Pattern, value: &'p Expr) -> Vec<(VarId, &'p Expr)> {
    match (pattern, &value.node) {
        (Pattern::Tuple(patterns), Node::Apply(Builtin::Tuple, values)) => {
            patterns.iter().zip(values).flat_map(|(pattern, value)| parts(pattern, value)).collect()
        }
        _ => pattern.variables().into_iter().map(|var| (var, value)).collect(),
    }
}

/// Whether two expressions always have the same value, when nothing changes between them.
pub fn same(a: &Expr, b: &Expr) -> bool {
    match (&a.node, &b.node) {
        (Node::Number(a), Node::Number(b)) => a == b,
        (Node::Bool(a), Node::Bool(b)) => a == b,
        (Node::Label(a), Node::Label(b)) => a == b,
        (Node::Var(a), Node::Var(b)) => a == b,
        (Node::Global(a), Node::Global(b)) => a == b,
        (Node::Block(xs), Node::Block(ys)) if let ([x], [y]) = (&xs[..], &ys[..]) => same(x, y),
        (Node::Apply(f, xs), Node::Apply(g, ys)) => {
            let certain = !rolls(a) && !steers(a);
            certain && f == g && xs.len() == ys.len() && xs.iter().zip(ys).all(|(x, y)| same(x, y))
        }
        _ => false,
    }
}

/// A variable or a part of one, whether it is read or changed.
#[derive(Clone)]
pub struct Part<'p> {
    pub var: VarId,
    steps: Vec<PartStep<'p>>,
}

#[derive(Clone, Copy)]
enum PartStep<'p> {
    Field(usize),
    Index(&'p Expr),
}

impl<'p> Part<'p> {
    /// The part that an expression such as `decks[0]` reads.
    pub fn read_by(expr: &'p Expr) -> Option<Part<'p>> {
        let (holder, step) = match &expr.node {
            Node::Var(var) => return Some(Part { var: *var, steps: Vec::new() }),
            Node::Apply(Builtin::Field(field), operands) => (&operands[0], PartStep::Field(*field)),
            Node::Apply(Builtin::Index, operands) => (&operands[0], PartStep::Index(&operands[1])),
            _ => return None,
        };
        let mut part = Part::read_by(holder)?;
        part.steps.push(step);
        Some(part)
    }

    pub fn of(place: &'p Place) -> Part<'p> {
        let step = |step: &'p Step| match step {
            Step::Field(field) => PartStep::Field(*field),
            Step::Index(index) | Step::Key(index) => PartStep::Index(index),
        };
        Part { var: place.var, steps: place.path.iter().map(step).collect() }
    }

    pub fn is_whole(&self) -> bool {
        self.steps.is_empty()
    }

    pub fn indexes(&self) -> impl Iterator<Item = &'p Expr> {
        self.steps.iter().filter_map(|step| match *step {
            PartStep::Field(_) => None,
            PartStep::Index(index) => Some(index),
        })
    }

    /// Whether one surely holds the other, as long as the variables in their indexes stay.
    pub fn overlaps(&self, other: &Part) -> bool {
        let agree = |(a, b): (&PartStep, &PartStep)| match (*a, *b) {
            (PartStep::Field(a), PartStep::Field(b)) => a == b,
            (PartStep::Index(a), PartStep::Index(b)) => same(a, b),
            _ => false,
        };
        self.var == other.var && self.steps.iter().zip(&other.steps).all(agree)
    }
}
