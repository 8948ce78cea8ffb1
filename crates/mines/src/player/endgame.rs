//! Exactly best play over a list of layouts: the clicks that win the most of them.

use std::ops::Range;

use foldhash::fast::FixedState;
use hashbrown::HashMap;

use crate::Shape;
use crate::random::Random;

/// The most cells a search may cover: a layout is a bit for each.
pub const MAX_CELLS: usize = 128;

/// In a row, a cell that shows `n` has bit `n` set, and a mine this one.
const MINE: u16 = 1 << 9;
const CHUNK: usize = 16;

#[derive(Clone, Debug, Default)]
pub struct Endgame {
    /// What each cell shows in each layout, `chunks` chunks to a layout.
    rows: Vec<[u16; CHUNK]>,
    chunks: usize,
    /// A random key for each layout. A set is known by the sum of its keys.
    keys: Vec<u128>,
    /// The sets being searched, one after another, as lists of layouts.
    sets: Vec<u32>,
    /// The clicks being tried: the layouts that survive each, and its cell.
    clicks: Vec<(u32, u8)>,
    known: HashMap<u128, Wins, FixedState>,
    safe_cells: u32,
    /// Rows that may still be read.
    work: i64,
}

#[derive(Clone, Copy, Debug)]
struct Wins {
    /// The layouts won, or a bound on them if not `exact`.
    most: u32,
    exact: bool,
    /// The click that wins them.
    click: u8,
}

/// The search was given up.
#[derive(Clone, Copy, Debug)]
pub struct OutOfWork;

impl Endgame {
    /// Starts on `layouts`, whose bits stand for `cells` and which all have the same number of mines.
    pub fn load(&mut self, shape: Shape, cells: &[usize], layouts: &[u128]) {
        let neighbours = |&cell: &usize| {
            let around = shape.around(cell);
            let touching = cells.iter().enumerate().filter(|(_, other)| around.contains(other));
            touching.map(|(index, _)| 1u128 << index).sum()
        };
        let neighbours: Vec<u128> = cells.iter().map(neighbours).collect();
        self.chunks = cells.len().div_ceil(CHUNK);
        self.rows.clear();
        self.rows.resize(self.chunks * layouts.len(), [MINE; CHUNK]);
        for (row, layout) in self.rows.chunks_mut(self.chunks).zip(layouts) {
            for (index, (shown, around)) in
                row.as_flattened_mut().iter_mut().zip(&neighbours).enumerate()
            {
                if layout >> index & 1 == 0 {
                    *shown = 1 << (layout & around).count_ones();
                }
            }
        }
        if self.keys.len() < layouts.len() {
            let mut random = Random::new(0, self.keys.len() as u64);
            let key = || u128::from(random.bits()) << 64 | u128::from(random.bits());
            self.keys.resize_with(layouts.len(), key);
        }
        self.safe_cells = cells.len() as u32 - layouts[0].count_ones();
        self.known.clear();
        self.sets.clear();
        self.sets.extend(0..layouts.len() as u32);
    }

    /// The most layouts that can be won, and the index of a cell to click for that. After
    /// [`OutOfWork`] another call goes on from what this one learnt.
    pub fn best(&mut self, work: i64) -> Result<(u32, usize), OutOfWork> {
        let all = self.restart(work);
        self.search(all, 0, 0).map(|wins| (wins.most, wins.click.into()))
    }

    /// The layouts won by starting on this cell, if they are more than `floor`.
    pub fn wins_from(
        &mut self,
        cell: usize,
        floor: u32,
        work: i64,
    ) -> Result<Option<u32>, OutOfWork> {
        let all = self.restart(work);
        self.click(all, cell, 1, floor).map(|wins| (wins > floor).then_some(wins))
    }

    /// About how many bytes the search holds.
    pub fn memory(&self) -> u64 {
        (40 * self.known.capacity() + 2 * CHUNK * self.rows.len()) as u64
    }

    fn restart(&mut self, work: i64) -> Range<usize> {
        self.work = work;
        self.clicks.clear();
        self.sets.truncate(self.rows.len() / self.chunks);
        0..self.sets.len()
    }

    /// With `s` safe cells left a click shows one of `s` numbers at most, so `s!` bounds the wins.
    fn ceiling(&self, opened: u32) -> u32 {
        const FACTORIALS: [u32; 10] = [1, 1, 2, 6, 24, 120, 720, 5040, 40_320, 362_880];
        *FACTORIALS.get((self.safe_cells - opened) as usize).unwrap_or(&u32::MAX)
    }

