//! Plays a program by a script that says which way each fork goes.

use std::collections::BTreeMap;
use std::rc::Rc;

use dashu_ratio::RBig;
use oddsmith_lang::tree::{
    Builtin, Change, Clause, Dice, Explode, Expr, Keep, Kind, Node, Pattern, Place, Program,
    Reroll, Step, Tally, VarId,
};

use super::Value;
use super::builtin::{self, bag, count, fraction, index, items, number};

const MAX_STEPS: usize = 50_000;
const MAX_CALLS: usize = 40;

type Variables = BTreeMap<VarId, Value>;

/// The start of a top-level statement, or of a round of a top-level loop.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Position {
    statement: usize,
    variables: Rc<Variables>,
}

impl Position {
    pub fn start() -> Position {
        Position { statement: 0, variables: Rc::default() }
    }

    /// What a play is worth that comes here again and again.
    pub fn worth_of_stall(&self, program: &Program) -> RBig {
        match &statements(program)[self.statement].node {
            Node::Tallied(tally, inner) if matches!(inner.node, Node::Loop(_)) => {
                counted(tally, &self.variables)
            }
            _ => RBig::ZERO,
        }
    }
}

fn statements(program: &Program) -> &[Expr] {
    let Node::Block(statements) = &program.body.node else { panic!("the body is a block") };
    statements
}

fn counted(tally: &Tally, variables: &Variables) -> RBig {
    tally.terms.iter().fold(RBig::ZERO, |sum, (var, by)| sum + by * fraction(&variables[var]))
}

/// Why evaluation went no further.
pub enum Stop {
    /// The script ran out at a fork.
    Chance(Vec<RBig>),
    Choice {
        by_opponent: bool,
        options: usize,
    },
    Pause(Position),
    Output(Vec<Value>),
    Discarded,
    Fault,
    /// A round of a loop changed nothing and rolled nothing. With what such a play is worth.
    Endless(RBig),
    Overflow,
    TooLong,
    Break,
    Continue,
    Return(Value),
}

pub type Flow<T> = Result<T, Stop>;

/// Plays one top-level statement, or one round of it if it is a loop.
pub fn play(program: &Program, from: &Position, script: &[usize]) -> Stop {
    let variables = (*from.variables).clone();
    let (script, goal) = (script.iter(), (RBig::ZERO, RBig::ONE));
    let mut player = Player { program, variables, script, steps: 0, calls: 0, goal };
    for global in program.globals.iter().filter(|_| from.statement == 0) {
        if let Err(stop) = player.eval(&global.value) {
            return stop;
        }
    }
    let mut statement = &statements(program)[from.statement];
    if let Node::Tallied(_, inner) = &statement.node
        && matches!(inner.node, Node::Loop(_))
    {
        statement = inner;
    }
    let goes_on = match &statement.node {
        Node::Loop(body) => player.round(body),
        _ => player.eval(statement).map(|_| false),
    };
    if !matches!(statement.node, Node::Assign(..)) {
        player.variables.retain(|var, _| from.variables.contains_key(var));
    }
    goes_on.map_or_else(
        |stop| stop,
        |again| {
            let statement = from.statement + usize::from(!again);
            Stop::Pause(Position { statement, variables: Rc::new(player.variables) })
        },
    )
}

struct Player<'p> {
    program: &'p Program,
    variables: Variables,
    script: std::slice::Iter<'p, usize>,
    steps: usize,
    calls: usize,
    /// The goal's tally in the callers of the running function, and the coefficient of its own.
    goal: (RBig, RBig),
}

const NOTHING: Value = Value::Tuple(Vec::new());

