//! Bounding the norm of each output, where only exploding dice have no end.
//!
//! The norm ‖X‖ is the 16th root of the mean of X¹⁶. A bound on it follows from the text, since
//! ‖X + Y‖ ≤ ‖X‖ + ‖Y‖ however X and Y are related.

use std::ops::Add;

use foldhash::HashMap;

use crate::tree::{Builtin, Clause, Dice, Expr, Node, Pattern, Program, VarId};

/// Bounds ‖N‖ for the throws of one exploding die. A throw explodes at most 3 times in 4, so ‖N‖ is
/// at most 4 times the 16th root of 16 factorial.
const THROWS: f64 = 28.0;
/// Expressions that are looked at, at most, with calls written out.
const FUEL: usize = 200_000;

/// Bounds on the magnitude of a number, or on the sum of the magnitudes in a collection.
#[derive(Clone, Copy)]
struct Extent {
    most: f64,
    norm: f64,
    items: f64,
}

const UNKNOWN: Extent = Extent { most: f64::INFINITY, norm: f64::INFINITY, items: f64::INFINITY };

impl Extent {
    fn number(most: f64) -> Extent {
        Extent { most, norm: most, items: 0.0 }
    }

    /// A collection of at most so many of these.
    fn times(self, count: f64) -> Extent {
        Extent {
            most: count * self.most,
            norm: count * self.norm,
            items: count * (1.0 + self.items),
        }
    }
}

impl Add for Extent {
    type Output = Extent;

    fn add(self, other: Extent) -> Extent {
        let Extent { most, norm, items } = other;
        Extent { most: self.most + most, norm: self.norm + norm, items: self.items + items }
    }
}

/// A bound on the norm of each output, if the program is simple enough to have one.
pub fn of_outputs(program: &Program) -> Vec<Option<f64>> {
    let repeats_or_weighs = |expr: &Expr| {
        matches!(expr.node, Node::Loop(_) | Node::For(..) | Node::Observe(_) | Node::Yield(_))
    };
    let recurs = program.functions.iter().any(|function| function.recursive);
    if recurs || program.goal.is_some() || program.all().any(repeats_or_weighs) {
        return vec![None; program.outputs.len()];
    }
    let mut writes = HashMap::default();
    let params = program.functions.iter().flat_map(|function| function.params.iter().copied());
    let changed = program.all().flat_map(|expr| expr.places()).map(|place| place.var);
    params.chain(changed).for_each(|var| *writes.entry(var).or_insert(0) += 1);
    let zero = Extent::number(0.0);
    let variables = HashMap::default();
    let ended = vec![zero; program.outputs.len()];
    let mut walk = Walk { program, writes, variables, returned: zero, ended, fuel: FUEL };
    walk.size(&program.body);
    walk.ended
        .iter()
        .map(|end| Some(end.norm).filter(|norm| norm.is_finite() && walk.fuel > 0))
        .collect()
}

struct Walk<'p> {
    program: &'p Program,
    /// How many places in the text give each variable a value.
    writes: HashMap<VarId, usize>,
    variables: HashMap<VarId, Extent>,
    /// What the `return`s of the running function give, and those of the model.
    returned: Extent,
    ended: Vec<Extent>,
    fuel: usize,
}

