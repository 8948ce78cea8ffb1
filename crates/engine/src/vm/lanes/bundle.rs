//! Plays that are at the same instruction, with a column of values for each slot of the frame.

use std::cell::Cell;

use crate::runtime::Word;
use crate::vm::Slot;

pub const LANES: usize = 128;

type Column = [Word; LANES];

/// The columns that come after the frame's.
#[derive(Clone, Copy)]
pub enum Extra {
    /// The index of the state that the lane set out from.
    Source,
    /// The parts of its move so far. A factor is known by its number, and 0 is none.
    Num,
    Den,
    Shift,
    Factor,
}

impl Extra {
    const ALL: [Extra; 5] = [Extra::Source, Extra::Num, Extra::Den, Extra::Shift, Extra::Factor];
}

pub struct Bundle {
    pub at: usize,
    pub len: usize,
    /// How many ways the step has forked.
    pub width: u32,
    /// Whether the columns of shifts and of factors are in use.
    pub has_shift: bool,
    pub has_factor: bool,
    columns: Box<[Column]>,
}

impl Bundle {
    pub fn new(frame: &[Word]) -> Bundle {
        let words = frame.iter().copied().chain([0; Extra::ALL.len()]);
        let columns = words.map(|word| [word; LANES]).collect();
        Bundle { at: 0, len: 0, width: 1, has_shift: false, has_factor: false, columns }
    }

    #[inline(always)]
    pub fn slot_of(&self, extra: Extra) -> Slot {
        (self.columns.len() - 1 - extra as usize) as Slot
    }

    #[inline(always)]
    pub fn column(&self, slot: Slot) -> &[Word] {
        &self.columns[slot as usize][..self.len]
    }

    #[inline(always)]
    pub fn column_mut(&mut self, slot: Slot) -> &mut [Word] {
        &mut self.columns[slot as usize][..self.len]
    }

    /// Columns that may be the same one.
    #[inline(always)]
    pub fn cells<const N: usize>(&mut self, slots: [Slot; N]) -> [&[Cell<Word>]; N] {
        let cells = Cell::from_mut(self.columns.as_flattened_mut()).as_slice_of_cells();
        let mut columns = [&cells[..0]; N];
        for (column, slot) in columns.iter_mut().zip(slots) {
            *column = &cells[slot as usize * LANES..][..self.len];
        }
        columns
    }

    /// Sets a column from two others. None if any result is not sure to be right.
    #[inline(always)]
    pub fn compute(
        &mut self,
        slots: [Slot; 3],
        result: impl Fn(Word, Word) -> (Word, bool),
    ) -> Option<()> {
        let ([out, left, right], mut is_right) = (self.cells(slots), true);
        for ((out, a), b) in out.iter().zip(left).zip(right) {
            let (word, holds) = result(a.get(), b.get());
            out.set(word);
            is_right &= holds;
        }
        is_right.then_some(())
    }

    /// Becomes another bundle, as far as the `live` slots go.
    pub fn copy(&mut self, from: &Bundle, live: &[Slot]) {
        self.take_from(from, from.len, live, |to, from| to.copy_from_slice(&from[..to.len()]));
    }

    /// The same for these lanes of it.
    pub fn gather(&mut self, from: &Bundle, lanes: &[u8], live: &[Slot]) {
        self.take_from(from, lanes.len(), live, |to, from| {
            to.iter_mut().zip(lanes).for_each(|(to, &lane)| *to = from[usize::from(lane) % LANES]);
        });
    }

    #[inline(always)]
    fn take_from(
        &mut self,
        from: &Bundle,
        len: usize,
        live: &[Slot],
        fill: impl Fn(&mut [Word], &Column),
    ) {
        (self.at, self.len, self.width) = (from.at, len, from.width);
        (self.has_shift, self.has_factor) = (from.has_shift, from.has_factor);
        let mut take = |slot: Slot| fill(self.column_mut(slot), &from.columns[slot as usize]);
        for &slot in live {
            take(slot);
        }
        let is_used = [true, true, true, from.has_shift, from.has_factor];
        for (extra, is_used) in Extra::ALL.into_iter().zip(is_used) {
            if is_used {
                take(from.slot_of(extra));
            }
        }
    }

    /// Begins to use the column of shifts.
    pub fn use_shifts(&mut self) {
        if !std::mem::replace(&mut self.has_shift, true) {
            self.column_mut(self.slot_of(Extra::Shift)).fill(0);
        }
    }
}

/// Some lanes, by number.
pub struct Selection {
    lanes: [u8; LANES + 1],
    len: usize,
}

impl Selection {
    #[inline(always)]
    pub fn new() -> Selection {
        Selection { lanes: [0; LANES + 1], len: 0 }
    }

    /// Adds those of the first `count` lanes that pass a test, for which there is room.
    #[inline(always)]
    pub fn add(&mut self, count: usize, test: impl Fn(usize) -> bool) {
        let mut len = self.len;
        for lane in 0..count {
            self.lanes[len] = lane as u8;
            len += usize::from(test(lane));
        }
        self.len = len;
    }

    #[inline(always)]
    pub fn lanes(&self) -> &[u8] {
        &self.lanes[..self.len]
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
    }
}
