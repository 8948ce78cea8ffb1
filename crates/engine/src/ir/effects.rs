//! What an operation may do besides giving its results. Whether an instruction may be moved or
//! removed is asked of this table and of nothing else.

use std::ops::BitOr;

use super::{LoopKind, Op};
use crate::runtime::Func;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effects(u8);

impl Effects {
    pub const NONE: Effects = Effects(0);
    /// Overflow and limits do not count: they need not be reported of a value that nothing reads.
    pub const FAULTS: Effects = Effects(1);
    pub const MAY_NOT_END: Effects = Effects(2);
    pub const ROLLS: Effects = Effects(4);
    pub const OBSERVES: Effects = Effects(8);
    pub const CHOOSES: Effects = Effects(16);
    pub const TALLIES: Effects = Effects(32);
    pub const YIELDS: Effects = Effects(64);
    pub const ENDS: Effects = Effects(128);
    /// The ways in which play may not get past an instruction.
    pub const STOPS: Effects = Effects(1 | 2 | 8);
    pub const ALL: Effects = Effects(u8::MAX);

    pub fn any(self, of: Effects) -> bool {
        self.0 & of.0 != 0
    }

    /// Whether it has no effect but these.
    pub fn within(self, allowed: Effects) -> bool {
        self.without(allowed) == Effects::NONE
    }

    pub fn without(self, others: Effects) -> Effects {
        Effects(self.0 & !others.0)
    }
}

impl BitOr for Effects {
    type Output = Effects;

    fn bitor(self, other: Effects) -> Effects {
        Effects(self.0 | other.0)
    }
}

impl Op {
    /// The most that it can do, whatever its operands are.
    pub fn effects(&self) -> Effects {
        use Effects as E;
        let unit = E::ROLLS | E::STOPS;
        match self {
            Op::Apply(func) if func.may_fault() => E::FAULTS,
            Op::Apply(_) | Op::Branch(_) | Op::Jump | Op::Next | Op::Pop => E::NONE,
            Op::Coarsen(_) | Op::Relabel(_) | Op::Orders | Op::Follow { .. } => E::NONE,
            Op::Orbits(_) | Op::Forget | Op::Merge { .. } => E::NONE,
            Op::Recall { .. } | Op::Remember { .. } => E::NONE,
            Op::Head(head) if head.kind == LoopKind::Open => E::MAY_NOT_END,
            Op::Head(_) => E::NONE,
            Op::Tally(_) | Op::Standing => E::TALLIES,
            Op::Die | Op::DieAgainst(_) | Op::Hand | Op::Shuffle | Op::Deal { .. } | Op::Share => {
                E::ROLLS
            }
            Op::Coin | Op::Pick | Op::PickWeighted | Op::Draw | Op::Urn(_) => E::ROLLS | E::FAULTS,
            Op::Total { times: Some(_), .. } | Op::Call { times: Some(_), .. } => unit | E::TALLIES,
            Op::Roll(_)
            | Op::Total { .. }
            | Op::Call { .. }
            | Op::Over { .. }
            | Op::Faces { .. } => unit,
            Op::Choose { .. } => E::CHOOSES | E::FAULTS,
            Op::Yield => E::YIELDS,
            Op::End | Op::EndWithTally | Op::EndElsewhere => E::ENDS,
            Op::Discard => E::OBSERVES | E::ENDS,
            Op::Fail(_) => E::FAULTS | E::ENDS,
        }
    }
}

impl Func {
    /// The others may count on a [`Func::Require`] before them for their counts and sizes.
    fn may_fault(self) -> bool {
        use Func::*;
        matches!(self, Div | FloorDiv | Rem | Pow | Require(_) | Index | SetIndex | Slice)
            || matches!(self, Remove | Minus)
    }
}
