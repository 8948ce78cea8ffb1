//! The operations on lists and bags.

use oddsmith_core::Ratio;
use smallvec::SmallVec;

use super::apply::too_many;
use super::heap::room_for;
use super::{Fault, Func, Heap, Need, Word, is_small};

impl Heap {
    pub(super) fn apply_to_collection(&mut self, func: Func, args: &[Word]) -> Result<Word, Fault> {
        let arg = |index: usize| args.get(index).copied().unwrap_or(0);
        let (xs, b, c) = (arg(0), arg(1), arg(2));
        Ok(match func {
            Func::List => {
                let mark = self.mark();
                for &item in args {
                    let item = self.keep(item);
                    self.scratch.push(item);
                }
                self.finish(mark, false)
            }
            Func::Range => {
                let (first, last) =
                    (self.require(Need::RangeEnd, xs)?, self.require(Need::RangeEnd, b)?);
                room_for(last.saturating_sub(first).saturating_add(1).max(0))?;
                let items: Vec<Word> = (first..=last).map(|item| self.whole(item)).collect();
                self.collect(items, false)
            }
            Func::Index => self.words(xs)[self.position(xs, b)?],
            Func::SetIndex => {
                let (at, item, mark) = (self.position(xs, b)?, self.keep(c), self.mark());
                self.append(xs);
                self.scratch[mark + at] = item;
                self.finish(mark, false)
            }
            Func::Slice => {
                for end in [b, c] {
                    self.apply(Func::Require(Need::RangeEnd), &[end])?;
                }
                match self.compare(b, c).is_gt() {
                    true => self.collect([], false),
                    false => self.part(xs, self.position(xs, b)?, self.position(xs, c)? + 1),
                }
            }
            Func::Find => self
                .words(xs)
                .iter()
                .position(|&item| self.compare(item, b).is_eq())
                .map_or(-1, |at| at as Word),
            Func::RemoveAt => {
                let (at, mark) = (self.position(xs, b)?, self.mark());
                self.append(xs);
                self.scratch.remove(mark + at);
                self.finish(mark, false)
            }
            Func::WithKey | Func::Put => {
                let (keys, key) = if func == Func::Put { (c, arg(3)) } else { (xs, b) };
                let place = self.words(keys).binary_search_by(|&other| self.compare(other, key));
                room_for(self.size(xs) + i64::from(place.is_err()))?;
                let (item, mark) = (self.keep(b), self.mark());
                self.append(xs);
                match place {
                    Ok(at) => self.scratch[mark + at] = item,
                    Err(at) => self.scratch.insert(mark + at, item),
                }
                self.finish(mark, false)
            }
            Func::Push => {
                let length = room_for(self.size(xs) + self.require(Need::Count, c)?)?;
                let (item, mark) = (self.keep(b), self.reopen(xs));
                self.scratch.resize(mark + length, item);
                self.finish(mark, false)
            }
            Func::Concat => {
                room_for(self.size(xs) + self.size(b))?;
                let mark = self.reopen(xs);
                self.append(b);
                self.finish(mark, false)
            }
            Func::Reverse => {
                let mark = self.mark();
                self.append(xs);
                self.scratch[mark..].reverse();
                self.finish(mark, false)
            }
            Func::Insert => self.adjust(xs, b, self.require(Need::Count, c)?)?,
            Func::Remove => self.adjust(xs, b, -c)?,
            Func::Union => self.bag_of(self.entries(xs).chain(self.entries(b)).collect())?,
            Func::Minus => {
                let taken = self.entries(b).map(|(item, count)| (item, -count));
                self.bag_of(self.entries(xs).chain(taken).collect())?
            }
            Func::ToBag => {
                let times = self.require(Need::Count, b)?;
                self.bag_of(
                    self.entries(xs)
                        .map(|(item, count)| (item, count.saturating_mul(times)))
                        .collect(),
                )?
            }
            Func::Size => self.size(xs),
            Func::Sum => self.sum(xs)?,
            Func::Least | Func::Greatest => {
                let items = self.entries(xs).map(|entry| entry.0);
                let order = |a: &Word, b: &Word| self.compare(*a, *b);
                let found =
                    if func == Func::Least { items.min_by(order) } else { items.max_by(order) };
                found.ok_or_else(|| Need::Something.fault(self.ratio(0)))?
            }
            Func::Count if is_small(b) && !self.is_bag(xs) => {
                self.words(xs).iter().filter(|&&item| item == b).count() as Word
            }
            Func::Count => self
                .entries(xs)
                .filter(|entry| self.compare(entry.0, b).is_eq())
                .map(|entry| entry.1)
                .sum(),
            _ => {
                let bag =
                    if self.is_bag(xs) { xs } else { self.bag_of(self.entries(xs).collect())? };
                self.apply_to_bag(func, bag, args.get(1).copied())?
            }
        })
    }

