//! Refuses what would give a player an unfair hold on chance: a shuffled list that is still in use
//! after a choice, and an `observe` that can follow one.
//!
//! ```text
//! let cards = [card for card in shuffle(1..3)]
//! let guess = choose([1, 2, 3])
//! cards[0] == guess                # the player would always be right
//! ```
//!
//! The model is run on [`Marks`] in place of values, along all paths at once.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::marks::{ITEMS, Marks};
use crate::diagnostic::Diagnostic;
use crate::tree::{
    Builtin, Change, Clause, Expr, Node, Pattern, Place, Program, Span, Step, VarId,
};

pub fn check(program: &Program) -> Result<(), Diagnostic> {
    if program.goal.is_none() {
        return Ok(());
    }
    oddsmith_core::beyond_starter();
    let mut run =
        Run { program, calls: HashMap::new(), pass: 0, grew: true, frame: Frame::default() };
    // A recursive call takes its function's result from the pass before.
    while std::mem::take(&mut run.grew) {
        run.pass += 1;
        run.frame = Frame { here: Some(State::default()), ..Frame::default() };
        run.eval(&program.body)?;
    }
    Ok(())
}

type Checked<T = Marks> = Result<T, Diagnostic>;

/// Something that holds a value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Holder {
    Variable(VarId),
    /// An expression, by its address, whose value waits while others are evaluated.
    Operand(usize),
}

/// What may be so at one point of a body.
#[derive(Clone, Default, PartialEq)]
struct State {
    /// Each value with marks, and a choice made since it has held a shuffled list.
    held: BTreeMap<Holder, (Marks, Option<Span>)>,
    /// A choice made in this body, or in a function that it called.
    choice: Option<Span>,
}

/// `None` stands for a point that no play reaches.
fn join(a: Option<State>, b: Option<State>) -> Option<State> {
    let (Some(mut a), Some(b)) = (a.clone(), b.clone()) else { return a.or(b) };
    for (holder, (marks, choice)) in b.held {
        let (old, earlier) = a.held.remove(&holder).unwrap_or_default();
        a.held.insert(holder, (old.join(marks), earlier.or(choice)));
    }
    Some(State { choice: a.choice.or(b.choice), ..a })
}

#[derive(Default)]
struct Frame {
    here: Option<State>,
    recursive: bool,
    /// A choice made before this body was entered.
    earlier_choice: Option<Span>,
    /// At the `break`s and `continue`s of the innermost loop, and at the `return`s.
    breaks: Option<State>,
    continues: Option<State>,
    returns: Option<State>,
    result: Marks,
    /// At the start of each loop's rounds, by address, so that nested loops are not begun anew.
    heads: HashMap<usize, Option<State>>,
}

/// What a call does.
#[derive(Clone, Default)]
struct Summary {
    result: Marks,
    choice: Option<Span>,
    pass: usize,
}

struct Run<'p> {
    program: &'p Program,
    /// By function, arguments and whether a choice came before.
    calls: HashMap<(usize, Vec<Marks>, bool), Summary>,
    pass: usize,
    grew: bool,
    frame: Frame,
}

