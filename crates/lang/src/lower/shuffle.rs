//! Shuffled lists and lists of dice, dealt item by item as they are read.

use super::Lowering;
use super::builder::Exits;
use super::control::Body;
use super::facts::{is_shuffle, mentions};
use super::pile_reads::{is_var, reads};
use super::place::{simple_assignment, simple_variable};
use crate::ir::{Arg, LoopKind, Op, Reg};
use crate::runtime::{Cmp, Func, Need};
use crate::tree::{Builtin, Change, Expr, Kind, Node, Pattern, VarId};
use crate::walk::evaluated_once;

/// A random list of which only what has been read is decided.
#[derive(Clone)]
pub struct Pile {
    /// The bag of items that have no place yet.
    undealt: Reg,
    item: Kind,
    /// For a list of dice, whose bag holds only zeros: the die's place in [`Lowering::dice`].
    die: Option<usize>,
    /// For a pile that is read by position; one that is only popped or gone through needs none.
    places: Option<Places>,
}

#[derive(Clone, Copy)]
struct Places {
    items: Reg,
    /// Whether each position has been dealt.
    dealt: Reg,
    /// If every read is at a loop's counter plus a constant: the counter, and the least constant.
    /// What lies behind that is never read again.
    window: Option<(VarId, i64)>,
}

impl<'a> Lowering<'a> {
    /// A whole shuffled list.
    pub(super) fn shuffled(&mut self, items: &'a Expr, kind: &Kind) -> Arg {
        let pile = self.pile_of(items);
        self.stretch(|this| {
            let empty = this.produce(Op::Orders, &[Arg::Reg(pile.undealt)], kind, false);
            let list = this.hidden(empty, kind);
            this.deal_all(&pile, &mut |this, item, _| {
                this.update(list, Func::Push, &[Arg::Reg(list), item, Arg::Const(1)])
            });
            Arg::Reg(list)
        })
    }

    /// Lowers `let pile = shuffle(…)` or `[d6 for …]` if `later` never needs the whole list.
    pub(super) fn let_pile(&mut self, statement: &'a Expr, later: &'a [Expr]) -> bool {
        let Some((var, value)) = simple_assignment(statement) else { return false };
        let dice = self.dice_that_can_wait(value);
        if dice.is_none() && !is_shuffle(value) {
            return false;
        }
        let all: usize = later.iter().map(|part| mentions(part, var)).sum();
        let reads = reads(var, later);
        let loops_over =
            |part: &Expr| part.gone_through().is_some_and(|(_, items)| is_var(items, var));
        let in_order = self.facts.stores(var) == 1 + reads.pops
            && (all == reads.sizes + reads.pops
                || all == 1 && evaluated_once(later).any(loops_over));
        let by_position =
            !self.facts.is_mutable(var) && all == reads.sizes + reads.indexes.len() + reads.slices;
        if !in_order && !by_position {
            return false;
        }
        let outer = std::mem::replace(&mut self.span, value.span);
        let mut pile = match dice {
            Some((range, die)) => self.pile_of_dice(range, die),
            None => self.pile_of(value.children()[0]),
        };
        if !in_order {
            let (size, empty) = (self.size_of(pile.undealt), self.empty(false));
            let blank = self.compute(Func::Push, &[empty, Arg::Const(0), size], &value.kind);
            let (items, dealt) = (self.hidden(blank, &value.kind), self.hidden(blank, &value.kind));
            pile.places =
                Some(Places { items, dealt, window: reads.window(var, later, &self.facts) });
        }
        self.unit.scope.piles.insert(var, pile);
        self.span = outer;
        true
    }

    /// The value of an expression that reads a pile, if it is one.
    pub(super) fn read_of_pile(&mut self, expr: &'a Expr) -> Option<Arg> {
        let var = match &expr.node {
            Node::Change(Change::Pop, place, _) => place.var,
            Node::Apply(Builtin::Size | Builtin::Index | Builtin::Slice, args)
                if let Node::Var(var) = args[0].node =>
            {
                var
            }
            _ => return None,
        };
        let pile = self.unit.scope.piles.get(&var)?.clone();
        Some(match (&expr.node, pile.places) {
            (Node::Apply(Builtin::Index, args), Some(places)) => {
                let index = self.value(&args[1]);
                self.reveal(&pile, places, index)
            }
            (Node::Apply(Builtin::Slice, args), Some(places)) => {
                let (ends, empty) = (self.values(&args[1..]), self.empty(false));
                ends.iter().for_each(|&end| self.require(Need::RangeEnd, end));
                let list = self.copy_of(empty, &expr.kind);
                self.count_up(ends[0], ends[1], &mut |this, index, _| {
                    let item = this.reveal(&pile, places, index);
                    this.update(list, Func::Push, &[Arg::Reg(list), item, Arg::Const(1)]);
                });
                Arg::Reg(list)
            }
            (Node::Apply(..), places) => {
                self.size_of(places.map_or(pile.undealt, |places| places.dealt))
            }
            _ => {
                let size = self.size_of(pile.undealt);
                self.require(Need::Item, size);
                self.deal(&pile)
            }
        })
    }