impl Walk<'_> {
    fn size(&mut self, expr: &Expr) -> Extent {
        let Some(fuel) = self.fuel.checked_sub(1) else { return UNKNOWN };
        self.fuel = fuel;
        let nothing = Extent::number(0.0);
        match &expr.node {
            Node::Number(number) => Extent::number(number.to_f64().abs()),
            Node::Bool(_) | Node::Label(_) => Extent::number(1.0),
            Node::Dice(dice) => of_dice(dice),
            Node::Global(global) => self.size(&self.program.globals[*global].value),
            Node::Var(var) if self.writes.get(var) == Some(&1) => {
                self.variables.get(var).copied().unwrap_or(UNKNOWN)
            }
            Node::Apply(builtin, parts) => of_builtin(*builtin, parts, &self.sizes(parts)),
            Node::Block(parts) => self.sizes(parts).pop().unwrap_or(nothing),
            Node::If(test, yes, no) => {
                self.size(test);
                self.size(yes) + self.size(no)
            }
            Node::Assign(pattern, value) => {
                let size = self.size(value);
                self.bind(pattern, size);
                nothing
            }
            Node::Roll(count, die) => {
                let count = self.size(count).most;
                self.size(die).times(count)
            }
            Node::Comprehension(item, clauses) => {
                let count = clauses.iter().map(|clause| self.turns(clause)).product();
                self.size(item).times(count)
            }
            Node::Call(function, arguments) => {
                let (function, sizes) = (&self.program.functions[*function], self.sizes(arguments));
                self.variables.extend(function.params.iter().copied().zip(sizes));
                let outer = std::mem::replace(&mut self.returned, nothing);
                self.size(&function.body) + std::mem::replace(&mut self.returned, outer)
            }
            Node::Return(value) => {
                self.returned = self.size(value) + self.returned;
                nothing
            }
            Node::Output(values) => {
                let sizes = self.sizes(values);
                self.ended.iter_mut().zip(sizes).for_each(|(end, size)| *end = *end + size);
                nothing
            }
            Node::Fault(..) => nothing,
            _ => {
                // A `return` may hide among its parts.
                expr.children().into_iter().for_each(|part| _ = self.size(part));
                UNKNOWN
            }
        }
    }

    fn sizes(&mut self, exprs: &[Expr]) -> Vec<Extent> {
        exprs.iter().map(|expr| self.size(expr)).collect()
    }

    /// How many times a clause of a comprehension can go on, at most.
    fn turns(&mut self, clause: &Clause) -> f64 {
        let (Clause::For(_, part) | Clause::If(part)) = clause;
        let size = self.size(part);
        let Clause::For(pattern, _) = clause else { return 1.0 };
        self.bind(pattern, size);
        size.items
    }

    /// No part of a value is larger than the whole.
    fn bind(&mut self, pattern: &Pattern, size: Extent) {
        match pattern {
            Pattern::Ignore => {}
            Pattern::Tuple(parts) => parts.iter().for_each(|part| self.bind(part, size)),
            Pattern::Place(place) => {
                for part in &place.path {
                    if let crate::tree::Step::Index(index) | crate::tree::Step::Key(index) = part {
                        self.size(index);
                    }
                }
                self.variables.insert(place.var, size);
            }
        }
    }
}

fn of_dice(dice: &Dice) -> Extent {
    let faces = [dice.low, dice.high, dice.at_least.unwrap_or(0)];
    let widest = faces.into_iter().map(|face| (face as f64).abs() + 1.0).fold(0.0, f64::max);
    let all = dice.count as f64 * widest;
    match dice.explode {
        None => Extent::number(all),
        Some(_) => Extent { most: f64::INFINITY, norm: THROWS * all, items: 0.0 },
    }
}

fn of_builtin(builtin: Builtin, parts: &[Expr], sizes: &[Extent]) -> Extent {
    use Builtin::*;
    let all = sizes.iter().fold(Extent::number(0.0), |sum, size| sum + *size);
    match (builtin, sizes) {
        (Not | Eq | Ne | Lt | Le | Gt | Ge | In | Any | All | Chance, _) => Extent::number(1.0),
        (Add | Sub | Neg | Abs | Min | Max | Die | Field(_) | Index | Slice, _) => all,
        (Sum | Least | Greatest | Sorted | Distinct | Highest | Lowest | Reverse, _) => all,
        (Pick | Shuffle | BagOfItems, [_]) => all,
        (Floor | Ceil, _) => all + Extent::number(1.0),
        (List | Tuple, _) => Extent { items: all.items + sizes.len() as f64, ..all },
        (Size | Count | LargestSet | LongestStraight, [items, ..]) => Extent::number(items.items),
        (Range, _) => Extent::number(all.most).times(all.most + 1.0),
        (Mul, [a, b]) => Extent {
            most: a.most * b.most,
            norm: f64::min(a.most * b.norm, a.norm * b.most),
            ..all
        },
        (Div | FloorDiv, [a, _]) if let Node::Number(by) = &parts[1].node => {
            a.times(by.to_f64().abs().recip()) + Extent::number(1.0)
        }
        _ => UNKNOWN,
    }
}
