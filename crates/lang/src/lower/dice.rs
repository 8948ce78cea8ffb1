//! Dice as they are written, such as `4d6r1kh3`.

use oddsmith_engine::ir::{Arg, Kind, LoopKind, Op, Source};
use oddsmith_engine::runtime::{Cmp, Func};

use super::Lowering;
use crate::tree::{Dice, Explode, Keep, Reroll};

impl Lowering<'_> {
    pub(super) fn dice(&mut self, dice: Dice) -> Arg {
        let bag = Kind::Bag(Box::new(Kind::Number));
        match (dice.explode, dice.keep) {
            (Some(Explode::Separate), Some(keep)) => return self.separate_dice(dice, keep, &bag),
            (_, None) if dice.count == 1 => return self.one_die(dice),
            _ => {}
        }
        let (die, _) = self.die_unit(Vec::new(), |this| this.one_die(dice));
        let count = self.whole(dice.count);
        let mut pool = self.code.produce(Op::Roll(Source::Unit(die)), &[count], &bag);
        if let Some(keep) = dice.keep {
            pool = self.end_of(pool, keep, &bag);
        }
        self.number(Func::Sum, &[pool])
    }

    /// The dice that are kept, or dropped.
    fn end_of(&mut self, pool: Arg, keep: Keep, bag: &Kind) -> Arg {
        let (func, count) = match keep {
            Keep::Highest(count) | Keep::DropHighest(count) => (Func::Highest, count),
            Keep::Lowest(count) | Keep::DropLowest(count) => (Func::Lowest, count),
        };
        let count = self.whole(count);
        self.code.compute(func, &[pool, count], bag)
    }

    /// One of the dice, rerolled and exploded.
    fn one_die(&mut self, dice: Dice) -> Arg {
        let Some(explode) = dice.explode else { return self.throw(dice) };
        let (total, top) = (self.code.copy_of(Arg::ZERO, &Kind::Number), self.whole(dice.high));
        let penetrates = explode == Explode::Penetrating;
        let labels = self.code.begin_loop(if penetrates {
            LoopKind::SurelyEnds
        } else {
            LoopKind::Explosion
        });
        let face = self.throw(dice);
        self.code.update(total, Func::Add, &[Arg::Reg(total), face]);
        self.code.branch(face, Cmp::Lt, top, labels.1);
        if penetrates {
            self.code.update(total, Func::Sub, &[Arg::Reg(total), Arg::ONE]);
        }
        self.code.end_loop(labels);
        Arg::Reg(total)
    }

    /// Only the first `n` top faces join the pool. Later ones are never needed to keep `n` dice,
    /// and never among `n` that are dropped.
    fn separate_dice(&mut self, dice: Dice, keep: Keep, bag: &Kind) -> Arg {
        let (Keep::Highest(n) | Keep::Lowest(n) | Keep::DropHighest(n) | Keep::DropLowest(n)) =
            keep;
        let drops = matches!(keep, Keep::DropHighest(_) | Keep::DropLowest(_));
        let (n, top, count, empty) =
            (self.whole(n), self.whole(dice.high), self.whole(dice.count), self.empty(true));
        let pool = self.code.copy_of(empty, bag);
        let [tops, total] = [(); 2].map(|()| self.code.copy_of(Arg::ZERO, &Kind::Number));
        let each_die = self.code.begin_times(count);
        let (again, stands) = self.code.begin_loop(LoopKind::SurelyEnds);
        let (face, joins) = (self.throw(dice), self.code.label());
        let code = &mut self.code;
        code.branch(face, Cmp::Lt, top, joins);
        code.branch(Arg::Reg(tops), Cmp::Lt, n, joins);
        if drops {
            code.update(total, Func::Add, &[Arg::Reg(total), top]);
        }
        code.jump(again);
        code.place(joins);
        code.update(pool, Func::Insert, &[Arg::Reg(pool), face, Arg::ONE]);
        code.branch(face, Cmp::Lt, top, stands);
        code.update(tops, Func::Add, &[Arg::Reg(tops), Arg::ONE]);
        code.end_loop((again, stands));
        code.end_loop(each_die);
        let mut kept = self.end_of(Arg::Reg(pool), keep, bag);
        if drops {
            kept = self.code.compute(Func::Minus, &[Arg::Reg(pool), kept], bag);
        }
        let sum = self.number(Func::Sum, &[kept]);
        self.number(Func::Add, &[Arg::Reg(total), sum])
    }

    fn throw(&mut self, dice: Dice) -> Arg {
        let (lowest, gap) = match dice.reroll {
            Some(Reroll { from, to, once: false }) if from == dice.low => (to + 1, 0),
            Some(Reroll { from, to, once: false }) => (dice.low, to - from + 1),
            _ => (dice.low, 0),
        };
        let (faces, face) =
            ([self.whole(lowest), self.whole(dice.high - gap)], self.code.register(&Kind::Number));
        self.code.emit(Op::Die, &[face], &faces);
        if let Some(reroll) = dice.reroll.filter(|reroll| reroll.once || gap > 0) {
            let (stands, [from, to, gap]) =
                (self.code.label(), [reroll.from, reroll.to, gap].map(|n| self.whole(n)));
            self.code.branch(Arg::Reg(face), Cmp::Lt, from, stands);
            if reroll.once {
                self.code.branch(Arg::Reg(face), Cmp::Gt, to, stands);
                self.code.emit(Op::Die, &[face], &faces);
            } else {
                self.code.update(face, Func::Add, &[Arg::Reg(face), gap]);
            }
            self.code.place(stands);
        }
        match dice.at_least.map(|least| self.whole(least)) {
            Some(least) => self.number(Func::Max, &[Arg::Reg(face), least]),
            None => Arg::Reg(face),
        }
    }
}
