//! Numbering the weights on edges, so that each is stored once.

use std::rc::Rc;

use foldhash::HashMap;

use crate::{Odds, Via};

/// A factor is known by its address, which the list's copy keeps alive.
type ViaKey = (Odds, i64, usize);

#[derive(Default)]
pub struct ViaNumbers {
    known: HashMap<ViaKey, u32>,
    last: Option<(ViaKey, u32)>,
}

impl ViaNumbers {
    /// Its place in `list`, where it is added if it is new.
    #[inline]
    pub fn of<W>(&mut self, via: Via<W>, list: &mut Vec<Via<W>>) -> u32 {
        let address = via.factor.as_ref().map_or(0, |factor| Rc::as_ptr(factor).addr());
        let key = (via.odds, via.shift, address);
        if let Some((_, index)) = self.last.filter(|last| last.0 == key) {
            return index;
        }
        let index = *self.known.entry(key).or_insert_with(|| {
            list.push(via);
            list.len() as u32 - 1
        });
        self.last = Some((key, index));
        index
    }
}
