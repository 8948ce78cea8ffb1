//! Forgetting what nothing reads: the order of a random list, and parts of cards.

use foldhash::HashSet;

use super::build::{Maker, list_of, pattern, take, take_child};
use super::changed;
use super::demand::{Demands, field};
use crate::lower::facts::{Facts, is_shuffle, repeated};
use crate::lower::place::simple_assignment;
use crate::tree::{Builtin, Change, Expr, Kind, Node, Pattern, Program, VarId};

pub fn forget(program: &Program) -> Program {
    let facts = Facts::of(program);
    let demands = Demands::of(&facts);
    let drawn_from = |expr: &Expr| match &expr.node {
        Node::Change(Change::Draw | Change::DrawMany, deck, _) => Some(deck.var),
        _ => None,
    };
    let decks: HashSet<VarId> = program.all().filter_map(drawn_from).collect();
    // A strategy shows whole cards, and a shuffle may be what a model with choices is refused for.
    let free = program.goal.is_none();
    changed(&facts, |old, new, maker| {
        let fills_deck = simple_assignment(old).is_some_and(|(var, _)| decks.contains(&var));
        if free && (is_shuffle(old) || fills_deck) {
            let fields = demands.on(old.children()[0]).fields;
            blank(new.parts_mut().1.swap_remove(0), fields, maker);
        }
        if demands.on(old).order || demands.is_folded(old) && repeated(old).is_some() {
            return;
        }
        let bag = old.kind.as_bag();
        let unordered = match repeated(old) {
            _ if is_shuffle(old) && free => take_child(new, 0),
            _ if matches!(old.node, Node::Apply(Builtin::Reverse, _)) => {
                return *new = take_child(new, 0);
            }
            Some((_, Expr { node: Node::Change(Change::Draw, deck, _), .. }))
                if deck.path.is_empty() =>
            {
                maker.change(Change::DrawMany, deck.var, vec![maker.size(take_child(new, 0))], &bag)
            }
            Some(_) if facts.as_dice(old).is_some() => {
                let (count, die) = (maker.size(take_child(new, 0)), take_child(new, 1));
                maker.make(Node::Roll(Box::new(count), Box::new(die)), &bag)
            }
            _ => return,
        };
        *new = maker.apply(Builtin::Sorted, [unordered], &old.kind);
    })
}

/// Makes a bag of the cards in which each part that is not among `fields` is the same.
fn blank(cards: &mut Expr, fields: u64, maker: &mut Maker) {
    let kind = cards.kind.item().clone();
    let Kind::Tuple(parts) = &kind else { return };
    let blank_of = |(index, kind): (usize, &Kind)| match kind {
        _ if fields & field(index) != 0 => None,
        Kind::Number => Some(maker.whole(0)),
        Kind::Bool => Some(maker.make(Node::Bool(false), kind)),
        Kind::Label => Some(maker.make(Node::Label(String::new()), kind)),
        _ => None,
    };
    let blanks: Vec<Option<Expr>> = parts.iter().enumerate().map(blank_of).collect();
    if blanks.iter().all(Option::is_none) {
        return;
    }
    let bag = cards.kind.as_bag();
    let [card, copies, blanked] = [&kind, &Kind::Number, &bag].map(|kind| maker.variable("", kind));
    let part = |(index, blank): (usize, Option<Expr>)| {
        blank.unwrap_or_else(|| {
            maker.apply(Builtin::Field(index), [maker.read(card)], &parts[index])
        })
    };
    let plain = maker.make(
        Node::Apply(Builtin::Tuple, blanks.into_iter().enumerate().map(part).collect()),
        &kind,
    );
    let add = maker.change(Change::Add, blanked, vec![plain, maker.read(copies)], &Kind::Nothing);
    let pairs = list_of(&Kind::Tuple(vec![kind.clone(), Kind::Number]));
    let counts = maker.apply(Builtin::Counts, [take(cards)], &pairs);
    let each = Node::For(
        Pattern::Tuple(vec![pattern(card), pattern(copies)]),
        Box::new(counts),
        Box::new(add),
    );
    *cards = maker.block(vec![
        maker.store(blanked, maker.apply(Builtin::BagOfCounts, [], &bag)),
        maker.make(each, &Kind::Nothing),
        maker.read(blanked),
    ]);
}