impl Player<'_> {
    fn eval(&mut self, expr: &Expr) -> Flow<Value> {
        self.steps += 1;
        if self.steps > MAX_STEPS || self.calls > MAX_CALLS {
            return Err(Stop::TooLong);
        }
        Ok(match &expr.node {
            Node::Number(number) => Value::Number(number.to_big()),
            Node::Bool(truth) => Value::Bool(*truth),
            Node::Label(text) => Value::Label(text.clone()),
            Node::Var(var) => self.variables[var].clone(),
            Node::Global(global) => self.eval(&self.program.globals[*global].value)?,
            Node::Dice(dice) => number(self.dice(dice)?),
            Node::Apply(Builtin::Sum, all) => builtin::sum(&self.eval(&all[0])?, &expr.kind)?,
            Node::Apply(builtin, arguments) => {
                let arguments = self.all(arguments)?;
                self.apply(*builtin, &arguments)?
            }
            Node::Call(function, arguments) => self.call(*function, arguments, None)?,
            Node::Change(change, place, arguments) => {
                let (path, arguments) = (self.path(place)?, self.all(arguments)?);
                let is_list = match self.reach(place.var, &path)? {
                    Value::Map(map) => {
                        return map.remove(&arguments[0]).map(|_| NOTHING).ok_or(Stop::Fault);
                    }
                    held => matches!(held, Value::List(_)),
                };
                let mut held = items(self.reach(place.var, &path)?).to_vec();
                let taken = self.change(*change, &mut held, &arguments)?;
                *self.reach(place.var, &path)? =
                    if is_list { Value::List(held) } else { bag(held) };
                taken
            }
            Node::Roll(dice, die) => {
                bag((0..count(&self.eval(dice)?)?).map(|_| self.eval(die)).collect::<Flow<_>>()?)
            }
            Node::Comprehension(item, clauses) => Value::List(self.comprehend(item, clauses)?),
            Node::If(test, yes, no) => {
                let branch = if self.holds(test)? { yes } else { no };
                self.eval(branch)?
            }
            Node::Block(statements) => {
                let last = self.all(statements)?.pop();
                last.filter(|_| expr.kind != Kind::Nothing).unwrap_or(NOTHING)
            }
            Node::Assign(pattern, value) => {
                let paths = self.paths(pattern)?;
                let value = self.eval(value)?;
                self.store(pattern, &mut paths.into_iter(), value)?
            }
            Node::Update(operator, place, value) => {
                let path = self.path(place)?;
                let operands = [self.reach(place.var, &path)?.clone(), self.eval(value)?];
                *self.reach(place.var, &path)? = builtin::apply(*operator, &operands)?;
                NOTHING
            }
            Node::Loop(body) => self.repeat(body, None)?,
            Node::For(pattern, list, body) => {
                for item in items(&self.eval(list)?) {
                    self.assign(pattern, item.clone())?;
                    if !self.round(body)? {
                        break;
                    }
                }
                NOTHING
            }
            Node::Break => return Err(Stop::Break),
            Node::Continue => return Err(Stop::Continue),
            Node::Return(value) => return Err(Stop::Return(self.eval(value)?)),
            Node::Output(values) => return Err(Stop::Output(self.all(values)?)),
            Node::Observe(test) => self.holds(test)?.then_some(NOTHING).ok_or(Stop::Discarded)?,
            Node::Tallied(tally, inner) => match &inner.node {
                Node::Call(function, arguments) => self.call(*function, arguments, Some(tally))?,
                Node::Loop(body) => self.repeat(body, Some(tally))?,
                _ => panic!("only a loop or a call has a tally"),
            },
            Node::Fault(..) => return Err(Stop::Fault),
            Node::Yield(values) => self.all(values).map(|_| NOTHING)?,
        })
    }

    fn all(&mut self, exprs: &[Expr]) -> Flow<Vec<Value>> {
        exprs.iter().map(|expr| self.eval(expr)).collect()
    }

    fn holds(&mut self, test: &Expr) -> Flow<bool> {
        Ok(self.eval(test)? == Value::Bool(true))
    }

    fn goal_tally(&self, own: Option<&Tally>) -> RBig {
        &self.goal.0 + &self.goal.1 * own.map_or(RBig::ZERO, |own| counted(own, &self.variables))
    }

    fn repeat(&mut self, body: &Expr, tally: Option<&Tally>) -> Flow<Value> {
        loop {
            let before = (self.script.len(), self.variables.clone());
            if !self.round(body)? {
                return Ok(NOTHING);
            }
            if before.0 == self.script.len() && before.1 == self.variables {
                return Err(Stop::Endless(self.goal_tally(tally)));
            }
        }
    }

    /// Whether the loop goes on.
    fn round(&mut self, body: &Expr) -> Flow<bool> {
        match self.eval(body) {
            Ok(_) | Err(Stop::Continue) => Ok(true),
            Err(Stop::Break) => Ok(false),
            Err(stop) => Err(stop),
        }
    }

    fn call(&mut self, function: usize, arguments: &[Expr], tally: Option<&Tally>) -> Flow<Value> {
        let function = &self.program.functions[function];
        let inner = function.params.iter().copied().zip(self.all(arguments)?).collect();
        let share = tally.map_or(RBig::ZERO, |tally| &tally.result * &self.goal.1);
        let goal = (self.goal_tally(tally), share);
        let outer = (
            std::mem::replace(&mut self.variables, inner),
            std::mem::replace(&mut self.goal, goal),
        );
        self.calls += 1;
        let result = self.eval(&function.body);
        self.calls -= 1;
        (self.variables, self.goal) = outer;
        if let Err(Stop::Return(value)) = result { Ok(value) } else { result }
    }

    fn comprehend(&mut self, item: &Expr, clauses: &[Clause]) -> Flow<Vec<Value>> {
        let mut made = Vec::new();
        match clauses.split_first() {
            None => made.push(self.eval(item)?),
            Some((Clause::If(test), rest)) => {
                if self.holds(test)? {
                    made = self.comprehend(item, rest)?;
                }
            }
            Some((Clause::For(pattern, list), rest)) => {
                for value in items(&self.eval(list)?) {
                    self.assign(pattern, value.clone())?;
                    made.extend(self.comprehend(item, rest)?);
                }
            }
        }
        Ok(made)
    }

    fn assign(&mut self, pattern: &Pattern, value: Value) -> Flow<Value> {
        let paths = self.paths(pattern)?;
        self.store(pattern, &mut paths.into_iter(), value)
    }

    /// Works out the indexes of a pattern's places, from left to right.
    fn paths(&mut self, pattern: &Pattern) -> Flow<Vec<Vec<Value>>> {
        Ok(match pattern {
            Pattern::Place(place) if !place.path.is_empty() => vec![self.path(place)?],
            Pattern::Tuple(parts) => {
                parts.iter().map(|part| self.paths(part)).collect::<Flow<Vec<_>>>()?.concat()
            }
            _ => Vec::new(),
        })
    }

    fn store(
        &mut self,
        pattern: &Pattern,
        paths: &mut impl Iterator<Item = Vec<Value>>,
        value: Value,
    ) -> Flow<Value> {
        match pattern {
            Pattern::Ignore => {}
            Pattern::Place(place) if place.path.is_empty() => {
                self.variables.insert(place.var, value);
            }
            Pattern::Place(place) => {
                let path = paths.next().unwrap();
                match self.reach(place.var, &path[..path.len() - 1])? {
                    Value::Map(map) => _ = map.insert(path[path.len() - 1].clone(), value),
                    _ => *self.reach(place.var, &path)? = value,
                }
            }
            Pattern::Tuple(parts) => {
                for (part, value) in parts.iter().zip(items(&value)) {
                    self.store(part, paths, value.clone())?;
                }
            }
        }
        Ok(NOTHING)
    }

    fn path(&mut self, place: &Place) -> Flow<Vec<Value>> {
        let step = |step: &Step| match step {
            Step::Field(field) => Ok(number(*field as i64)),
            Step::Index(index) | Step::Key(index) => self.eval(index),
        };
        place.path.iter().map(step).collect()
    }

    fn reach(&mut self, var: VarId, path: &[Value]) -> Flow<&mut Value> {
        path.iter().try_fold(self.variables.get_mut(&var).unwrap(), |holder, place| {
            match holder {
                Value::Tuple(parts) | Value::List(parts) => parts.get_mut(index(place)?),
                Value::Map(map) => map.get_mut(place),
                _ => panic!("no index"),
            }
            .ok_or(Stop::Fault)
        })
    }

    fn change(&mut self, change: Change, held: &mut Vec<Value>, with: &[Value]) -> Flow<Value> {
        match change {
            Change::Draw => return Ok(held.remove(self.uniform(held.len())?)),
            Change::DrawMany => return Ok(bag(self.deal(held, index(&with[0])?)?)),
            Change::Pop => return held.pop().ok_or(Stop::Fault),
            Change::Add => held.extend(vec![with[0].clone(); count(&with[1])?]),
            Change::Remove => builtin::remove(held, &with[0])?,
            Change::Push => held.push(with[0].clone()),
        }
        Ok(NOTHING)
    }

    fn deal(&mut self, from: &mut Vec<Value>, cards: usize) -> Flow<Vec<Value>> {
        if cards > from.len() {
            return Err(Stop::Fault);
        }
        (0..cards).map(|_| Ok(from.remove(self.uniform(from.len())?))).collect()
    }

    fn apply(&mut self, builtin: Builtin, arguments: &[Value]) -> Flow<Value> {
        let listed = || items(&arguments[0]);
        Ok(match builtin {
            Builtin::Die => number(1 + self.uniform(count(&arguments[0])?)? as i64),
            Builtin::Chance => {
                let p = fraction(&arguments[0]);
                Value::Bool(self.weighted(vec![RBig::ONE - &p, p])? == 1)
            }
            Builtin::Pick => listed()[self.uniform(listed().len())?].clone(),
            Builtin::PickWeighted if listed().len() != items(&arguments[1]).len() => {
                return Err(Stop::Fault);
            }
            Builtin::PickWeighted => listed()
                [self.weighted(items(&arguments[1]).iter().map(fraction).collect())?]
            .clone(),
            Builtin::Shuffle => Value::List(self.deal(&mut listed().to_vec(), listed().len())?),
            Builtin::Choose | Builtin::Oppose if listed().is_empty() => return Err(Stop::Fault),
            Builtin::Choose | Builtin::Oppose => {
                let (by_opponent, options) = (builtin == Builtin::Oppose, listed().len());
                listed()[*self.script.next().ok_or(Stop::Choice { by_opponent, options })?].clone()
            }
            _ => builtin::apply(builtin, arguments)?,
        })
    }

    fn dice(&mut self, dice: &Dice) -> Flow<i64> {
        let mut shown = Vec::new();
        for _ in 0..dice.count {
            let mut throws = vec![self.throw(dice)?];
            while dice.explode.is_some() && throws.last() == Some(&dice.high) {
                throws.push(self.throw(dice)?);
            }
            let total: i64 = throws.iter().sum();
            match dice.explode {
                Some(Explode::Separate) => shown.extend(throws),
                Some(Explode::Penetrating) => shown.push(total + 1 - throws.len() as i64),
                _ => shown.push(total.max(dice.at_least.unwrap_or(total))),
            }
        }
        shown.sort();
        Ok(match dice.keep {
            None => shown.iter().sum(),
            Some(Keep::Highest(n)) => shown.iter().rev().take(n as usize).sum(),
            Some(Keep::Lowest(n)) => shown.iter().take(n as usize).sum(),
            Some(Keep::DropHighest(n)) => shown.iter().rev().skip(n as usize).sum(),
            Some(Keep::DropLowest(n)) => shown.iter().skip(n as usize).sum(),
        })
    }

    fn throw(&mut self, dice: &Dice) -> Flow<i64> {
        let Reroll { from, to, once } =
            dice.reroll.unwrap_or(Reroll { from: 1, to: 0, once: true });
        let faces: Vec<i64> =
            (dice.low..=dice.high).filter(|face| once || !(from..=to).contains(face)).collect();
        let face = faces[self.uniform(faces.len())?];
        Ok(if (from..=to).contains(&face) { faces[self.uniform(faces.len())?] } else { face })
    }

    fn uniform(&mut self, ways: usize) -> Flow<usize> {
        match self.script.next() {
            _ if ways == 0 => Err(Stop::Fault),
            Some(way) => Ok(*way),
            None => Err(Stop::Chance(vec![RBig::ONE / RBig::from(ways); ways])),
        }
    }

    fn weighted(&mut self, weights: Vec<RBig>) -> Flow<usize> {
        let total = weights.iter().fold(RBig::ZERO, |total, weight| total + weight);
        if total == RBig::ZERO || weights.iter().any(|weight| *weight < RBig::ZERO) {
            return Err(Stop::Fault);
        }
        let fork = || Stop::Chance(weights.iter().map(|weight| weight / &total).collect());
        self.script.next().copied().ok_or_else(fork)
    }
}
