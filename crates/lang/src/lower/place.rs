//! Storing to variables and their parts.

use oddsmith_engine::ir::{Arg, Effects, Kind, Op};
use oddsmith_engine::runtime::{Func, Need};

use super::Lowering;
use super::expr::NOTHING;
use crate::tree::{Builtin, Change, Expr, Node, Pattern, Place, Step, VarId};

/// A place with its indexes evaluated.
pub struct Spot<'a> {
    var: VarId,
    /// Each step, with its index or key and the kind of what it picks.
    path: Vec<(&'a Step, Arg, Kind)>,
    pub kind: Kind,
}

impl<'a> Lowering<'a> {
    pub(super) fn assignment(&mut self, pattern: &'a Pattern, value: &'a Expr) {
        let mut places = Vec::new();
        pattern.places(&mut places);
        let spots: Vec<Spot> = places.into_iter().map(|place| self.spot(place)).collect();
        let mut pairs = Vec::new();
        pair_up(pattern, value, &mut pairs);
        let mut values = self.values(pairs.iter().map(|pair| pair.1));
        for value in values.iter_mut().skip(1) {
            *value = self.stable(*value);
        }
        let mut spots = spots.into_iter();
        pairs
            .into_iter()
            .zip(values)
            .for_each(|((pattern, _), value)| self.store_at(pattern, value, &mut spots));
    }

    /// Stores to the variables of a loop.
    pub(super) fn store(&mut self, pattern: &'a Pattern, value: Arg) {
        let mut places = Vec::new();
        pattern.places(&mut places);
        let spots: Vec<Spot> = places.into_iter().map(|place| self.spot(place)).collect();
        self.store_at(pattern, value, &mut spots.into_iter());
    }

    fn store_at(&mut self, pattern: &Pattern, value: Arg, spots: &mut std::vec::IntoIter<Spot>) {
        match pattern {
            Pattern::Ignore => {}
            Pattern::Place(_) => spots.take(1).for_each(|spot| self.write(&spot, value)),
            Pattern::Tuple(parts) => {
                let value = self.stable(value);
                for (index, part) in parts.iter().enumerate() {
                    let kind = match (part, spots.as_slice()) {
                        (Pattern::Place(_), [spot, ..]) => spot.kind.clone(),
                        _ => self.code.kind(value).part(index).clone(),
                    };
                    let field = self.field(value, index, &kind);
                    self.store_at(part, field, spots);
                }
            }
        }
    }

    /// Gives a variable a value. One that never changes just stands for it.
    pub(super) fn bind(&mut self, var: VarId, value: Arg) {
        let variable = &self.program.variables[var.0];
        let value = match self.scope.values.get(&var) {
            _ if !self.mutable[var.0] => self.stable(value),
            Some(&Arg::Reg(reg)) => return self.code.assign(reg, value),
            _ => {
                let reg = self.code.copy_of(value, &variable.kind);
                self.changing.insert(reg);
                Arg::Reg(reg)
            }
        };
        self.name(value, &variable.name);
        self.scope.values.insert(var, value);
    }

    pub(super) fn update_place(&mut self, builtin: Builtin, place: &'a Place, value: &'a Expr) {
        let spot = self.spot(place);
        let mut old = self.read(&spot);
        if self.changes(value) {
            old = self.stable(old);
        }
        let operands = [(old, &spot.kind), (self.value(value), &value.kind)];
        let new = self.part_by_part(builtin, &operands, &spot.kind);
        self.write(&spot, new);
    }

