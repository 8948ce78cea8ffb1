//! Arithmetic on distributions.
//!
//! Every die has a number of its own, and [`Dice`] remembers each operation by the numbers of its
//! operands. So `2d6 + 3` in a function's body is worked out once, and is the same die each time.

mod binary;
mod mixture;
mod pairs;
mod pools;
mod ranks;
mod rolls;
mod ways;

use std::cell::OnceCell;
use std::rc::Rc;

use dashu_int::{IBig, UBig};
use foldhash::HashMap;
use oddsmith_core::{Mass, Meter, Weight};

pub use binary::Binary;
pub use mixture::Mixture;
pub use rolls::{RollId, Rolls};

use crate::problem::{Outcome, Trouble};

/// The bytes of remembered dice after which they are all forgotten.
const REMEMBERED: u64 = 128 << 20;

/// Ascending values, each with its chance.
pub type Faces<W> = Vec<(i64, W)>;

/// A distribution. Its chances add up to 1, unless it has no faces.
pub struct Die<W> {
    pub id: u64,
    /// Always a spread, as the kernels take it.
    mass: Mass<W>,
    /// The machine words in its longest chance.
    words: usize,
    /// The `k` of a plain `dk`.
    pub sides: Option<i64>,
    units: OnceCell<ways::Units<W>>,
}

/// So many like dice.
pub struct Pool<W> {
    pub count: u32,
    pub die: Rc<Die<W>>,
}

impl<W> Clone for Pool<W> {
    fn clone(&self) -> Pool<W> {
        Pool { count: self.count, die: self.die.clone() }
    }
}

impl<W> Die<W> {
    #[inline]
    pub fn faces(&self) -> &[(i64, W)] {
        if let Mass::Spread(faces) = &self.mass { faces } else { &[] }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.faces().is_empty()
    }

    pub fn bytes(&self) -> u64 {
        100 + (self.faces().len() * (size_of::<(i64, W)>() + 8 * self.words)) as u64
    }

    /// The least and the greatest face.
    pub fn range(&self) -> Option<(i64, i64)> {
        Some((self.faces().first()?.0, self.faces().last()?.0))
    }
}

/// An operation, with dice as their numbers.
#[derive(PartialEq, Eq, Hash)]
enum Recipe {
    Constant(i64),
    Plain(i64),
    Pick(Rc<Vec<i64>>),
    Pair(Binary, u64, u64),
    Absolute(u64),
    Total(u32, u64),
    RolledCount(u64, u64),
    Explode(u64, u64),
    Matches(Rc<Vec<i64>>, u64),
    /// A range of ranks from the top: how many are passed over, and how many kept.
    Kept(u32, u64, u32, u32),
    Ranked(Vec<(u32, u64)>, Vec<i64>),
}

/// Makes dice, and counts the work.
pub struct Dice<'a, W> {
    pub meter: &'a Meter<'a>,
    pub empty: Rc<Die<W>>,
    made: u64,
    known: HashMap<Recipe, Rc<Die<W>>>,
    known_bytes: u64,
}

