//! Renaming values that a model cannot tell apart, so that states which differ only in them merge.

use foldhash::HashMap;
use smallvec::{SmallVec, smallvec};

use super::{Fault, Heap, Word, is_small};

#[derive(Clone, Debug, PartialEq)]
pub struct Symmetry {
    /// The interchangeable values, ascending.
    pub members: Vec<Word>,
    /// How each value of the state holds members, and what is added to them there.
    pub holders: Vec<(Role, Word)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Scalar,
    /// As the items of a list or bag.
    Items,
    /// As positions in a list.
    Positions,
    /// As this part of a tuple.
    Part(usize),
    /// As this part of each tuple in a list or bag.
    Parts(usize),
}

type Words = SmallVec<[Word; 32]>;

impl Symmetry {
    /// Which member a value is.
    #[inline]
    fn member(&self, value: Word, offset: Word) -> Option<usize> {
        let value = Some(value).filter(|&value| is_small(value))? - offset;
        // Members mostly lie in a row.
        let guess = value.wrapping_sub(self.members[0]) as usize;
        match self.members.get(guess) == Some(&value) {
            true => Some(guess),
            false => self.members.binary_search(&value).ok(),
        }
    }
}

impl Heap {
    /// A collection that no play reads may be left as 0, or empty.
    fn is_set(&self, value: Word, role: Role) -> bool {
        role == Role::Scalar || !is_small(value) && !self.words(value).is_empty()
    }

    /// Sorts the members by what the values say of each, and names them in that order.
    pub fn relabel(&mut self, values: &mut [Word], symmetry: &Symmetry) -> Result<(), Fault> {
        let Symmetry { members, holders } = symmetry;
        let (traits, width) = (self.traits(values, symmetry), holders.len());
        let mut order: SmallVec<[usize; 32]> = (0..members.len()).collect();
        order.sort_by_key(|member| std::cmp::Reverse(&traits[member * width..][..width]));
        if order.is_sorted() {
            return Ok(());
        }
        let mut names: Words = smallvec![0; members.len()];
        order.iter().zip(members).for_each(|(&member, &name)| names[member] = name);
        for (value, &(role, offset)) in values.iter_mut().zip(holders) {
            if self.is_set(*value, role) {
                let renamed = |item: Word| {
                    symmetry.member(item, offset).map_or(item, |member| names[member] + offset)
                };
                *value = self.renamed(*value, role, &renamed)?;
            }
        }
        Ok(())
    }

    /// The bag that is the first of `values`, with one member in place of all that have its traits.
    /// No holder is a tuple, or holds any.
    pub fn orbits(&mut self, values: &[Word], symmetry: &Symmetry) -> Result<Word, Fault> {
        let (traits, width) = (self.traits(values, symmetry), values.len());
        let mut entries: Vec<(Word, i64)> = Vec::new();
        let (mut places, mut last) = (HashMap::default(), (&traits[..0], 0));
        for (item, count) in self.entries(values[0]) {
            let Some(member) = symmetry.member(item, symmetry.holders[0].1) else {
                entries.push((item, count));
                continue;
            };
            let own = &traits[member * width..][..width];
            if last.0 != own {
                last = (own, *places.entry(own).or_insert(entries.len()));
                entries.extend((last.1 == entries.len()).then_some((item, 0)));
            }
            entries[last.1].1 += count;
        }
        self.bag_of(entries)
    }

    /// For each member in turn, what each value says of it. That is all there is to say, except
    /// that the tuples in a collection are summed up in a hash.
    fn traits(&self, values: &[Word], symmetry: &Symmetry) -> Words {
        let width = symmetry.holders.len();
        let mut traits: Words = smallvec![0; symmetry.members.len() * width];
        for (column, (&value, &(role, offset))) in values.iter().zip(&symmetry.holders).enumerate()
        {
            let mut note = |held: Word, mark: &dyn Fn(Word) -> Word| {
                if let Some(member) = symmetry.member(held, offset) {
                    traits[member * width + column] = mark(traits[member * width + column]);
                }
            };
            match role {
                _ if !self.is_set(value, role) => {}
                Role::Scalar => note(value, &|_| 1),
                Role::Part(part) => note(self.words(value)[part], &|_| 1),
                Role::Positions => (0..)
                    .zip(self.words(value))
                    .for_each(|(position, &item)| note(position, &|_| item)),
                Role::Items | Role::Parts(_) => {
                    let bag = self.is_bag(value);
                    for (position, (item, count)) in (1..).zip(self.entries(value)) {
                        let mark = if bag { count } else { position };
                        let Role::Parts(part) = role else {
                            note(item, &|_| mark);
                            continue;
                        };
                        let parts = self.words(item);
                        let others = (0..parts.len()).filter(|&other| other != part);
                        let mixed = |hash: u64, other: usize| self.mixed(hash, parts[other]);
                        let hash = others.fold(mark as u64, mixed);
                        note(parts[part], &|sum| sum.wrapping_add(hash as Word));
                    }
                }
            }
        }
        traits
    }

    /// Takes a value into a hash. That orders states, so it is the same on every machine, and
    /// whatever handle the value has.
    fn mixed(&self, hash: u64, value: Word) -> u64 {
        let mix = |hash: u64, word: Word| {
            let product = u128::from(hash.rotate_left(23) ^ word as u64) * 0x9e37_79b9_7f4a_7c15;
            (product as u64 ^ (product >> 64) as u64).wrapping_add(0x2545_f491_4f6c_dd1d)
        };
        if is_small(value) {
            mix(hash, value)
        } else if self.is_number(value) {
            mix(hash, self.ratio(value).to_f64().to_bits() as Word)
        } else {
            self.words(value).iter().fold(mix(hash, 0), |hash, &word| self.mixed(hash, word))
        }
    }

    fn renamed(
        &mut self,
        value: Word,
        role: Role,
        renamed: &impl Fn(Word) -> Word,
    ) -> Result<Word, Fault> {
        let item = |heap: &mut Heap, item: Word| match role {
            Role::Part(part) | Role::Parts(part)
                if renamed(heap.words(item)[part]) != heap.words(item)[part] =>
            {
                let mut parts = Words::from_slice(heap.words(item));
                parts[part] = renamed(parts[part]);
                heap.kept_list(&parts)
            }
            Role::Part(_) | Role::Parts(_) => item,
            _ => renamed(item),
        };
        if matches!(role, Role::Scalar | Role::Part(_)) {
            return Ok(item(self, value));
        }
        let mut words = Words::from_slice(self.words(value));
        if role == Role::Positions {
            let moved = (0..).zip(self.words(value));
            moved.for_each(|(position, &item)| words[renamed(position) as usize] = item);
        } else if self.is_bag(value) {
            let entries = words.as_chunks_mut::<2>().0;
            entries.iter_mut().for_each(|entry| entry[0] = item(self, entry[0]));
            entries.sort_unstable_by(|a, b| self.compare(a[0], b[0]));
        } else {
            words.iter_mut().for_each(|word| *word = item(self, *word));
        }
        Ok(self.collect(words, self.is_bag(value)))
    }
}
