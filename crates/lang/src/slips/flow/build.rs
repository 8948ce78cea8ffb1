//! Making the graph from the tree.

use std::cell::Cell;

use hashbrown::HashMap;

use super::{ALLOWANCE, Copied, Event, Flow, Point, Uses};
use crate::slips::values::{Facts, Part, parts};
use crate::tree::{Clause, Expr, Kind, Node, Pattern, VarId};

impl<'p> Flow<'p> {
    pub fn new(facts: &Facts<'p>) -> Flow<'p> {
        let program = facts.program;
        let uses = vec![Uses::default(); program.variables.len()];
        let mut flow =
            Flow { points: Vec::new(), copies: Vec::new(), uses, allowance: Cell::new(ALLOWANCE) };
        let functions = program.functions.iter().map(|one| (&one.params[..], &one.body));
        let globals = program.globals.iter().map(|global| (&[][..], &global.value));
        let mut known = vec![false; program.variables.len()];
        for (params, body) in functions.chain(globals).chain([(&[][..], &program.body)]) {
            let mut builder = Builder {
                facts,
                flow: &mut flow,
                known: &mut known,
                last: None,
                loops: Vec::new(),
                scope: HashMap::new(),
                declared: Vec::new(),
                depth: 0,
            };
            params.iter().for_each(|param| builder.declare(*param, None));
            builder.operand(body, body);
        }
        flow
    }
}

struct Builder<'a, 'p> {
    facts: &'a Facts<'p>,
    flow: &'a mut Flow<'p>,
    /// For each variable, whether its declaration has been met.
    known: &'a mut [bool],
    /// `None` where no play gets to.
    last: Option<usize>,
    loops: Vec<OpenLoop<'p>>,
    scope: HashMap<&'p str, Vec<VarId>>,
    /// The variables in scope, in order of declaration.
    declared: Vec<VarId>,
    depth: usize,
}

struct OpenLoop<'p> {
    expr: &'p Expr,
    head: usize,
    exits: Vec<usize>,
}