    pub(super) fn change(
        &mut self,
        change: Change,
        place: &'a Place,
        args: &'a [Expr],
        kind: &Kind,
    ) -> Arg {
        let spot = self.spot(place);
        let args = self.values(args);
        let old = self.read(&spot);
        let take = |this: &mut Self, op: Op, ins: &[Arg]| {
            let outs = [this.code.register(kind), this.code.register(&spot.kind)];
            this.code.emit(op, &outs, ins);
            (Arg::Reg(outs[0]), Arg::Reg(outs[1]))
        };
        let (result, new) = match change {
            Change::Draw => take(self, Op::Draw, &[old]),
            Change::DrawMany => {
                self.require(Need::Count, args[0]);
                let size = self.number(Func::Size, &[old]);
                let left = self.number(Func::Sub, &[size, args[0]]);
                self.require(Need::Enough, left);
                take(self, Op::Hand, &[old, args[0]])
            }
            Change::Pop => {
                self.require_item(Need::Item, old);
                take(self, Op::Pop, &[old])
            }
            Change::Add => {
                self.require(Need::Count, args[1]);
                (NOTHING, self.apply(Func::Insert, &[old, args[0], args[1]], &spot.kind))
            }
            Change::Remove if !matches!(spot.kind, Kind::Bag(_)) => {
                (NOTHING, self.without(old, args[0], &spot.kind))
            }
            Change::Remove => {
                (NOTHING, self.apply(Func::Remove, &[old, args[0], Arg::ONE], &spot.kind))
            }
            Change::Push => {
                (NOTHING, self.apply(Func::Push, &[old, args[0], Arg::ONE], &spot.kind))
            }
        };
        self.write(&spot, new);
        result
    }

    pub(super) fn spot(&mut self, place: &'a Place) -> Spot<'a> {
        let mut spot = Spot {
            var: place.var,
            path: Vec::new(),
            kind: self.program.variables[place.var.0].kind.clone(),
        };
        for step in &place.path {
            let (index, kind) = match (step, &spot.kind) {
                (Step::Field(field), Kind::Tuple(kinds)) => {
                    (Arg::Const(*field as i64), kinds[*field].clone())
                }
                (Step::Field(_), _) => (NOTHING, Kind::Nothing),
                (Step::Index(index) | Step::Key(index), kind) => {
                    let items = if kind.is_map() { kind.part(1) } else { kind };
                    let (kind, index) = (items.item().clone(), self.value(index));
                    (self.stable(index), kind)
                }
            };
            spot.path.push((step, index, kind.clone()));
            spot.kind = kind;
        }
        spot
    }

    pub(super) fn read(&mut self, spot: &Spot) -> Arg {
        self.parts(spot, spot.path.len()).pop().map_or(NOTHING, |part| part.0)
    }

    pub(super) fn write(&mut self, spot: &Spot, mut value: Arg) {
        if let Some(depth) = spot.path.len().checked_sub(1) {
            for ((whole, kind), &(step, index, _)) in
                self.parts(spot, depth).into_iter().zip(&spot.path).rev()
            {
                value = match step {
                    Step::Key(_) => self.put(whole, index, value, &kind),
                    _ => self.at_index(Func::SetIndex, &[whole, index, value], &kind, step),
                };
            }
        }
        self.bind(spot.var, value);
    }

    fn at_index(&mut self, func: Func, ins: &[Arg], kind: &Kind, step: &Step) -> Arg {
        let risky = matches!(step, Step::Index(_));
        let out = self.code.register(kind);
        self.code.emit(Op::Apply(func), &[out], ins).ruled_out =
            if risky { Effects::NONE } else { Effects::FAULTS };
        Arg::Reg(out)
    }

    /// The variable, and what each of its first indexes leads to.
    fn parts(&mut self, spot: &Spot, depth: usize) -> Vec<(Arg, Kind)> {
        let mut part = self.variable(spot.var);
        let mut parts = vec![(part, self.program.variables[spot.var.0].kind.clone())];
        for (step, index, kind) in &spot.path[..depth] {
            part = match step {
                Step::Key(_) => self.look_up(part, *index, None, &parts[parts.len() - 1].1),
                _ => self.at_index(Func::Index, &[part, *index], kind, step),
            };
            parts.push((part, kind.clone()));
        }
        parts
    }
}

/// Matches the parts of a tuple that is written out with those of its pattern, so that it is never built.
fn pair_up<'a>(pattern: &'a Pattern, value: &'a Expr, pairs: &mut Vec<(&'a Pattern, &'a Expr)>) {
    match (pattern, &value.node) {
        (Pattern::Tuple(parts), Node::Apply(Builtin::Tuple, fields)) => {
            parts.iter().zip(fields).for_each(|(part, field)| pair_up(part, field, pairs));
        }
        _ => pairs.push((pattern, value)),
    }
}
