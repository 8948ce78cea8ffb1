//! Finding the number of a state or a value, in a table made for millions of them.

const LARGE: usize = if cfg!(test) { 256 } else { 1 << 19 };

/// Open addressing. An entry is a hash and one more than its number, or 0, so that one look
/// at memory mostly settles a search.
#[derive(Clone, Debug)]
pub struct Numbering {
    entries: Vec<u64>,
    count: u32,
    filled: usize,
}

impl Default for Numbering {
    fn default() -> Numbering {
        Numbering { entries: vec![0; 32], count: 0, filled: 0 }
    }
}

impl Numbering {
    /// The entry where a search begins. Reading those of many hashes in a row lets their waits for memory overlap.
    #[inline]
    pub fn first_entry(&self, hash: u32) -> u64 {
        self.entries[self.home(hash)]
    }

    /// The first number that has this hash.
    #[inline]
    pub fn likely(&self, hash: u32) -> Option<u32> {
        let entries = self.entries[self.home(hash)..].iter();
        let found =
            entries.take_while(|&&entry| entry != 0).find(|&&entry| (entry >> 32) as u32 == hash);
        found.map(|&entry| entry as u32 - 1)
    }

    /// Leaves the next so many numbers out.
    pub fn skip(&mut self, count: u32) {
        self.count += count;
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.entries[..])
    }

    /// The number with this hash that passes the test, or else the next number.
    #[inline(always)]
    pub fn find_or_add(&mut self, hash: u32, is_it: impl Fn(u32) -> bool) -> u32 {
        let mut place = self.home(hash);
        while let entry @ 1.. = self.entries[place] {
            if (entry >> 32) as u32 == hash && is_it(entry as u32 - 1) {
                return entry as u32 - 1;
            }
            place = self.after(place);
        }
        self.count += 1;
        self.entries[place] = u64::from(hash) << 32 | u64::from(self.count);
        self.filled += 1;
        if self.filled >= self.entries.len() / 4 * 3 {
            self.grow();
        }
        self.count - 1
    }

    /// Where the search for a hash begins. It rises with the hash, and with the size of the table.
    #[inline(always)]
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.entries.len() as u64) >> 32) as usize
    }

    #[inline(always)]
    fn after(&self, place: usize) -> usize {
        if place + 1 == self.entries.len() { 0 } else { place + 1 }
    }

    /// Grows the table where it lies: a large one by half, to spare memory. Entries move up, the last first, so each finds only those
    /// that have moved in its way. The few that would not move up, or would pass the end, wait.
    #[cold]
    fn grow(&mut self) {
        let (size, mut waiting) = (self.entries.len(), Vec::new());
        let more = if size < LARGE { size } else { size / 2 };
        self.entries.reserve_exact(more);
        self.entries.resize(size + more, 0);
        for place in (0..size).rev() {
            let entry @ 1.. = std::mem::take(&mut self.entries[place]) else { continue };
            let home = self.home((entry >> 32) as u32);
            match self.entries[home..].iter_mut().find(|other| **other == 0) {
                Some(free) if home >= place => *free = entry,
                _ => waiting.push(entry),
            }
        }
        for entry in waiting {
            let mut place = self.home((entry >> 32) as u32);
            while self.entries[place] != 0 {
                place = self.after(place);
            }
            self.entries[place] = entry;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_found_again_after_growing_however_hashes_crowd() {
        let spread = |number: u32| number.wrapping_mul(0x9e37_79b9);
        let at_both_ends = |number: u32| if number.is_multiple_of(2) { number } else { !number };
        for hash in [spread, at_both_ends, |_| u32::MAX] as [fn(u32) -> u32; 3] {
            let mut numbering = Numbering::default();
            for number in (0..1000).chain(0..1000) {
                assert_eq!(numbering.find_or_add(hash(number), |other| other == number), number);
            }
        }
    }
}
