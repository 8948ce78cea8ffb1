//! Single dice and coins.

use super::Lowering;
use crate::ir::{Arg, LoopKind, Op};
use crate::runtime::{Cmp, Func, Need};
use crate::tree::{Builtin, Dice, Expr, Kind, Node, Reroll};

impl<'a> Lowering<'a> {
    pub(super) fn dice(&mut self, dice: Dice) -> Arg {
        if is_single(dice) { self.one_die(dice) } else { self.sum_of_dice(dice) }
    }

    /// One of the dice, rerolled and exploded.
    pub(super) fn one_die(&mut self, dice: Dice) -> Arg {
        if !dice.explodes {
            return self.throw(dice);
        }
        let kind = if lowest_face(dice) < dice.high { LoopKind::Explosion } else { LoopKind::Open };
        self.stretch(|this| {
            let total = this.copy_of(Arg::Const(0), &Kind::Number);
            this.repeat(kind, |this, exits| {
                let face = this.throw(dice);
                this.update(total, Func::Add, &[Arg::Reg(total), face]);
                let top = this.whole(dice.high);
                this.branch(face, Cmp::Lt, top, exits.out);
            });
            Arg::Reg(total)
        })
    }

    fn throw(&mut self, dice: Dice) -> Arg {
        let faces = [self.whole(lowest_face(dice)), self.whole(dice.high)];
        let face = self.register(&Kind::Number);
        self.emit(Op::Die, &[face], &faces);
        if let Some(Reroll::Once { up_to }) = dice.reroll {
            let (stands, up_to) = (self.label(), self.whole(up_to));
            self.branch(Arg::Reg(face), Cmp::Gt, up_to, stands);
            self.emit(Op::Die, &[face], &faces);
            self.place(stands);
        }
        Arg::Reg(face)
    }

    pub(super) fn die_of(&mut self, sides: Arg) -> Arg {
        self.require(Need::Sides, sides);
        self.produce(Op::Die, &[Arg::Const(1), sides], &Kind::Number, false)
    }

    pub(super) fn coin(&mut self, chance: &'a Expr) -> Arg {
        // Dividing would reduce the fraction and store it, only for the coin to take it apart.
        let mut parts = match &chance.node {
            Node::Apply(Builtin::Div, parts) if !self.facts.is_fixed(chance) => self.values(parts),
            _ => vec![self.value(chance), Arg::Const(1)],
        };
        let mut risky = true;
        if let [Arg::Const(word), Arg::Const(1)] = parts[..] {
            let chance = self.heap.ratio(word);
            parts = vec![self.whole(chance.num()), self.whole(chance.den())];
            risky = !(0..=chance.den()).contains(&chance.num());
        }
        self.produce(Op::Coin, &parts, &Kind::Bool, risky)
    }

    /// Evaluates the sides of a comparison, which may come back exchanged.
    pub(super) fn sides(&mut self, left: &'a Expr, cmp: Cmp, right: &'a Expr) -> (Arg, Cmp, Arg) {
        for (die, cmp, other) in [(left, cmp, right), (right, cmp.mirrored(), left)] {
            let plain = match &die.node {
                Node::Dice(dice) => is_single(*dice) && is_uniform(*dice),
                node => matches!(node, Node::Apply(Builtin::Die, _)) && !self.facts.changes(die),
            };
            if plain && self.facts.is_pure(other) {
                let (other, face) = (self.value(other), self.value(die));
                if let Some(roll) = self.unit.unit.code.last_mut() {
                    roll.op = Op::DieAgainst(cmp);
                    roll.ins.push(other);
                }
                return (face, cmp, other);
            }
        }
        let sides = self.values([left, right]);
        (sides[0], cmp, sides[1])
    }

    pub(super) fn whole(&mut self, value: i64) -> Arg {
        Arg::Const(self.heap.whole(value))
    }
}

pub fn is_single(dice: Dice) -> bool {
    dice.count == 1 && dice.keep.is_none()
}

/// Whether each of its dice is as likely to show any face from [`lowest_face`] up.
pub fn is_uniform(dice: Dice) -> bool {
    !dice.explodes && !matches!(dice.reroll, Some(Reroll::Once { .. }))
}

pub fn lowest_face(dice: Dice) -> i64 {
    match dice.reroll {
        Some(Reroll::Always { up_to }) => dice.low.max(up_to + 1),
        _ => dice.low,
    }
}