impl<'a, W: Weight> Dice<'a, W> {
    pub fn new(meter: &'a Meter<'a>) -> Dice<'a, W> {
        let empty = Rc::new(Die {
            id: 0,
            mass: Mass::Spread(Vec::new()),
            words: 0,
            sides: None,
            units: OnceCell::new(),
        });
        Dice { meter, empty, made: 0, known: HashMap::default(), known_bytes: 0 }
    }

    pub fn constant(&mut self, value: i64) -> Outcome<Rc<Die<W>>> {
        self.remembered(Recipe::Constant(value), |_| Ok(vec![(value, W::one())]))
    }

    /// `d6`, `d-6` or `d0`.
    pub fn plain(&mut self, sides: i64) -> Outcome<Rc<Die<W>>> {
        self.remembered(Recipe::Plain(sides), |dice| {
            let count = sides.unsigned_abs().max(1);
            dice.prepare(count, count, 0)?;
            let chance = W::fraction(&IBig::ONE, &UBig::from(count));
            Ok((sides.min(1)..=sides.max(-1)).map(|face| (face, chance.clone())).collect())
        })
    }

    /// Each entry is as likely as any other.
    pub fn pick(&mut self, entries: &Rc<Vec<i64>>) -> Outcome<Rc<Die<W>>> {
        self.remembered(Recipe::Pick(entries.clone()), |dice| {
            dice.prepare(0, entries.len() as u64, 0)?;
            let mut sorted = entries.to_vec();
            sorted.sort_unstable();
            let unit = W::fraction(&IBig::ONE, &UBig::from(sorted.len().max(1)));
            let face = |equal: &[i64]| (equal[0], unit.mul(&W::whole(equal.len() as i64)));
            Ok(sorted.chunk_by(i64::eq).map(face).collect())
        })
    }

    pub fn absolute(&mut self, die: &Die<W>) -> Outcome<Rc<Die<W>>> {
        self.remembered(Recipe::Absolute(die.id), |dice| dice.mapped(die, i64::checked_abs))
    }

    /// The faces with `change` done to each.
    fn mapped(&self, die: &Die<W>, change: impl Fn(i64) -> Option<i64>) -> Outcome<Faces<W>> {
        self.prepare(0, die.faces().len() as u64, die.words.min(1))?;
        let face = |(index, face): (usize, &(i64, W))| Some((change(face.0)?, index));
        let moved: Option<Vec<_>> = die.faces().iter().enumerate().map(face).collect();
        let mut moved = moved.ok_or_else(Trouble::overflow)?;
        moved.sort_unstable();
        let merged = |equal: &[(i64, usize)]| {
            (equal[0].0, sum(equal.iter().map(|&(_, index)| &die.faces()[index].1)))
        };
        Ok(moved.chunk_by(|a, b| a.0 == b.0).map(merged).collect())
    }

    fn remembered(
        &mut self,
        recipe: Recipe,
        make: impl FnOnce(&mut Self) -> Outcome<Faces<W>>,
    ) -> Outcome<Rc<Die<W>>> {
        if let Some(die) = self.known.get(&recipe) {
            return Ok(die.clone());
        }
        let faces = make(self)?;
        let die =
            self.die(faces, if let Recipe::Plain(sides) = recipe { Some(sides) } else { None });
        self.known_bytes += die.bytes();
        if let Recipe::Pick(entries) | Recipe::Matches(entries, _) = &recipe {
            self.known_bytes += 8 * entries.len() as u64;
        }
        if self.known_bytes > REMEMBERED.min(self.meter.control.max_memory / 8) {
            self.known.clear();
            self.known_bytes = 0;
        }
        self.known.insert(recipe, die.clone());
        Ok(die)
    }

    fn die(&mut self, mut faces: Faces<W>, sides: Option<i64>) -> Rc<Die<W>> {
        if let [(_, only)] = &mut faces[..] {
            *only = W::one();
        } else if !W::ROUNDS {
            let mut chances: Vec<&mut W> = faces.iter_mut().map(|face| &mut face.1).collect();
            W::align_all(&mut chances);
            W::tidy(&mut chances);
        }
        self.made += 1;
        let words = faces.iter().map(|face| face.1.words()).max().unwrap_or(0);
        Rc::new(Die {
            id: self.made,
            mass: Mass::Spread(faces),
            words,
            sides,
            units: OnceCell::new(),
        })
    }

    /// Asks for room for so many faces, and charges for so many products of chances this long.
    fn prepare(&self, faces: u64, products: u64, words: usize) -> Outcome<()> {
        let bytes = faces.saturating_mul((size_of::<(i64, W)>() + 8 * words) as u64);
        self.meter.spend(products.saturating_mul(product_work(words)))?;
        self.prepare_bytes(bytes.saturating_mul(2))
    }

    pub fn prepare_bytes(&self, bytes: u64) -> Outcome<()> {
        // Within a budget there are still floats to try, which may fit.
        if let Err(stop) = self.meter.control.allow(bytes) {
            self.meter.afford(u64::MAX)?;
            return Err(stop.into());
        }
        Ok(())
    }
}

/// About the nanoseconds that it takes to add a product this long to a sum.
pub fn product_work(words: usize) -> u64 {
    let half = words as u64 / 2;
    20 + 2 * words as u64 + half * half.min(6 * half.isqrt())
}

pub fn sum<'w, W: Weight>(chances: impl IntoIterator<Item = &'w W>) -> W {
    let mut total = W::zero();
    chances.into_iter().for_each(|chance| total.add(chance));
    total
}

/// Chances gathered by value, in any order.
struct Sums<W>(HashMap<i64, W>);

impl<W: Weight> Sums<W> {
    fn new() -> Sums<W> {
        Sums(HashMap::default())
    }

    #[inline]
    fn at(&mut self, value: i64) -> &mut W {
        self.0.entry(value).or_insert_with(W::zero)
    }

    fn into_faces(self) -> Faces<W> {
        let mut faces: Faces<W> = self.0.into_iter().collect();
        faces.sort_unstable_by_key(|face| face.0);
        faces
    }
}

/// `base^0` to `base^highest`.
fn powers<W: Weight>(base: &W, highest: usize) -> Vec<W> {
    std::iter::successors(Some(W::one()), |power| Some(power.mul(base))).take(highest + 1).collect()
}

/// C(n, 0) to C(n, highest).
fn binomials<W: Weight>(n: usize, highest: usize) -> Vec<W> {
    let mut ways = IBig::ONE;
    let next = |k: usize| {
        let these = W::fraction(&ways, &UBig::ONE);
        ways = &ways * (n - k) / (k + 1);
        these
    };
    (0..=highest).map(next).collect()
}

/// For each weight, the total of those after it.
fn totals_after<W: Weight>(weights: &[W]) -> Vec<W> {
    let mut totals = vec![W::zero(); weights.len()];
    for index in (1..weights.len()).rev() {
        totals[index - 1] = sum([&totals[index], &weights[index]]);
    }
    totals
}
