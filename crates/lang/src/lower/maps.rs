//! Maps, which are a list of keys and a list of values, and finding and pairing the items of lists.

use oddsmith_engine::ir::{Arg, Kind, LoopKind};
use oddsmith_engine::runtime::{Cmp, Func};

use super::Lowering;
use crate::tree::Fault;

const NO_KEY: Fault = Fault {
    message: "this map has no key {}",
    help: "check with `in` first, or write `get(m, key, otherwise)`",
};
const NO_ITEM: Fault = Fault { message: "{} is not in this list", help: "check with `in` first" };

impl Lowering<'_> {
    fn halves(&mut self, map: Arg, kind: &Kind) -> [Arg; 2] {
        [0, 1].map(|half| self.field(map, half, kind.part(half)))
    }

    pub(super) fn put(&mut self, map: Arg, key: Arg, value: Arg, kind: &Kind) -> Arg {
        let [keys, values] = self.halves(map, kind);
        let values = self.apply(Func::Put, &[values, value, keys, key], kind.part(1));
        let keys = self.apply(Func::WithKey, &[keys, key], kind.part(0));
        self.apply(Func::List, &[keys, values], kind)
    }

    pub(super) fn look_up(
        &mut self,
        map: Arg,
        key: Arg,
        otherwise: Option<Arg>,
        kind: &Kind,
    ) -> Arg {
        let ([keys, values], item) = (self.halves(map, kind), kind.part(1).item());
        let Some(otherwise) = otherwise else {
            let place = self.found(keys, key, kind.part(0).item(), NO_KEY);
            return self.code.compute(Func::Index, &[values, place], item);
        };
        let (place, done) = (self.number(Func::Find, &[keys, key]), self.code.label());
        let result = self.code.copy_of(otherwise, item);
        self.code.branch(place, Cmp::Lt, Arg::ZERO, done);
        self.code.update(result, Func::Index, &[values, place]);
        self.code.place(done);
        Arg::Reg(result)
    }

    pub(super) fn place_in_list(&mut self, list: Arg, item: Arg, kind: &Kind) -> Arg {
        self.found(list, item, kind, NO_ITEM)
    }

    fn found(&mut self, list: Arg, item: Arg, kind: &Kind, absent: Fault) -> Arg {
        let (place, present) = (self.number(Func::Find, &[list, item]), self.code.label());
        self.code.branch(place, Cmp::Ge, Arg::ZERO, present);
        self.fail(absent, Some(item), kind.clone());
        self.code.place(present);
        place
    }

    /// A list without an item, or a map without a key.
    pub(super) fn without(&mut self, whole: Arg, item: Arg, kind: &Kind) -> Arg {
        if !kind.is_map() {
            let place = self.found(whole, item, kind.item(), NO_ITEM);
            return self.apply(Func::RemoveAt, &[whole, place], kind);
        }
        let halves = self.halves(whole, kind);
        let place = self.found(halves[0], item, kind.part(0).item(), NO_KEY);
        let halves =
            [0, 1].map(|half| self.apply(Func::RemoveAt, &[halves[half], place], kind.part(half)));
        self.apply(Func::List, &halves, kind)
    }

    pub(super) fn zip(&mut self, first: Arg, second: Arg, kind: &Kind) -> Arg {
        let (sizes, empty) =
            ([first, second].map(|list| self.number(Func::Size, &[list])), self.empty(false));
        let (size, code) = (self.number(Func::Min, &sizes), &mut self.code);
        let (pairs, index) = (code.copy_of(empty, kind), code.copy_of(Arg::ZERO, &Kind::Number));
        let labels = code.begin_loop(LoopKind::Counted);
        code.branch(Arg::Reg(index), Cmp::Ge, size, labels.1);
        let items = [(first, 0), (second, 1)].map(|(list, side)| {
            code.compute(Func::Index, &[list, Arg::Reg(index)], kind.item().part(side))
        });
        let pair = code.compute(Func::List, &items, kind.item());
        code.update(pairs, Func::Push, &[Arg::Reg(pairs), pair, Arg::ONE]);
        code.update(index, Func::Add, &[Arg::Reg(index), Arg::ONE]);
        code.end_loop(labels);
        Arg::Reg(pairs)
    }
}
