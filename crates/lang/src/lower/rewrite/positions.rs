//! Reads of a random list at known positions, which never need the whole of it.

use std::ops::RangeInclusive;

use foldhash::{HashMap, HashSet};

use super::build::{Maker, pattern, take_child};
use super::changed;
use crate::lower::facts::{Facts, is_shuffle, mentions};
use crate::lower::place::simple_assignment;
use crate::tree::{Builtin, Change, Expr, Kind, Node, Pattern, Program, VarId};
use crate::walk::evaluated_once;

pub fn resolve(program: &Program) -> Program {
    let facts = Facts::of(program);
    let known = Known::of(&facts);
    let mut decks = HashMap::default();
    changed(&facts, |old, new, maker| {
        if let Some((var, _)) = simple_assignment(old).filter(|(var, _)| known.dealt.contains(var))
        {
            let (deck, declaration) = Deck::of(var, take_child(new, 0), maker);
            decks.insert(var, deck);
            *new = declaration;
        } else if let Node::Apply(builtin, args) = &old.node
            && let Some(first) = args.first()
        {
            if let Node::Var(var) = first.node
                && let Some(deck) = decks.get(&var)
            {
                *new = deck.read(*builtin, known.positions(old), maker);
            } else if let Some(ranked) = known.by_rank(old, new, maker) {
                *new = ranked;
            } else if let Some(compared) = known.item_by_item(old, new, maker) {
                *new = compared;
            }
        }
    })
}

struct Known<'a> {
    facts: &'a Facts<'a>,
    globals: Vec<Option<i64>>,
    wholes: HashMap<VarId, i64>,
    pools: HashMap<VarId, Pool>,
    /// Shuffles and lists of dice.
    piles: HashSet<VarId>,
    /// Shuffles that are only cut into hands.
    dealt: HashSet<VarId>,
}

/// A pool or hand of known size, or the sorted list of one.
#[derive(Clone, Copy)]
struct Pool {
    size: i64,
    descending: bool,
}

