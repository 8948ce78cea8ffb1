//! The results of many runs, mixed by weight into one die.

use std::rc::Rc;

use foldhash::HashMap;
use oddsmith_core::{Halt, Weight};

use super::{Dice, Die, Faces, Sums, sum};
use crate::problem::Outcome;

/// The bytes of dice that may wait to be added in.
const WAITING: u64 = 8 << 20;

pub struct Mixture<W> {
    sums: Sums<W>,
    /// Many runs give the same die, so its weights are added up before its faces are gone through.
    waiting: Vec<(Rc<Die<W>>, W)>,
    places: HashMap<u64, usize>,
    waiting_bytes: u64,
    /// The total weight of the dice that have left `waiting`.
    spread: W,
    spread_sums: Sums<W>,
    /// Whether some run gave nothing, so that the others must be scaled up.
    dropped: bool,
}

impl<W: Weight> Mixture<W> {
    pub fn new() -> Mixture<W> {
        Mixture {
            sums: Sums::new(),
            waiting: Vec::new(),
            places: HashMap::default(),
            waiting_bytes: 0,
            spread: W::zero(),
            spread_sums: Sums::new(),
            dropped: false,
        }
    }

    #[inline]
    pub fn add_number(&mut self, value: i64, weight: &W, dice: &Dice<W>) -> Outcome<()> {
        self.sums.at(value).add(weight);
        match self.sums.0.len() {
            ..4096 => Ok(()),
            faces => dice.prepare(faces as u64, 0, weight.words()),
        }
    }

    pub fn add_die(&mut self, die: Rc<Die<W>>, weight: &W, dice: &Dice<W>) -> Outcome<()> {
        if die.is_empty() {
            self.dropped = true;
            return Ok(());
        }
        let place = *self.places.entry(die.id).or_insert_with(|| {
            self.waiting_bytes += die.bytes();
            self.waiting.push((die, W::zero()));
            self.waiting.len() - 1
        });
        self.waiting[place].1.add(weight);
        if self.waiting_bytes > WAITING { self.spread_waiting(dice) } else { Ok(()) }
    }

    /// `unit` turns weights into chances, if they are not chances already.
    pub fn into_die(self, unit: Option<W>, dice: &mut Dice<W>) -> Outcome<Rc<Die<W>>> {
        let faces = self.into_faces(unit, dice)?;
        Ok(if faces.is_empty() { dice.empty.clone() } else { dice.die(faces, None) })
    }

    pub(super) fn into_faces(mut self, mut unit: Option<W>, dice: &Dice<W>) -> Outcome<Faces<W>> {
        self.spread_waiting(dice)?;
        let mut faces = self.sums.into_faces();
        if faces.is_empty() && self.spread_sums.0.is_empty() {
            return Ok(faces);
        }
        if self.dropped {
            let kept = sum(faces.iter().map(|face| &face.1).chain([&self.spread]));
            // Inverting takes a greatest common divisor.
            dice.prepare(0, 50, kept.words())?;
            unit = Some(kept.inverse().ok_or(Halt::NotInvertible)?);
        }
        if !self.spread_sums.0.is_empty() {
            faces.iter().for_each(|(value, weight)| self.spread_sums.at(*value).add(weight));
            faces = self.spread_sums.into_faces();
        }
        if let Some(unit) = unit {
            dice.prepare(0, faces.len() as u64, faces[0].1.words() + unit.words())?;
            faces.iter_mut().for_each(|(_, weight)| *weight = weight.mul(&unit));
        }
        Ok(faces)
    }

    fn spread_waiting(&mut self, dice: &Dice<W>) -> Outcome<()> {
        for (die, weight) in self.waiting.drain(..) {
            // The sums grow longer than any term, where denominators differ.
            let so_far = self.spread_sums.0.get(&die.faces()[0].0).map_or(0, W::words);
            let words = so_far.max(die.words + weight.words());
            dice.prepare(self.spread_sums.0.len() as u64, 2 * die.faces().len() as u64, words)?;
            for (face, chance) in die.faces() {
                self.spread_sums.at(*face).add_product(chance, &weight);
            }
            self.spread.add(&weight);
        }
        self.places.clear();
        self.waiting_bytes = 0;
        Ok(())
    }
}
