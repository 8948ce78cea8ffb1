//! The textbook solution: a table over every smaller bag.

use oddsmith_core::{Halt, Meter, Odds, Weight};

use crate::{plan, words_after};

/// The princess's chance by white and then black mice, each as `cell` keeps it.
pub fn table<W: Weight, Cell: Clone>(
    (white, black): (u64, u64),
    cell: impl Fn(&W) -> Result<Cell, Halt>,
    meter: &Meter,
) -> Result<Vec<Vec<Cell>>, Halt> {
    let words = words_after::<W>((white + black) as f64, (white + black + 2) as f64);
    let (bags, each) = ((white + 1) as f64 * (black + 1) as f64, 60.0 + words * (words + 600.0));
    plan(bags * each, bags * (size_of::<Cell>() as f64 + 2.0 * words), "use floats", meter)?;
    let mut fewer_white = vec![W::zero(); black as usize + 1];
    let mut rows = vec![vec![cell(&W::zero())?; black as usize + 1]];
    for w in 1..=white {
        let mut row: Vec<W> = Vec::with_capacity(fewer_white.len());
        for b in 0..=black {
            meter.spend(each as u64)?;
            let n = w + b;
            let mut chance = W::of(Odds::new(w, n));
            if b >= 2 {
                // Both draw black, and a white or a black mouse jumps out.
                let mut later = fewer_white[b as usize - 2].scaled(Odds::new(w, n - 2));
                if b >= 3 {
                    later.add_scaled(&row[b as usize - 3], Odds::new(b - 2, n - 2));
                }
                chance.add_scaled(&later, Odds::new(b * (b - 1), n * (n - 1)));
            }
            row.push(chance);
        }
        rows.push(row.iter().map(&cell).collect::<Result<_, _>>()?);
        fewer_white = row;
    }
    Ok(rows)
}
