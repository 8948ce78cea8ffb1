//! The operations. A comment that opens with a list in brackets gives the operands.

use std::sync::Arc;

use oddsmith_core::Ratio;

use super::{Kind, Reg, UnitId};
use crate::analysis::Range;
use crate::runtime::{Cmp, Fault, Func, Heap, Reading, Symmetry, Word};

#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    Apply(Func),
    /// Jumps if the comparison holds.
    Branch(Cmp),
    Jump,
    Head(Loop),
    /// `(list)`: gives its first item and the rest, or jumps if it is empty.
    Next,
    /// `(list)`: gives its last item and the rest. The list is not empty.
    Pop,
    /// `(items, start, arguments…)`: joins to `start` what the unit gives for each item and those
    /// arguments.
    Over {
        unit: UnitId,
        join: Join,
    },
    /// Adds this multiple of its argument to the tally.
    Tally(Ratio),
    /// `(value, coefficient, value, coefficient, …)`: what the goal's tally stands at, in a loop that
    /// play may stay in for ever. The coefficients are constants.
    Standing,
    /// Gives a bag in which cards that read alike are one card. Later operands are what the cards
    /// are tested against.
    Coarsen(Reading),
    /// Gives its arguments back with interchangeable values renamed in a standard order.
    Relabel(Arc<Symmetry>),
    /// `(bag, others…)`: gives the bag with one value in place of all that can be exchanged with it
    /// without changing the operands.
    Orbits(Arc<Symmetry>),
    /// `(list, lasts, now)`: gives the list with 0 for each item whose entry in `lasts` is no more
    /// than `now`.
    Forget,
    /// Begins a run of code without chance, and has its inputs as operands. The machine may go
    /// straight to the `Remember` of the same `id`, if it knows what that will be given.
    Recall {
        id: usize,
    },
    Remember {
        id: usize,
    },
    /// Plays merge here. A turn of a loop may be cut into stages at such places.
    Merge {
        begins_stage: bool,
    },
    /// `(low, high)`.
    Die,
    /// `(low, high, others…)`: a die that is only compared with the others, in these ways. One
    /// face stands for each run of faces that compare alike.
    DieAgainst(Arc<[Cmp]>),
    /// `(a, b)`: true with chance `a / b`.
    Coin,
    Pick,
    /// `(values, weights)`.
    PickWeighted,
    /// `(bag)`: gives an item and the bag without it.
    Draw,
    /// The same for a bag that is held as a count of each of these items.
    Urn(Vec<Word>),
    /// `(bag, count)`: gives a bag of so many items, and the bag without them. There are enough.
    Hand,
    /// `(bag)`: gives its items as a list in random order.
    Shuffle,
    /// `(bag)`: refuses to go on if the orders of its items cannot all be held.
    Orders,
    /// `(count, source…)`: begins a walk through so many dice. Gives the list of their faces,
    /// ascending, and in a simulation the dice themselves. The walk is `itemwise` unless it asks
    /// which dice are alike.
    Faces {
        source: Source,
        itemwise: bool,
    },
    /// `(face, left, dice, source…)`: how many of the dice that are left show this face.
    Deal {
        source: Source,
        descending: bool,
    },
    /// `(face, left, here, later)`: how many of so many cards are among the `here` of this face,
    /// when there are `later` others.
    Share,
    /// `(count, source…)`: gives the bag of so many dice.
    Roll(Source),
    /// `(count, skipped, kept, source…)`: one number from a pool of dice. With `times`, that
    /// multiple of it goes to the tally instead of a register.
    Total {
        source: Source,
        fold: Fold,
        times: Option<i64>,
    },
    /// With `times`, as for `Total`.
    Call {
        unit: UnitId,
        times: Option<i64>,
    },
    /// Picks from a list. `id` is the same in every slice of the model. A second argument is what
    /// the options were made of, and is only there to be shown.
    Choose {
        id: usize,
        opponent: bool,
    },
    /// `(options, state…)`: takes what the solved strategy takes.
    Follow {
        id: usize,
    },
    /// Counts its arguments, which are like those of the model's `End`, towards long-run shares.
    Yield,
    /// Ends the unit with its arguments. Those of the model are a kind's number and a value, for
    /// each output.
    End,
    /// Ends the unit with the tally as its value.
    EndWithTally,
    /// An end that another solve accounts for.
    EndElsewhere,
    Discard,
    /// A fault of the model.
    Fail(Arc<Complaint>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Complaint {
    /// `{}` in it stands for the argument.
    pub message: String,
    pub help: Option<String>,
    /// The kind of the argument, if there is one.
    pub kind: Kind,
    /// Whether the model asks for this check itself.
    pub is_assertion: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Loop {
    pub kind: LoopKind,
    /// What is known of the registers that live across the head.
    pub at_head: Vec<(Reg, Range)>,
    /// Those of them that have only so many values whenever the body is begun.
    pub bounded: Vec<Reg>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopKind {
    /// It takes only so many turns.
    Counted,
    /// It can take any number of turns, and surely ends.
    Explosion,
    /// It surely ends; how many turns it can take is not known.
    SurelyEnds,
    Open,
}

/// What a pool's dice are, and so what its last operands mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// `(low, high)`.
    Uniform,
    /// The unit's arguments.
    Unit(UnitId),
}

/// How the results of an [`Op::Over`] are put together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Join {
    Add,
    Min,
    Max,
    /// The unit gives an item and how many copies of it join a list or bag.
    Items,
}

/// Results above a cap are as good as the cap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fold {
    Sum,
    KeptSum,
    LargestSet { cap: u64 },
    LongestStraight { cap: u64 },
}

impl Complaint {
    pub fn fault(&self, shown: Option<Word>, heap: &Heap) -> Fault {
        let message = match shown.map(|word| heap.value(word, &self.kind)) {
            Some(Ok(value)) => self.message.replacen("{}", &value.to_string(), 1),
            Some(Err(fault)) => return fault,
            None => self.message.clone(),
        };
        Fault::new(message, self.help.as_deref())
    }
}

impl Op {
    pub fn head(kind: LoopKind) -> Op {
        Op::Head(Loop { kind, at_head: Vec::new(), bounded: Vec::new() })
    }

    /// The unit that it runs.
    pub fn unit(&self) -> Option<UnitId> {
        match *self {
            Op::Call { unit, .. }
            | Op::Over { unit, .. }
            | Op::Faces { source: Source::Unit(unit), .. }
            | Op::Deal { source: Source::Unit(unit), .. }
            | Op::Total { source: Source::Unit(unit), .. }
            | Op::Roll(Source::Unit(unit)) => Some(unit),
            _ => None,
        }
    }

    pub fn unit_mut(&mut self) -> Option<&mut UnitId> {
        match self {
            Op::Call { unit, .. }
            | Op::Over { unit, .. }
            | Op::Faces { source: Source::Unit(unit), .. }
            | Op::Deal { source: Source::Unit(unit), .. }
            | Op::Total { source: Source::Unit(unit), .. }
            | Op::Roll(Source::Unit(unit)) => Some(unit),
            _ => None,
        }
    }
}
