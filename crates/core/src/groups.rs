//! Many short lists in one allocation.

/// Items grouped by a small key, each group in its original order.
pub struct Groups<T> {
    pub items: Vec<T>,
    /// Where each group begins, and then where the last one ends.
    pub starts: Vec<u32>,
}

impl<T: Copy + Default> Groups<T> {
    /// Every key is below `count`.
    pub fn new(count: usize, keyed: impl Iterator<Item = (u32, T)> + Clone) -> Groups<T> {
        let mut starts = vec![0; count + 2];
        keyed.clone().for_each(|(key, _)| starts[key as usize + 2] += 1);
        for key in 2..starts.len() {
            starts[key] += starts[key - 1];
        }
        let mut items = vec![T::default(); starts.pop().unwrap_or(0) as usize];
        keyed.for_each(|(key, item)| {
            let next = &mut starts[key as usize + 1];
            items[*next as usize] = item;
            *next += 1;
        });
        Groups { items, starts }
    }

    #[inline]
    pub fn get(&self, key: u32) -> &[T] {
        &self.items[self.starts[key as usize] as usize..self.starts[key as usize + 1] as usize]
    }
}
