//! Finding the number of a state, in a table made for millions of them.

/// Open addressing. An entry is a state's hash and one more than its number, or 0, so that one look
/// at memory mostly settles a search.
pub struct Numbering {
    entries: Vec<u64>,
    /// What a hash is shifted by to give its first place.
    shift: u32,
    count: u32,
}

impl Default for Numbering {
    fn default() -> Numbering {
        Numbering { entries: vec![0; 32], shift: 32 - 5, count: 0 }
    }
}

impl Numbering {
    /// The entry where a search begins. Reading those of many hashes in a row lets their waits for memory overlap.
    #[inline]
    pub fn first_entry(&self, hash: u32) -> u64 {
        self.entries[(hash >> self.shift) as usize]
    }

    /// The number with this hash that passes the test, or else the next number.
    #[inline]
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
        if self.count as usize > last / 4 * 3 {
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
