//! Finding the number of a state or a value, in a table made for millions of them.

/// Open addressing. An entry is a hash and one more than its number, or 0, so that one look
/// at memory mostly settles a search.
#[derive(Clone, Debug)]
pub struct Numbering {
    entries: Vec<u64>,
    /// What a hash is shifted by to give its first place.
    shift: u32,
    count: u32,
    filled: usize,
}

impl Default for Numbering {
    fn default() -> Numbering {
        Numbering { entries: vec![0; 32], shift: 32 - 5, count: 0, filled: 0 }
    }
}

impl Numbering {
    /// The entry where a search begins. Reading those of many hashes in a row lets their waits for memory overlap.
    #[inline]
    pub fn first_entry(&self, hash: u32) -> u64 {
        self.entries[(hash >> self.shift) as usize]
    }

    /// The first number that has this hash.
    #[inline]
    pub fn likely(&self, hash: u32) -> Option<u32> {
        let entries = self.entries[(hash >> self.shift) as usize..].iter();
        let found =
            entries.take_while(|&&entry| entry != 0).find(|&&entry| (entry >> 32) as u32 == hash);
        found.map(|&entry| entry as u32 - 1)
    }

    /// Leaves the next number out.
    pub fn skip(&mut self) {
        self.count += 1;
    }

    /// The number with this hash that passes the test, or else the next number.
    #[inline(always)]
    pub fn find_or_add(&mut self, hash: u32, is_it: impl Fn(u32) -> bool) -> u32 {
        let (mut place, last) = ((hash >> self.shift) as usize, self.entries.len() - 1);
        while let entry @ 1.. = self.entries[place] {
            if (entry >> 32) as u32 == hash && is_it(entry as u32 - 1) {
                return entry as u32 - 1;
            }
            place = (place + 1) & last;
        }
        self.count += 1;
        self.entries[place] = u64::from(hash) << 32 | u64::from(self.count);
        self.filled += 1;
        if self.filled > last / 4 * 3 {
            self.grow();
        }
        self.count - 1
    }

    #[cold]
    fn grow(&mut self) {
        let mut entries = vec![0; 2 * self.entries.len()];
        self.shift -= 1;
        for &entry in self.entries.iter().filter(|&&entry| entry != 0) {
            let mut place = (entry >> 32 >> self.shift) as usize;
            while entries[place] != 0 {
                place = (place + 1) & (entries.len() - 1);
            }
            entries[place] = entry;
        }
        self.entries = entries;
    }
}