    fn apply_to_bag(&mut self, func: Func, bag: Word, count: Option<Word>) -> Result<Word, Fault> {
        let count = count.map(|count| self.require(Need::Count, count)).transpose()?;
        if let (Func::Highest, Some(1), &[.., item, _]) = (func, count, self.words(bag)) {
            return Ok(self.collect([item, 1], true));
        }
        if func == Func::LargestSet {
            return Ok(self.entries(bag).map(|entry| entry.1).max().unwrap_or(0));
        }
        let mut entries: SmallVec<[(Word, i64); 16]> = self.entries(bag).collect();
        Ok(match func {
            Func::Sorted => {
                room_for(self.size(bag))?;
                let items = entries
                    .iter()
                    .flat_map(|&(item, count)| std::iter::repeat_n(item, count as usize));
                self.collect(items, false)
            }
            Func::Counts => {
                let pair = |(item, count): (Word, i64)| {
                    let pair = self.collect([item, count], false);
                    self.keep(pair)
                };
                let pairs: SmallVec<[Word; 16]> = entries.into_iter().map(pair).collect();
                self.collect(pairs, false)
            }
            Func::Distinct => self.collect(entries.iter().flat_map(|entry| [entry.0, 1]), true),
            Func::Highest | Func::Lowest => {
                let (mut left, last) = (count.unwrap_or(1), entries.len().saturating_sub(1));
                for index in 0..entries.len() {
                    let entry =
                        &mut entries[if func == Func::Lowest { index } else { last - index }];
                    entry.1 = entry.1.min(left);
                    left -= entry.1;
                }
                self.bag_of_sorted(&entries)
            }
            Func::LongestStraight if entries.iter().all(|entry| is_small(entry.0)) => {
                let runs = entries.chunk_by(|a, b| a.0 + 1 == b.0);
                runs.map(|run| run.len() as Word).max().unwrap_or(0)
            }
            Func::LongestStraight => {
                let numbers = entries.iter().map(|entry| self.ratio(entry.0));
                let wholes: Vec<Ratio> = numbers.filter(Ratio::is_whole).collect();
                let runs = wholes.chunk_by(|a, b| b.checked_sub(a) == Some(Ratio::ONE));
                runs.map(|run| run.len() as Word).max().unwrap_or(0)
            }
            _ => self.subsets(&entries, count)?,
        })
    }

    /// A bag with one fewer of the entry at this place.
    #[inline(always)]
    pub fn without_one(&mut self, bag: Word, entry: usize) -> Word {
        let mark = self.mark();
        self.append(bag);
        self.change_count(mark + 2 * entry, -1);
        self.finish(mark, true)
    }

    /// A bag of these items, in any order, each as often as its counts add up to.
    pub fn bag_of(&mut self, mut entries: Vec<(Word, i64)>) -> Result<Word, Fault> {
        entries.sort_by(|a, b| self.compare(a.0, b.0));
        entries.dedup_by(|later, first| {
            if later.0 == first.0 {
                first.1 = first.1.saturating_add(later.1);
            }
            later.0 == first.0
        });
        if entries.iter().any(|entry| entry.1 < 0) {
            return Err(lacking());
        }
        if !is_small(entries.iter().fold(0, |size, entry| entry.1.saturating_add(size))) {
            return Err(too_many());
        }
        room_for(entries.len() as i64)?;
        Ok(self.bag_of_sorted(&entries))
    }

    pub fn bag_of_sorted(&mut self, entries: &[(Word, i64)]) -> Word {
        self.collect(
            entries.iter().filter(|entry| entry.1 > 0).flat_map(|entry| [entry.0, entry.1]),
            true,
        )
    }

    fn adjust(&mut self, bag: Word, item: Word, by: i64) -> Result<Word, Fault> {
        if by == 0 {
            return Ok(bag);
        }
        let item = self.keep(item);
        let entries = self.words(bag).as_chunks::<2>().0;
        let found = entries.binary_search_by(|entry| self.compare(entry[0], item));
        if found.map_or(0, |at| entries[at][1]) + by < 0 {
            return Err(lacking());
        }
        if !is_small(self.size(bag) + by) {
            return Err(too_many());
        }
        room_for(entries.len() as i64 + i64::from(found.is_err()))?;
        let mark = self.mark();
        self.append(bag);
        match found {
            Ok(at) => self.change_count(mark + 2 * at, by),
            Err(at) => {
                self.scratch.extend([item, by]);
                self.scratch[mark + 2 * at..].rotate_right(2);
            }
        }
        Ok(self.finish(mark, true))
    }

    /// Changes the entry at this word of the last scratch bag.
    #[inline]
    fn change_count(&mut self, at: usize, by: i64) {
        self.scratch[at + 1] += by;
        if self.scratch[at + 1] == 0 {
            self.scratch.drain(at..at + 2);
        }
    }

    fn sum(&mut self, xs: Word) -> Result<Word, Fault> {
        let add = |sum: i64, (item, count): (Word, i64)| {
            sum.checked_add(item.checked_mul(count).filter(|_| is_small(item))?)
        };
        let whole = self.entries(xs).try_fold(0, add);
        if let Some(sum) = whole {
            return Ok(self.whole(sum));
        }
        let entries: Vec<(Word, i64)> = self.entries(xs).collect();
        entries.into_iter().try_fold(0, |sum, (item, count)| {
            let term = self.arithmetic(Func::Mul, item, count)?;
            self.arithmetic(Func::Add, sum, term)
        })
    }

    fn position(&self, list: Word, index: Word) -> Result<usize, Fault> {
        let size = self.size(list);
        if (0..size).contains(&index) {
            return Ok(index as usize);
        }
        let index = self.ratio(index);
        Err(match (index.is_whole(), size) {
            (false, _) => Fault::new(
                format!("an index must be whole, but this is {index}"),
                Some("`//` rounds down"),
            ),
            (_, 0) => Fault::new(format!("index {index} is out of range: the list is empty"), None),
            _ => Fault::new(
                format!("index {index} is out of range: the list has items 0 to {}", size - 1),
                Some("the first item is `xs[0]` and the last is `xs[xs.size() - 1]`"),
            ),
        })
    }
}

pub(super) fn lacking() -> Fault {
    Fault::new(
        "this takes out of a bag what is not in it",
        Some("check with `in` or `count` first"),
    )
}
