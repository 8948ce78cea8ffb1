//! Arithmetic on tuples and records of numbers, part by part.

use oddsmith_engine::ir::{Arg, Kind};
use oddsmith_engine::runtime::Func;

use super::Lowering;
use super::expr::func_of;
use crate::tree::Builtin;

impl Lowering<'_> {
    /// An operator whose result is of this kind. A number goes with every part of a tuple.
    pub(super) fn part_by_part(
        &mut self,
        builtin: Builtin,
        operands: &[(Arg, &Kind)],
        kind: &Kind,
    ) -> Arg {
        let Kind::Tuple(kinds) = kind else {
            return match *operands {
                [(a, _), (b, _)] => self.apply(func_of(builtin, kind), &[a, b], kind),
                _ => self.number(Func::Sub, &[Arg::ZERO, operands[0].0]),
            };
        };
        let mut parts = Vec::new();
        for (index, kind) in kinds.iter().enumerate() {
            let mut own = operands.to_vec();
            for (value, of) in own.iter_mut().filter(|operand| matches!(operand.1, Kind::Tuple(_)))
            {
                (*value, *of) = (self.field(*value, index, of.part(index)), of.part(index));
            }
            parts.push(self.part_by_part(builtin, &own, kind));
        }
        self.apply(Func::List, &parts, kind)
    }

    pub(super) fn sum_of_tuples(&mut self, items: Arg, of: &Kind, kind: &Kind) -> Arg {
        let list = self.apply(Func::Sorted, &[items], &of.as_list());
        self.sum_at(list, of.item(), &[], kind)
    }

    /// The sum of what each item has at the end of a path.
    fn sum_at(&mut self, list: Arg, item: &Kind, path: &[usize], kind: &Kind) -> Arg {
        if let Kind::Tuple(kinds) = kind {
            let parts = kinds
                .iter()
                .enumerate()
                .map(|(index, kind)| self.sum_at(list, item, &[path, &[index]].concat(), kind));
            let parts: Vec<Arg> = parts.collect();
            return self.apply(Func::List, &parts, kind);
        }
        let sum = self.code.copy_of(Arg::ZERO, kind);
        let (labels, [each, _]) = self.code.begin_each(list, item);
        let (term, _) = path.iter().fold((Arg::Reg(each), item), |(value, of), &index| {
            (self.field(value, index, of.part(index)), of.part(index))
        });
        self.code.update(sum, Func::Add, &[Arg::Reg(sum), term]);
        self.code.end_loop(labels);
        Arg::Reg(sum)
    }
}
