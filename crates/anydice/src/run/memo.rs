//! The results of calls, remembered by their arguments and the variables that they can read.

use foldhash::HashMap;
use oddsmith_core::Weight;

use super::value::Value;
use crate::dice::Rolls;

/// The bytes of remembered calls after which they are all forgotten.
const REMEMBERED: u64 = 256 << 20;
/// About the steps that it takes to look for a call and then store it.
const OVERHEAD: u64 = 40;
/// The steps that may be lost on a function before only costlier calls of it are remembered.
const CREDIT: u64 = 2_000_000;

/// How a call went.
#[derive(Clone)]
pub struct Entry<W> {
    pub result: Value<W>,
    /// The most calls that it had open at once, itself included. If that is more than it had room
    /// for, the depth limit cut it short.
    pub height: u64,
    pub steps: u64,
}

/// Whether remembering a function's calls pays.
#[derive(Clone)]
struct Account {
    /// The fewest steps for which a call is stored.
    threshold: u64,
    costliest: u64,
    credit: u64,
}

pub struct Memo<W> {
    entries: HashMap<Box<[i64]>, Entry<W>>,
    bytes: u64,
    most_bytes: u64,
    accounts: Vec<Account>,
    /// The call in question. Its first word is the room that it had if it was cut short, else 0.
    key: Vec<i64>,
}

impl<W: Weight> Memo<W> {
    pub fn new(functions: usize, max_memory: u64) -> Memo<W> {
        Memo {
            entries: HashMap::default(),
            bytes: 0,
            most_bytes: REMEMBERED.min(max_memory / 4),
            accounts: vec![
                Account { threshold: OVERHEAD, costliest: 0, credit: CREDIT };
                functions
            ],
            key: Vec::new(),
        }
    }

    pub fn forget(&mut self) {
        self.entries = HashMap::default();
        self.bytes = 0;
    }

    #[inline]
    pub fn may_hold(&self, function: usize) -> bool {
        self.accounts[function].costliest >= self.accounts[function].threshold
    }

    #[inline]
    pub fn wants(&self, function: usize, steps: u64) -> bool {
        steps >= self.accounts[function].threshold
    }

    /// Names the call that [`Memo::find`] and [`Memo::store`] are about. A roll is named by what is
    /// known of it, which after the call is all that the result depends on.
    pub fn name<'v>(
        &mut self,
        function: usize,
        inputs: impl Iterator<Item = &'v Value<W>>,
        rolls: &Rolls<W>,
    ) {
        let key = &mut self.key;
        key.clear();
        key.extend([0, function as i64]);
        for input in inputs {
            match input {
                Value::Unset => key.push(0),
                Value::Number(number) => key.extend([1, *number]),
                Value::Face(roll, index) => match rolls.known_face(*roll, *index as usize) {
                    Some(face) => key.extend([1, face]),
                    None => {
                        let (least, greatest) = rolls.bounds(*roll, *index as usize);
                        key.extend([2, rolls.die_id(*roll) as i64, least, greatest]);
                    }
                },
                Value::Sequence(entries) => {
                    key.extend([3, entries.len() as i64]);
                    key.extend_from_slice(entries);
                }
                Value::Roll(roll) => {
                    key.extend([4, rolls.die_id(*roll) as i64, rolls.count(*roll) as i64]);
                    key.extend(rolls.knowledge(*roll));
                }
                Value::Dice(pool) => key.extend([5, pool.count.into(), pool.die.id as i64]),
            }
        }
    }

    /// `room` is how many more calls may be opened.
    pub fn find(&mut self, function: usize, room: u64) -> Option<Entry<W>> {
        let mut found = self.entries.get(&self.key[..]).filter(|entry| entry.height <= room);
        if found.is_none() {
            self.key[0] = room as i64;
            found = self.entries.get(&self.key[..]);
        }
        let account = &mut self.accounts[function];
        let saved = found.map_or(0, |entry| entry.steps);
        match account.credit.saturating_add(saved).checked_sub(OVERHEAD + self.key.len() as u64) {
            Some(credit) => account.credit = credit,
            None => (account.credit, account.threshold) = (CREDIT, 4 * account.threshold),
        }
        found.cloned()
    }

    pub fn store(&mut self, function: usize, room: u64, entry: Entry<W>) {
        let result_bytes = match &entry.result {
            Value::Number(_) => 0,
            Value::Sequence(entries) => 8 * entries.len() as u64,
            Value::Dice(pool) => pool.die.bytes(),
            // These mean nothing once their call has moved on.
            Value::Face(..) | Value::Roll(_) | Value::Unset => return,
        };
        if self.bytes > self.most_bytes {
            self.forget();
        }
        self.bytes += 120 + 8 * self.key.len() as u64 + result_bytes;
        let account = &mut self.accounts[function];
        account.costliest = account.costliest.max(entry.steps);
        self.key[0] = if entry.height > room { room as i64 } else { 0 };
        self.entries.insert(self.key[..].into(), entry);
    }
}