impl<'p> Builder<'_, 'p> {
    fn emit(&mut self, event: Event<'p>) -> usize {
        let at = self.flow.points.len();
        match &event {
            Event::Read { part, .. } => self.flow.uses[part.var.0].reads.push(at),
            Event::Change { part, .. } => self.flow.uses[part.var.0].changes.push(at),
            _ => {}
        }
        let in_loop = self.loops.last().map(|open| open.expr);
        self.flow.points.push(Point { event, feeds_itself: false, in_loop, next: Vec::new() });
        self.link(self.last, at);
        self.last = Some(at);
        at
    }

    fn link(&mut self, from: Option<usize>, to: usize) {
        if let Some(from) = from {
            self.flow.points[from].next.push(to);
        }
    }

    fn declare(&mut self, var: VarId, by: Option<&'p Expr>) {
        let at = self.emit(Event::Declare(var));
        self.known[var.0] = true;
        let namesakes = self.scope.entry(self.facts.name(var)).or_default();
        let hides =
            namesakes.last().copied().filter(|old| self.flow.uses[old.0].depth < self.depth);
        namesakes.push(var);
        self.declared.push(var);
        let uses = &mut self.flow.uses[var.0];
        (uses.declared, uses.hides, uses.depth) = (by.map(|by| (at, by)), hides, self.depth);
    }

    fn scoped(&mut self, build: impl FnOnce(&mut Self)) {
        let outer = self.declared.len();
        self.depth += 1;
        build(self);
        self.depth -= 1;
        for var in self.declared.drain(outer..) {
            self.scope.get_mut(self.facts.name(var)).and_then(Vec::pop);
        }
    }

    fn operand(&mut self, expr: &'p Expr, by: &'p Expr) {
        match Part::read_by(expr) {
            Some(part) => {
                part.indexes().for_each(|index| self.operand(index, expr));
                self.emit(Event::Read { part, expr, by });
            }
            None => self.build(expr, true),
        }
    }

    fn build(&mut self, expr: &'p Expr, is_used: bool) {
        match &expr.node {
            Node::Var(_) => self.operand(expr, expr),
            Node::Block(statements) => self.scoped(|builder| builder.block(expr, statements)),
            Node::If(test, yes, no) => {
                self.operand(test, expr);
                let fork = self.emit(Event::Join);
                self.scoped(|builder| builder.operand(yes, expr));
                let after_yes = self.last.replace(fork);
                self.scoped(|builder| builder.operand(no, expr));
                let join = self.emit(Event::Join);
                self.link(after_yes, join);
            }
            Node::Loop(body) => self.repeated(expr, false, |builder| builder.build(body, false)),
            Node::For(pattern, items, body) => {
                self.for_each(expr, pattern, items, &mut |builder| builder.build(body, false));
            }
            Node::Comprehension(item, clauses) => self.comprehension(expr, item, clauses),
            _ => {
                expr.children().into_iter().for_each(|child| self.operand(child, expr));
                self.finish(expr, is_used);
            }
        }
    }

    /// What an expression does once its operands are evaluated.
    #[inline(never)]
    fn finish(&mut self, expr: &'p Expr, is_used: bool) {
        if self.facts.steers(expr) {
            self.emit(Event::Steer);
        }
        for place in expr.places() {
            if !self.known[place.var.0] {
                self.declare(place.var, Some(expr));
                continue;
            }
            if is_used && expr.kind != Kind::Nothing {
                self.emit(Event::Read { part: Part::of(place), expr, by: expr });
            }
            self.emit(Event::Change { part: Part::of(place), by: expr });
        }
        match &expr.node {
            Node::Assign(pattern, value) => {
                let is_new = |(var, _): &(VarId, &Expr)| {
                    self.flow.uses[var.0].declared.is_some_and(|(_, by)| std::ptr::eq(by, expr))
                };
                let declared: Vec<_> = parts(pattern, value).into_iter().filter(is_new).collect();
                self.note_copies(expr, declared);
            }
            Node::Call(function, arguments) => {
                let params = &self.facts.program.functions[*function].params;
                self.note_copies(expr, params.iter().copied().zip(arguments));
            }
            Node::Break | Node::Continue => {
                let Some(head) = self.loops.last().map(|open| open.head) else { return };
                let at = self.emit(Event::Jump(head));
                match (&expr.node, self.loops.last_mut()) {
                    (Node::Break, Some(open)) => open.exits.push(at),
                    _ => self.link(Some(at), head),
                }
                self.last = None;
            }
            Node::Return(_) | Node::Output(_) => {
                self.emit(Event::Steer);
                self.last = None;
            }
            Node::Fault(..) => {
                self.emit(Event::Steer);
                self.last = None;
            }
            _ => {}
        }
    }

    fn note_copies(&mut self, by: &'p Expr, pairs: impl IntoIterator<Item = (VarId, &'p Expr)>) {
        let done = self.emit(Event::Join);
        for (copy, expr) in pairs {
            let original = Part::read_by(expr);
            self.flow.copies.extend(original.map(|original| Copied {
                copy,
                original,
                expr,
                by,
                done,
            }));
        }
    }

    fn block(&mut self, block: &'p Expr, statements: &'p [Expr]) {
        for (at, statement) in statements.iter().enumerate() {
            if at + 1 == statements.len() && block.kind != Kind::Nothing {
                return self.operand(statement, block);
            }
            let first = self.flow.points.len();
            self.build(statement, false);
            self.mark_self_feeding(first, statement);
        }
    }

    /// If all that the statement from `first` on does is change one variable, its reads of that
    /// variable do not keep an earlier change alive.
    #[inline(never)]
    fn mark_self_feeding(&mut self, first: usize, statement: &Expr) {
        let Flow { points, uses, .. } = &mut *self.flow;
        let is_local = |var: VarId| {
            uses[var.0].declared.is_some_and(|(at, by)| at >= first && !std::ptr::eq(by, statement))
        };
        let mut changed = None;
        for point in &points[first..] {
            match point.event {
                Event::Change { part: Part { var, .. }, .. } | Event::Declare(var)
                    if !is_local(var) && *changed.get_or_insert(var) != var =>
                {
                    return;
                }
                Event::Jump(head) if head < first => return,
                Event::Steer => return,
                _ => {}
            }
        }
        for point in &mut points[first..] {
            point.feeds_itself |=
                matches!(&point.event, Event::Read { part, .. } if Some(part.var) == changed);
        }
    }

    fn repeated(&mut self, expr: &'p Expr, runs_out: bool, body: impl FnOnce(&mut Self)) {
        let head = self.emit(Event::Join);
        self.loops.push(OpenLoop {
            expr,
            head,
            exits: runs_out.then_some(head).into_iter().collect(),
        });
        self.scoped(body);
        let last = self.last.take();
        self.link(last, head);
        let exits = self.loops.pop().map(|open| open.exits).unwrap_or_default();
        let after = self.emit(Event::Join);
        exits.into_iter().for_each(|exit| self.link(Some(exit), after));
    }

    fn for_each(
        &mut self,
        expr: &'p Expr,
        pattern: &'p Pattern,
        items: &'p Expr,
        body: &mut dyn FnMut(&mut Self),
    ) {
        self.operand(items, expr);
        let variables = pattern.variables();
        self.repeated(expr, true, |builder| {
            variables.iter().for_each(|var| builder.declare(*var, Some(expr)));
            body(builder);
        });
        self.note_copies(expr, variables.into_iter().map(|var| (var, items)));
    }

    fn comprehension(&mut self, expr: &'p Expr, item: &'p Expr, clauses: &'p [Clause]) {
        match clauses.split_first() {
            None => self.operand(item, item),
            Some((Clause::For(pattern, items), rest)) => {
                self.for_each(expr, pattern, items, &mut |builder| {
                    builder.comprehension(expr, item, rest);
                });
            }
            Some((Clause::If(test), rest)) => {
                self.operand(test, test);
                let fork = self.last;
                self.comprehension(expr, item, rest);
                let join = self.emit(Event::Join);
                self.link(fork, join);
            }
        }
    }
}