    /// Goes through a shuffle, dealing each item as its turn comes.
    pub(super) fn each_of_pile(
        &mut self,
        pattern: &'a Pattern,
        items: &'a Expr,
        body: Body<'_, 'a>,
    ) -> bool {
        let pile = match &items.node {
            Node::Apply(Builtin::Shuffle, items) => self.pile_of(&items[0]),
            Node::Var(var) if let Some(pile) = self.unit.scope.piles.get(var) => pile.clone(),
            _ if let Some((range, die)) = self.dice_that_can_wait(items) => {
                self.pile_of_dice(range, die)
            }
            _ => return false,
        };
        self.deal_all(&pile, &mut |this, item, exits| {
            this.store(pattern, item);
            body(this, exits);
        });
        true
    }

    /// Ends a turn of a counting loop, blanking the positions of piles that it has left behind.
    pub(super) fn forget_behind(&mut self, pattern: &Pattern, counter: Arg, exits: Exits) {
        self.place(exits.next_turn);
        let mut piles: Vec<Places> =
            self.unit.scope.piles.values().filter_map(|pile| pile.places).collect();
        piles.sort_by_key(|places| places.items);
        for places in piles {
            let Some((_, offset)) =
                places.window.filter(|window| Some(window.0) == simple_variable(pattern))
            else {
                continue;
            };
            let (index, size) =
                (self.number(Func::Add, counter, Arg::Const(offset)), self.size_of(places.dealt));
            let outside = self.label();
            self.branch(index, Cmp::Lt, Arg::Const(0), outside);
            self.branch(index, Cmp::Ge, size, outside);
            for list in [places.items, places.dealt] {
                self.update(list, Func::SetIndex, &[Arg::Reg(list), index, Arg::Const(0)]);
            }
            self.place(outside);
        }
    }

    fn pile_of(&mut self, items: &'a Expr) -> Pile {
        let item = items.kind.item().clone();
        let (kind, items) = (Kind::Bag(Box::new(item.clone())), self.value(items));
        let bag = self.compute(Func::ToBag, &[items, Arg::Const(1)], &kind);
        Pile { undealt: self.hidden(bag, &kind), item, die: None, places: None }
    }

    /// The range and die of a list whose dice give the same whenever they are rolled.
    fn dice_that_can_wait(&self, list: &'a Expr) -> Option<(&'a Expr, &'a Expr)> {
        // Players see all that has been rolled, and a simulation gains nothing.
        let pays = self.style.solves && self.program.goal.is_none();
        self.facts
            .as_dice(list)
            .filter(|(_, die)| pays && !self.facts.reads_mutable(die) && !self.facts.is_open(die))
    }

    fn pile_of_dice(&mut self, range: &'a Expr, die: &'a Expr) -> Pile {
        let Node::Apply(_, ends) = &range.node else { unreachable!("a range has two ends") };
        let (count, none) = (self.size_of_range(ends), self.label());
        // If the die can fault, it does so here even if no item is ever read.
        self.branch(count, Cmp::Eq, Arg::Const(0), none);
        self.value(die);
        self.place(none);
        let (empty, kind) = (self.empty(true), range.kind.as_bag());
        let zeros = self.compute(Func::Insert, &[empty, Arg::Const(0), count], &kind);
        self.dice.push(die);
        let (undealt, item) = (self.copy_of(zeros, &kind), die.kind.clone());
        Pile { undealt, item, die: Some(self.dice.len() - 1), places: None }
    }

    /// A register for something that players must not be taken to know.
    fn hidden(&mut self, first: Arg, kind: &Kind) -> Reg {
        let reg = self.copy_of(first, kind);
        self.unit.unit.regs[reg as usize].shuffled = Some(self.span);
        reg
    }

    fn size_of(&mut self, items: Reg) -> Arg {
        self.compute(Func::Size, &[Arg::Reg(items)], &Kind::Number)
    }

    fn deal(&mut self, pile: &Pile) -> Arg {
        if let Some(die) = pile.die {
            let one_zero = [Arg::Reg(pile.undealt), Arg::Const(0), Arg::Const(1)];
            self.update(pile.undealt, Func::Remove, &one_zero);
            return self.value(self.dice[die]);
        }
        let item = self.register(&pile.item);
        self.emit(Op::Draw, &[item, pile.undealt], &[Arg::Reg(pile.undealt)]);
        Arg::Reg(item)
    }

    fn deal_all(&mut self, pile: &Pile, each: &mut dyn FnMut(&mut Self, Arg, Exits)) {
        self.repeat(LoopKind::Counted, |this, exits| {
            let size = this.size_of(pile.undealt);
            this.branch(size, Cmp::Eq, Arg::Const(0), exits.out);
            let item = this.deal(pile);
            each(this, item, exits);
            this.place(exits.next_turn);
        });
    }

    fn reveal(&mut self, pile: &Pile, places: Places, index: Arg) -> Arg {
        let (known, dealt) =
            (self.label(), self.apply(Func::Index, &[Arg::Reg(places.dealt), index], &Kind::Bool));
        self.branch(dealt, Cmp::Ne, Arg::Const(0), known);
        let item = self.deal(pile);
        for (list, value) in [(places.items, item), (places.dealt, Arg::Const(1))] {
            self.update(list, Func::SetIndex, &[Arg::Reg(list), index, value]);
        }
        self.place(known);
        self.compute(Func::Index, &[Arg::Reg(places.items), index], &pile.item)
    }
}