    /// The wins in a set if they are more than `floor`, or else a bound no more than `floor`.
    fn search(&mut self, set: Range<usize>, opened: u32, floor: u32) -> Result<Wins, OutOfWork> {
        let key = self.sets[set.clone()]
            .iter()
            .fold(0u128, |sum, &layout| sum.wrapping_add(self.keys[layout as usize]));
        if let Some(&wins) = self.known.get(&key).filter(|wins| wins.exact || wins.most <= floor) {
            return Ok(wins);
        }
        self.work -= (set.len() * self.chunks + 8) as i64;
        if self.work < 0 {
            return Err(OutOfWork);
        }
        let first = self.clicks.len();
        let (sure, fallback) = self.list_clicks(set.clone());
        let ceiling = self.ceiling(opened.max(sure.saturating_sub(1)));
        // When every cell is dead, nothing can be learnt and one layout is won.
        let mut best = Wins { most: 1, exact: true, click: fallback };
        for index in first..self.clicks.len() {
            let (survivors, cell) = self.clicks[index];
            let bar = floor.max(best.most);
            if survivors.min(ceiling) <= bar {
                best.most = best.most.max(survivors.min(ceiling));
                break;
            }
            let wins = self.click(set.clone(), cell.into(), opened + 1, bar)?;
            if wins > best.most {
                (best.most, best.click) = (wins, cell);
            }
        }
        best.exact = best.most > floor;
        self.clicks.truncate(first);
        self.known.insert(key, best);
        Ok(best)
    }

    /// Lists the clicks worth trying, safest first: one safe cell that tells something, or else every
    /// living cell. Also returns how many cells are dead and safe, and the safest cell of all.
    fn list_clicks(&mut self, set: Range<usize>) -> (u32, u8) {
        let (first, all) = (self.clicks.len(), set.len() as u32);
        let (mut sure, mut safest, mut free) = (0, (0, 0), None);
        for chunk in 0..self.chunks {
            let (mut seen, mut mines) = ([0u16; CHUNK], [0u32; CHUNK]);
            for batch in self.sets[set.clone()].chunks(u16::MAX.into()) {
                let mut counts = [0u16; CHUNK];
                for &layout in batch {
                    let row = &self.rows[layout as usize * self.chunks + chunk];
                    for at in 0..CHUNK {
                        seen[at] |= row[at];
                        counts[at] += row[at] / MINE;
                    }
                }
                mines.iter_mut().zip(counts).for_each(|(sum, count)| *sum += u32::from(count));
            }
            for at in 0..CHUNK {
                let (numbers, click) =
                    (seen[at] & !MINE, (all - mines[at], (chunk * CHUNK + at) as u8));
                let living = numbers & numbers.wrapping_sub(1) != 0;
                safest = safest.max(click);
                sure += u32::from(!living & (click.0 == all));
                if living {
                    self.clicks.push(click);
                    free = if click.0 == all { Some(click) } else { free };
                }
            }
        }
        if let Some(click) = free {
            self.clicks.truncate(first);
            self.clicks.push(click);
        }
        self.clicks[first..].sort_unstable_by_key(|&(survivors, cell)| (!survivors, cell));
        (sure, safest.1)
    }

    /// As [`Endgame::search`], for one click. `opened` includes it.
    fn click(
        &mut self,
        set: Range<usize>,
        cell: usize,
        opened: u32,
        floor: u32,
    ) -> Result<u32, OutOfWork> {
        self.work -= set.len() as i64;
        let (rows, width) = (self.rows.as_flattened(), self.chunks * CHUNK);
        let shown = |layout: u32| rows[layout as usize * width + cell].trailing_zeros() as usize;
        let mut sizes = [0u32; 10];
        self.sets[set.clone()].iter().for_each(|&layout| sizes[shown(layout)] += 1);
        let ceiling = self.ceiling(opened);
        let mut most: u32 = sizes[..9].iter().map(|&size| size.min(ceiling)).sum();
        if most <= floor {
            return Ok(most);
        }
        let base = self.sets.len();
        let (mut ends, mut end) = ([0; 10], base);
        for (start, size) in ends.iter_mut().zip(sizes) {
            *start = end;
            end += size as usize;
        }
        self.sets.resize(end, 0);
        for at in set {
            let layout = self.sets[at];
            let end = &mut ends[shown(layout)];
            self.sets[*end] = layout;
            *end += 1;
        }
        for (&size, end) in sizes[..9].iter().zip(ends).filter(|(size, _)| **size > 1) {
            most -= size.min(ceiling);
            let wins = self.search(end - size as usize..end, opened, floor.saturating_sub(most))?;
            most += wins.most;
            if most <= floor {
                break;
            }
        }
        self.sets.truncate(base);
        Ok(most)
    }
}

/// Calls `visit` with every number of `size` bits that has `ones` of them set.
pub fn for_each_subset(size: usize, ones: usize, visit: &mut dyn FnMut(u128)) {
    fn extend(size: usize, ones: usize, chosen: u128, visit: &mut dyn FnMut(u128)) {
        match ones {
            0 => visit(chosen),
            _ if ones == size => visit(chosen | u128::MAX >> (128 - size)),
            _ => (ones - 1..size).for_each(|top| extend(top, ones - 1, chosen | 1 << top, visit)),
        }
    }
    extend(size, ones, 0, visit);
}