impl<'a> Known<'a> {
    fn of(facts: &'a Facts<'a>) -> Known<'a> {
        let (wholes, pools, piles, dealt) = Default::default();
        let mut known = Known { facts, globals: Vec::new(), wholes, pools, piles, dealt };
        for global in &facts.program.globals {
            known.globals.push(known.whole(&global.value));
        }
        let lets = facts.program.all().filter_map(simple_assignment);
        for (var, value) in lets.filter(|(var, _)| !facts.is_mutable(*var)) {
            known.wholes.extend(known.whole(value).map(|whole| (var, whole)));
            known.pools.extend(known.pool(value).map(|pool| (var, pool)));
            if is_shuffle(value) || facts.as_dice(value).is_some() {
                known.piles.insert(var);
            }
        }
        // With choices, a shuffle that is still in use is refused.
        for block in facts.program.all().filter(|_| facts.program.goal.is_none()) {
            let Node::Block(parts) = &block.node else { continue };
            for (index, part) in parts.iter().enumerate() {
                if let Some((var, value)) = simple_assignment(part)
                    && is_shuffle(value)
                    && known.piles.contains(&var)
                    && known.is_cut_into_hands(var, &parts[index + 1..])
                {
                    known.dealt.insert(var);
                }
            }
        }
        known
    }

    fn whole(&self, expr: &Expr) -> Option<i64> {
        match &expr.node {
            Node::Number(number) => number.as_whole(),
            Node::Global(global) => *self.globals.get(*global)?,
            Node::Var(var) => self.wholes.get(var).copied(),
            Node::Apply(Builtin::Size, args) if matches!(args[0].node, Node::Var(_)) => {
                Some(self.pool(&args[0])?.size)
            }
            Node::Apply(builtin, args) if let [a, b] = &args[..] => {
                let (a, b) = (self.whole(a)?, self.whole(b)?);
                match builtin {
                    Builtin::Add => a.checked_add(b),
                    Builtin::Sub => a.checked_sub(b),
                    Builtin::Mul => a.checked_mul(b),
                    Builtin::FloorDiv if b > 0 => Some(a.div_euclid(b)),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    fn pool(&self, expr: &Expr) -> Option<Pool> {
        let of_size = |count: &Expr| Some(Pool { size: self.whole(count)?, descending: false });
        match &expr.node {
            Node::Var(var) => self.pools.get(var).copied(),
            Node::Roll(count, _) => of_size(count),
            Node::Change(Change::DrawMany, _, args) => of_size(&args[0]),
            Node::Apply(Builtin::Sorted, args) => {
                self.pool(&args[0]).map(|pool| Pool { descending: false, ..pool })
            }
            Node::Apply(Builtin::Reverse, args) => {
                self.pool(&args[0]).map(|pool| Pool { descending: !pool.descending, ..pool })
            }
            _ => None,
        }
    }

    /// What an index or a slice reads, if that is known and is something.
    fn positions(&self, read: &Expr) -> Option<RangeInclusive<i64>> {
        let Node::Apply(Builtin::Index | Builtin::Slice, args) = &read.node else { return None };
        let (first, last) = (self.whole(&args[1])?, self.whole(args.last()?)?);
        (0 <= first && first <= last && last < i64::MAX).then_some(first..=last)
    }

    /// Whether some reads are slices, and none can come to a position that another has.
    fn is_cut_into_hands(&self, pile: VarId, later: &[Expr]) -> bool {
        let reads = |part: &&Expr| match &part.node {
            Node::Apply(_, args) => args
                .first()
                .is_some_and(|first| matches!(first.node, Node::Var(var) if var == pile)),
            _ => false,
        };
        let hands = evaluated_once(later).filter(reads).filter_map(|read| self.positions(read));
        let mut hands: Vec<_> = hands.collect();
        hands.sort_by_key(|hand| *hand.start());
        hands.len() == later.iter().map(|part| mentions(part, pile)).sum::<usize>()
            && hands.iter().any(|hand| hand.start() < hand.end())
            && hands.is_sorted_by(|a, b| a.end() < b.start())
    }

    /// `sorted(pool)[k]` as the highest of the lowest `k + 1`, and a slice likewise.
    fn by_rank(&self, old: &Expr, new: &mut Expr, maker: &Maker) -> Option<Expr> {
        let (positions, list) = (self.positions(old)?, old.children()[0]);
        let Pool { size, descending } =
            self.pool(list).filter(|pool| *positions.end() < pool.size)?;
        let (mut below, mut above) = (*positions.start(), size - 1 - positions.end());
        if descending {
            std::mem::swap(&mut below, &mut above);
        }
        let (outer, count, inner, extreme) = match below <= above {
            true => (Builtin::Lowest, size - above, Builtin::Highest, Builtin::Greatest),
            false => (Builtin::Highest, size - below, Builtin::Lowest, Builtin::Least),
        };
        let bag = list.kind.as_bag();
        let window = maker.apply(outer, [take_child(new, 0), maker.whole(count)], &bag);
        if matches!(old.node, Node::Apply(Builtin::Index, _)) {
            return Some(maker.apply(extreme, [window], &old.kind));
        }
        let kept = maker.apply(inner, [window, maker.whole(size - below - above)], &bag);
        let sorted = maker.apply(Builtin::Sorted, [kept], &old.kind);
        Some(if descending { maker.apply(Builtin::Reverse, [sorted], &old.kind) } else { sorted })
    }

    /// `pile == list` as a loop, which lets each item be forgotten once it is compared.
    fn item_by_item(&self, old: &Expr, new: &mut Expr, maker: &mut Maker) -> Option<Expr> {
        let Node::Apply(builtin @ (Builtin::Eq | Builtin::Ne), sides) = &old.node else {
            return None;
        };
        let pile = |side: &Expr| match side.node {
            Node::Var(var) => Some(var).filter(|var| self.piles.contains(var)),
            _ => None,
        };
        let (side, pile) = (0..2).find_map(|side| Some((side, pile(&sides[side])?)))?;
        if sides[0].kind != sides[1].kind || !self.facts.is_pure(&sides[1 - side]) {
            return None;
        }
        let (other, at) = (maker.variable("", &sides[0].kind), maker.variable("", &Kind::Number));
        let test = |[a, b]: [Expr; 2]| maker.apply(Builtin::Eq, [a, b], &Kind::Bool);
        let item = |list| {
            maker.apply(Builtin::Index, [maker.read(list), maker.read(at)], sides[0].kind.item())
        };
        let last = maker.apply(
            Builtin::Sub,
            [maker.size(maker.read(other)), maker.whole(1)],
            &Kind::Number,
        );
        let each = maker.each(
            test([pile, other].map(item)),
            pattern(at),
            maker.range(maker.whole(0), last),
        );
        let [same_size, same_items, no] = [
            test([pile, other].map(|list| maker.size(maker.read(list)))),
            maker.apply(Builtin::All, [each], &Kind::Bool),
            maker.make(Node::Bool(false), &Kind::Bool),
        ]
        .map(Box::new);
        let mut result = maker.make(Node::If(same_size, same_items, no), &Kind::Bool);
        if *builtin == Builtin::Ne {
            result = maker.apply(Builtin::Not, [result], &Kind::Bool);
        }
        Some(maker.block(vec![maker.store(other, take_child(new, 1 - side)), result]))
    }
}

/// What stands for a shuffle that is only cut into hands: each is drawn when it is read.
struct Deck {
    cards: VarId,
    size: VarId,
}

impl Deck {
    fn of(pile: VarId, mut shuffle: Expr, maker: &mut Maker) -> (Deck, Expr) {
        let (name, bag) = (maker.variables[pile.0].name.clone(), shuffle.kind.as_bag());
        let [all, cards] = [(); 2].map(|()| maker.variable(&name, &bag));
        let size = maker.variable("", &Kind::Number);
        let items =
            maker.apply(Builtin::BagOfItems, [take_child(&mut shuffle, 0), maker.whole(1)], &bag);
        let declarations = vec![
            maker.store(all, items),
            maker.store(size, maker.size(maker.read(all))),
            maker.store(cards, maker.read(all)),
        ];
        (Deck { cards, size }, maker.block(declarations))
    }

    fn read(
        &self,
        builtin: Builtin,
        positions: Option<RangeInclusive<i64>>,
        maker: &Maker,
    ) -> Expr {
        let (first, last) =
            positions.expect("every read of a deck is at known positions").into_inner();
        // Reading past the end is still a fault.
        let places = maker.range(maker.whole(1), maker.read(self.size));
        let check = maker.apply(Builtin::Index, [places, maker.whole(last)], &Kind::Number);
        let card = maker.change(
            Change::Draw,
            self.cards,
            Vec::new(),
            maker.variables[self.cards.0].kind.item(),
        );
        let hand = match builtin {
            Builtin::Index => card,
            _ => maker.each(
                card,
                Pattern::Ignore,
                maker.range(maker.whole(first), maker.whole(last)),
            ),
        };
        maker.block(vec![check, hand])
    }
}
