//! The queue of a listing by levels.

use std::collections::BTreeMap;

use crate::Weight;

/// Mass waiting its turn, by level and then by rank. Each level has a table of pages, and a page
/// exists only where there is mass.
pub struct Agenda<W> {
    /// The table of each level that has one.
    levels: BTreeMap<i64, u32>,
    /// The level being emptied, and its table.
    level: i64,
    table: u32,
    /// No page of that table before this one has mass.
    cursor: usize,
    /// The ways a level can rise, each with the last level it was taken from and the table it led to.
    rises: Vec<Rise>,
    table_length: usize,
    /// The tables in a row: indices into `pages`, or `ABSENT`.
    tables: Vec<u32>,
    pages: Vec<Page<W>>,
    free_tables: Vec<u32>,
    free_pages: Vec<u32>,
}

struct Rise {
    by: i64,
    from: i64,
    table: u32,
}

struct Page<W> {
    /// A bit for each weight that is mass. The others are zero.
    used: u32,
    weights: [W; PAGE],
}

const PAGE: usize = 16;
const ABSENT: u32 = u32::MAX;

impl<W: Weight> Agenda<W> {
    /// Begins with all mass at one rank and level. `rises` are what [`Agenda::slot`] indexes.
    pub fn new(ranks: usize, rises: &[i64], rank: u32, level: i64) -> Agenda<W> {
        let mut agenda = Agenda {
            levels: BTreeMap::new(),
            level,
            table: 0,
            cursor: 0,
            rises: rises.iter().map(|&by| Rise { by, from: i64::MAX, table: 0 }).collect(),
            table_length: ranks.div_ceil(PAGE),
            tables: Vec::new(),
            pages: Vec::new(),
            free_tables: Vec::new(),
            free_pages: Vec::new(),
        };
        let table = agenda.table_of(level);
        *agenda.slot_in(table, rank) = W::one();
        agenda
    }

    pub fn next_level(&self) -> Option<i64> {
        self.levels.keys().next().copied()
    }

    /// Turns to the next level, which is below `i64::MAX`. Gives the work of finding its ranks.
    pub fn begin_level(&mut self) -> u64 {
        if let Some((&level, &table)) = self.levels.first_key_value() {
            (self.level, self.table, self.cursor) = (level, table, 0);
        }
        self.table_length as u64
    }

    /// The lowest rank with mass at this level. None ends the level.
    #[inline]
    pub fn next_rank(&mut self) -> Option<u32> {
        let table =
            &mut self.tables[self.table as usize * self.table_length..][..self.table_length];
        while let Some(index) = table.get_mut(self.cursor) {
            match self.pages.get(*index as usize).map(|page| page.used) {
                None => {}
                Some(0) => self.free_pages.push(std::mem::replace(index, ABSENT)),
                Some(used) => return Some((self.cursor * PAGE) as u32 + used.trailing_zeros()),
            }
            self.cursor += 1;
        }
        self.levels.pop_first();
        self.free_tables.push(self.table);
        None
    }

    /// The rank's mass at this level, which may be none.
    #[inline]
    pub fn take(&mut self, rank: u32) -> W {
        let index = self.tables[self.table as usize * self.table_length + rank as usize / PAGE];
        let Some(page) = self.pages.get_mut(index as usize) else { return W::zero() };
        page.used &= !(1 << (rank as usize % PAGE));
        std::mem::replace(&mut page.weights[rank as usize % PAGE], W::zero())
    }

    /// Where mass goes that rises from this level to a rank. Within the level, the rank is a later one.
    #[inline]
    pub fn slot(&mut self, rise: u32, rank: u32) -> &mut W {
        let Rise { by, from, mut table } = self.rises[rise as usize];
        if from != self.level {
            table = self.table_of(self.level.saturating_add(by));
            self.rises[rise as usize] = Rise { by, from: self.level, table };
        }
        self.slot_in(table, rank)
    }

    /// All the mass that waits, each with its rank.
    pub fn waiting(&self) -> impl Iterator<Item = (usize, &W)> {
        let tables =
            self.levels.values().map(|&table| &self.tables[table as usize * self.table_length..]);
        let pages = tables.flat_map(|table| table[..self.table_length].iter().enumerate());
        let pages = pages.filter_map(|(at, &index)| Some((at, self.pages.get(index as usize)?)));
        pages.flat_map(|(at, page)| {
            let used = (0..PAGE).filter(|slot| page.used >> slot & 1 == 1);
            used.map(move |slot| (at * PAGE + slot, &page.weights[slot]))
        })
    }

    /// Without the weights' digits.
    pub fn bytes(&self) -> u64 {
        (size_of_val(&self.tables[..]) + size_of_val(&self.pages[..])) as u64
    }

    #[inline]
    fn slot_in(&mut self, table: u32, rank: u32) -> &mut W {
        let at = table as usize * self.table_length + rank as usize / PAGE;
        if self.tables[at] == ABSENT {
            self.tables[at] = self.new_page();
        }
        let page = &mut self.pages[self.tables[at] as usize];
        page.used |= 1 << (rank as usize % PAGE);
        &mut page.weights[rank as usize % PAGE]
    }

    #[inline(never)]
    fn new_page(&mut self) -> u32 {
        self.free_pages.pop().unwrap_or_else(|| {
            self.pages.push(Page { used: 0, weights: std::array::from_fn(|_| W::zero()) });
            self.pages.len() as u32 - 1
        })
    }

    #[inline(never)]
    fn table_of(&mut self, level: i64) -> u32 {
        *self.levels.entry(level).or_insert_with(|| {
            self.free_tables.pop().unwrap_or_else(|| {
                self.tables.resize(self.tables.len() + self.table_length, ABSENT);
                (self.tables.len() / self.table_length - 1) as u32
            })
        })
    }
}
