//! Renaming values that a model cannot tell apart, so that states which differ only in them merge.

use super::{Fault, Heap, Word, is_small};

#[derive(Clone, Debug, PartialEq)]
pub struct Symmetry {
    /// The interchangeable values, ascending.
    pub members: Vec<Word>,
    /// How each value of the state holds members, and what is added to them there.
    pub holders: Vec<(Role, Word)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Scalar,
    /// As the items of a list or bag.
    Items,
    /// As positions in a list.
    Positions,
}

impl Symmetry {
    /// Which member a value is.
    #[inline]
    fn member(&self, value: Word, offset: Word) -> Option<usize> {
        is_small(value).then(|| self.members.binary_search(&(value - offset)).ok())?
    }
}

impl Heap {
    /// Sorts the members by all that the values say of each, and names them in that order.
    pub fn relabel(&mut self, values: &mut [Word], symmetry: &Symmetry) -> Result<(), Fault> {
        let Symmetry { members, holders } = symmetry;
        let width = holders.len();
        let mut traits: Vec<Word> = vec![0; members.len() * width];
        // A collection that no play reads may be left as 0.
        let is_set = |value: Word, role: Role| role == Role::Scalar || !is_small(value);
        for (column, (&value, &(role, offset))) in values.iter().zip(holders).enumerate() {
            let mut note = |member: Option<usize>, mark: Word| {
                member.inspect(|member| traits[member * width + column] = mark);
            };
            match role {
                _ if !is_set(value, role) => {}
                Role::Scalar => note(symmetry.member(value, offset), 1),
                Role::Items => {
                    let bag = self.is_bag(value);
                    for (position, (item, count)) in (1..).zip(self.entries(value)) {
                        note(symmetry.member(item, offset), if bag { count } else { position });
                    }
                }
                Role::Positions => (0..)
                    .zip(self.words(value))
                    .for_each(|(position, &item)| note(symmetry.member(position, offset), item)),
            }
        }
        let mut order: Vec<usize> = (0..members.len()).collect();
        order.sort_by_key(|member| std::cmp::Reverse(&traits[member * width..][..width]));
        let mut names = vec![0; members.len()];
        order.iter().zip(members).for_each(|(&member, &name)| names[member] = name);
        for (value, &(role, offset)) in values.iter_mut().zip(holders) {
            let renamed = |item: Word| {
                symmetry.member(item, offset).map_or(item, |member| names[member] + offset)
            };
            *value = match role {
                _ if !is_set(*value, role) => continue,
                Role::Scalar => renamed(*value),
                Role::Items if self.is_bag(*value) => self.bag_of(
                    self.entries(*value).map(|(item, count)| (renamed(item), count)).collect(),
                )?,
                Role::Items => {
                    let items: Vec<Word> =
                        self.words(*value).iter().map(|&item| renamed(item)).collect();
                    self.collect(items, false)
                }
                Role::Positions => {
                    let mut items = self.words(*value).to_vec();
                    (0..)
                        .zip(self.words(*value))
                        .for_each(|(position, &item)| items[renamed(position) as usize] = item);
                    self.collect(items, false)
                }
            };
        }
        Ok(())
    }
}
