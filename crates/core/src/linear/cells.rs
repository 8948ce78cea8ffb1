//! Gathering the entries of each front.

use super::OUT;
use super::elimination::Arithmetic;
use super::pattern::{Front, Pattern};

/// The chances between the members of the front at hand, and what earlier fronts left over.
pub struct Cells<'a, A: Arithmetic> {
    pattern: &'a Pattern,
    /// Row by row, with the way out as a last column. The diagonal is never read.
    pub front: Vec<A::Sum>,
    /// By front, which of `stores` holds its remainder.
    store_of: Vec<u32>,
    stores: Vec<Vec<A::Sum>>,
    free_stores: Vec<u32>,
    /// By step, its place in the front.
    places: Vec<u32>,
    columns: Vec<usize>,
    links_read: usize,
}

impl<'a, A: Arithmetic> Cells<'a, A> {
    pub fn new(pattern: &'a Pattern) -> Cells<'a, A> {
        Cells {
            pattern,
            front: Vec::new(),
            store_of: Vec::with_capacity(pattern.fronts.len()),
            stores: Vec::new(),
            free_stores: Vec::new(),
            places: vec![0; pattern.order.len()],
            columns: Vec::new(),
            links_read: 0,
        }
    }

    pub fn assemble(&mut self, numbers: &A, front: &Front, chances: &[A::Value]) {
        let members = self.pattern.members(front);
        let width = members.len() + 1;
        self.front.clear();
        self.front.resize(members.len() * width, A::Sum::default());
        for (place, &member) in members.iter().enumerate() {
            self.places[member as usize] = place as u32;
        }
        let place =
            |step| if step == OUT { width - 1 } else { self.places[step as usize] as usize };
        let unread = self.pattern.links[self.links_read..].iter();
        for link in unread.take_while(|link| link.first_step() < members[0] + front.pivots) {
            let cell = &mut self.front[place(link.from) * width + place(link.to)];
            *cell = numbers.add(*cell, A::widen(chances[link.chance as usize]));
            self.links_read += 1;
        }
        let mut child = front.first_child as usize;
        while let Some(earlier) = self.pattern.fronts.get(child) {
            let left = &self.pattern.members(earlier)[earlier.pivots as usize..];
            self.columns.clear();
            self.columns.extend(left.iter().map(|&step| place(step)));
            self.columns.push(width - 1);
            let store = &mut self.stores[self.store_of[child] as usize];
            for (terms, &row) in store.chunks_exact(self.columns.len()).zip(&self.columns) {
                let row = &mut self.front[row * width..][..width];
                for (&term, &column) in terms.iter().zip(&self.columns) {
                    row[column] = numbers.add(row[column], term);
                }
            }
            self.free_stores.push(self.store_of[child]);
            child = earlier.sibling as usize;
        }
    }

    pub fn keep_remainder(&mut self, front: &Front) {
        let index = self.free_stores.pop().unwrap_or_else(|| {
            self.stores.push(Vec::new());
            self.stores.len() as u32 - 1
        });
        self.store_of.push(index);
        let (store, pivots) = (&mut self.stores[index as usize], front.pivots as usize);
        store.clear();
        for row in self.front.chunks_exact(self.pattern.members(front).len() + 1).skip(pivots) {
            store.extend_from_slice(&row[pivots..]);
        }
    }
}