impl Run<'_> {
    fn eval(&mut self, expr: &Expr) -> Checked {
        if self.frame.here.is_none() {
            return Ok(Marks::default());
        }
        Ok(match &expr.node {
            Node::Var(var) => self.read(Holder::Variable(*var), expr.span)?,
            Node::Apply(builtin, arguments) => self.apply(*builtin, arguments, expr)?,
            Node::Call(function, arguments) => self.call(*function, arguments)?,
            Node::Roll(count, die) => self.eval(count).and_then(|_| self.eval(die))?.in_bag(),
            Node::Comprehension(item, clauses) => {
                let made = Holder::Operand(expr.address());
                self.comprehend(item, clauses, made)?;
                self.release(made, expr.span)?
            }
            Node::If(test, yes, no) => {
                self.eval(test)?;
                let before = self.frame.here.clone();
                let marks = self.eval(yes)?;
                let after_yes = std::mem::replace(&mut self.frame.here, before);
                let marks = marks.join(self.eval(no)?);
                self.frame.here = join(after_yes, self.frame.here.take());
                marks
            }
            Node::Block(parts) => {
                parts.iter().try_fold(Marks::default(), |_, part| self.eval(part))?
            }
            Node::Change(change, place, arguments) => {
                self.change(*change, place, arguments, expr)?
            }
            _ => self.statement(expr).map(|()| Marks::default())?,
        })
    }

    fn statement(&mut self, expr: &Expr) -> Checked<()> {
        if let Node::Loop(body) = &expr.node {
            return self.repeat(expr, false, &mut |run| run.eval(body).map(drop));
        }
        if let Node::For(pattern, items, body) = &expr.node {
            return self.go_through(pattern, items, &mut |run| run.eval(body).map(drop));
        }
        let value = self.operands(expr.children())?.pop().unwrap_or_default();
        let frame = &mut self.frame;
        match &expr.node {
            Node::Assign(pattern, _) => self.bind(pattern, value, expr.span)?,
            Node::Update(_, place, _) => self.store(place, value, expr.span)?,
            Node::Break => frame.breaks = join(frame.breaks.take(), frame.here.take()),
            Node::Continue => frame.continues = join(frame.continues.take(), frame.here.take()),
            Node::Return(_) => {
                frame.returns = join(frame.returns.take(), frame.here.take());
                frame.result = std::mem::take(&mut frame.result).join(value);
            }
            Node::Output(_) | Node::Fault(..) => frame.here = None,
            Node::Observe(_) if let Some(choice) = self.last_choice() => {
                return Err(late_observation(expr.span, choice));
            }
            _ => {}
        }
        Ok(())
    }

    /// Evaluates left to right; each value is in use until the last is known.
    fn operands<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> Checked<Vec<Marks>> {
        let exprs: Vec<&Expr> = exprs.into_iter().collect();
        for expr in &exprs {
            let marks = self.eval(expr)?;
            self.hold(Holder::Operand(expr.address()), marks);
        }
        exprs.iter().map(|expr| self.release(Holder::Operand(expr.address()), expr.span)).collect()
    }

    fn apply(&mut self, builtin: Builtin, exprs: &[Expr], whole: &Expr) -> Checked {
        let arguments = self.operands(exprs)?;
        // `cards[0]` turns one card up, but `cards[i]` may be copying them all.
        let goes_through = builtin == Builtin::Index
            && (self.frame.recursive || !matches!(exprs[1].node, Node::Number(_)));
        if goes_through {
            return Ok(arguments[0].each_item());
        }
        let marks = Marks::of_result(builtin, arguments, &whole.kind, whole.span);
        if matches!(builtin, Builtin::Choose | Builtin::Oppose) {
            if let Some(shuffle) = marks.shuffle() {
                return Err(seen_through(shuffle, whole.span, whole.span));
            }
            self.note_choice(whole.span);
        }
        Ok(marks)
    }

    fn call(&mut self, index: usize, arguments: &[Expr]) -> Checked {
        let arguments = self.operands(arguments)?;
        let earlier_choice = self.last_choice();
        let key = (index, arguments.clone(), earlier_choice.is_some());
        let known = self.calls.entry(key.clone()).or_default();
        if std::mem::replace(&mut known.pass, self.pass) < self.pass {
            let (function, old) = (&self.program.functions[index], known.result.clone());
            let (here, recursive) = (Some(State::default()), function.recursive);
            let inner = Frame { here, recursive, earlier_choice, ..Frame::default() };
            let outer = std::mem::replace(&mut self.frame, inner);
            for (param, marks) in function.params.iter().zip(arguments) {
                self.hold(Holder::Variable(*param), marks);
            }
            let last = self.eval(&function.body)?;
            let inner = std::mem::replace(&mut self.frame, outer);
            let result = old.clone().join(inner.result).join(last);
            self.grew |= recursive && result != old;
            let choice = join(inner.here, inner.returns).and_then(|state| state.choice);
            self.calls.insert(key.clone(), Summary { result, choice, pass: self.pass });
        }
        let Summary { result, choice, .. } = self.calls[&key].clone();
        choice.into_iter().for_each(|choice| self.note_choice(choice));
        Ok(result)
    }

    fn change(&mut self, change: Change, place: &Place, given: &[Expr], whole: &Expr) -> Checked {
        let mut operands = self.operands(whole.children())?;
        let value = operands.drain(operands.len() - given.len()..).next().unwrap_or_default();
        let added = match change {
            Change::Push => value.listed(),
            Change::Add => value.in_bag(),
            _ => Marks::default(),
        };
        self.store(place, added, whole.span)?;
        let held = self.read(Holder::Variable(place.var), whole.span)?;
        let items = place
            .path
            .iter()
            .flat_map(steps_of)
            .fold(held, |held, step| held.part(step))
            .part(ITEMS);
        Ok(if change == Change::DrawMany { items.in_bag() } else { items })
    }

    fn comprehend(&mut self, item: &Expr, clauses: &[Clause], made: Holder) -> Checked<()> {
        match clauses.split_first() {
            None => {
                let added = self.eval(item)?.listed();
                let so_far = self.read(made, item.span)?;
                self.hold(made, so_far.join(added));
            }
            Some((Clause::If(test), rest)) => {
                self.eval(test)?;
                let skipped = self.frame.here.clone();
                self.comprehend(item, rest, made)?;
                self.frame.here = join(skipped, self.frame.here.take());
            }
            Some((Clause::For(pattern, items), rest)) => {
                self.go_through(pattern, items, &mut |run| run.comprehend(item, rest, made))?;
            }
        }
        Ok(())
    }

    fn go_through(&mut self, pattern: &Pattern, items: &Expr, body: Round) -> Checked<()> {
        let (holder, marks) = (Holder::Operand(items.address()), self.eval(items)?);
        self.hold(holder, marks);
        self.repeat(items, true, &mut |run| {
            let item = run.read(holder, items.span)?.each_item();
            run.bind(pattern, item, items.span)?;
            body(run)
        })?;
        self.hold(holder, Marks::default());
        Ok(())
    }

    /// Runs the rounds of a loop until nothing new can be so at their start.
    fn repeat(&mut self, key: &Expr, ends_unaided: bool, round: Round) -> Checked<()> {
        // A `for` loop is known by its items, which are never a loop themselves.
        let known = self.frame.heads.remove(&key.address()).flatten();
        let mut head = join(known, self.frame.here.take());
        let outer = (self.frame.breaks.take(), self.frame.continues.take());
        loop {
            self.frame.here = head.clone();
            round(self)?;
            let next =
                join(head.clone(), join(self.frame.here.take(), self.frame.continues.take()));
            if std::mem::replace(&mut head, next) == head {
                break;
            }
        }
        self.frame.here = join(self.frame.breaks.take(), head.clone().filter(|_| ends_unaided));
        (self.frame.breaks, self.frame.continues) = outer;
        self.frame.heads.insert(key.address(), head);
        Ok(())
    }

    fn bind(&mut self, pattern: &Pattern, marks: Marks, span: Span) -> Checked<()> {
        match pattern {
            Pattern::Ignore => {}
            Pattern::Place(Place { var, path }) if path.is_empty() => {
                self.hold(Holder::Variable(*var), marks);
            }
            Pattern::Place(place) => self.store(place, marks, span)?,
            Pattern::Tuple(parts) => {
                for (field, part) in parts.iter().enumerate() {
                    self.bind(part, marks.part(field), span)?;
                }
            }
        }
        Ok(())
    }

    /// Adds to the marks of a place.
    fn store(&mut self, place: &Place, marks: Marks, span: Span) -> Checked<()> {
        let added = place.path.iter().flat_map(steps_of).rfold(marks, |marks, step| match step {
            ITEMS => marks.listed(),
            field => marks.within(field),
        });
        let old = self.read(Holder::Variable(place.var), span)?;
        self.hold(Holder::Variable(place.var), old.join(added));
        Ok(())
    }

    fn hold(&mut self, holder: Holder, marks: Marks) {
        match &mut self.frame.here {
            Some(state) if marks == Marks::default() => drop(state.held.remove(&holder)),
            Some(state) => drop(state.held.insert(holder, (marks, None))),
            None => {}
        }
    }

    fn read(&self, holder: Holder, span: Span) -> Checked {
        let held = self.frame.here.as_ref().and_then(|state| state.held.get(&holder));
        let (marks, choice) = held.cloned().unwrap_or_default();
        match marks.shuffle().zip(choice) {
            Some((shuffle, choice)) => Err(seen_through(shuffle, choice, span)),
            None => Ok(marks),
        }
    }

    fn release(&mut self, holder: Holder, span: Span) -> Checked {
        let marks = self.read(holder, span);
        self.hold(holder, Marks::default());
        marks
    }

    fn note_choice(&mut self, choice: Span) {
        let Some(state) = &mut self.frame.here else { return };
        state.choice.get_or_insert(choice);
        for (_, since) in state.held.values_mut().filter(|(marks, _)| marks.shuffle().is_some()) {
            since.get_or_insert(choice);
        }
    }

    fn last_choice(&self) -> Option<Span> {
        self.frame.here.as_ref()?.choice.or(self.frame.earlier_choice)
    }
}

type Round<'r> = &'r mut dyn FnMut(&mut Run) -> Checked<()>;

fn steps_of(step: &Step) -> Vec<usize> {
    match step {
        Step::Field(field) => vec![*field],
        Step::Index(_) => vec![ITEMS],
        Step::Key(_) => vec![1, ITEMS],
    }
}

fn seen_through(shuffle: Span, choice: Span, used: Span) -> Diagnostic {
    let message =
        "this shuffled list is still in use after a choice, so the player would know its order";
    let mut error = Diagnostic::error(message, shuffle).with_note(choice, "the choice");
    if ![shuffle, choice].contains(&used) {
        error = error.with_note(used, "the list is used here");
    }
    error.with_help("keep the cards in a bag, and `draw` each one when it is turned up")
}

fn late_observation(observation: Span, choice: Span) -> Diagnostic {
    let message = "this `observe` can follow a choice, so a player could choose which plays count";
    Diagnostic::error(message, observation).with_note(choice, "the choice").with_help(
        "observe before the first choice, or return a result for the plays in which it fails",
    )
}
