//! Running rules written in Rust in the arithmetic that was asked for.

use std::hash::Hash;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use foldhash::fast::FixedState;
use oddsmith_core::{Control, EXACT_WORK, Halt, Meter, Random, Residue, Stop, Weight, estimate};
use rayon::prelude::*;
use serde_json::{Value as Json, json};

use crate::figure::{Scaled, Trust};
use crate::{Error, Figure, Mode};

/// A map in order of first appearance, so that nothing depends on hash order.
pub(crate) type Map<K, V> = indexmap::IndexMap<K, V, FixedState>;

/// [`crate::Options`] that have been checked.
#[derive(Clone, Copy)]
pub(crate) struct Work<'a> {
    pub(crate) mode: Mode,
    pub(crate) first_play: u64,
    pub(crate) tolerance: f64,
    pub(crate) control: &'a Control,
}

impl Work<'_> {
    /// The result, and the mode that gave it. Residues come from the exact result.
    pub(crate) fn solve<T>(
        &self,
        exactly: impl FnOnce(&Meter) -> Result<T, Halt>,
        in_floats: impl FnOnce(&Meter) -> Result<T, Halt>,
    ) -> Result<(T, Mode), Error> {
        if self.mode != Mode::Float {
            match exactly(&Meter::new(self.control, self.exact_budget())) {
                Err(Halt::OverBudget) => {}
                result => return Ok((result.map_err(halted)?, self.exact_mode())),
            }
        }
        Ok((in_floats(&Meter::new(self.control, None)).map_err(halted)?, Mode::Float))
    }

    pub(crate) fn exact_budget(&self) -> Option<u64> {
        (self.mode == Mode::Auto).then_some(EXACT_WORK)
    }

    pub(crate) fn exact_mode(&self) -> Mode {
        if let Mode::Modulo(_) = self.mode { self.mode } else { Mode::Exact }
    }

    /// A chance as it is reported.
    pub(crate) fn chance(&self, weight: &impl Weight) -> Result<Figure, Halt> {
        reduced(chance(weight), self.mode)
    }

    /// How often each result comes up, in order of first appearance.
    pub(crate) fn count<K: Eq + Hash + Send, E: From<Error> + Send, P>(
        &self,
        (plays, seed): (u64, u64),
        new_player: impl Fn() -> P + Sync,
    ) -> Result<Map<K, u64>, E>
    where
        P: FnMut(Random, &Meter) -> Result<K, E>,
    {
        let done = AtomicU64::new(0);
        let batch = plays.div_ceil(256).clamp(1, 1 << 16);
        let play_batch = |index: u64| {
            let (before, outer) = (done.load(Relaxed), self.control.clone());
            let control = self.control.clone();
            let control = control.watched_by(move |_| outer.tick("plays", before, Some(plays)));
            let (meter, mut play) = (Meter::new(&control, None), new_player());
            let mut counts = Map::default();
            let size = batch.min(plays - index * batch);
            for number in (0..size).map(|offset| self.first_play + index * batch + offset) {
                *counts.entry(play(Random::for_play(seed, number), &meter)?).or_default() += 1;
            }
            let done = done.fetch_add(size, Relaxed) + size;
            self.control.tick("plays", done, Some(plays)).map_err(Error::stopped)?;
            Ok(counts)
        };
        let added = |mut sums: Map<K, u64>, more: Map<K, u64>| {
            more.into_iter().for_each(|(key, count)| *sums.entry(key).or_default() += count);
            Ok(sums)
        };
        (0..plays.div_ceil(batch)).into_par_iter().map(play_batch).try_reduce(Map::default, added)
    }
}

/// The figure, as a residue if the mode asks for one.
pub(crate) fn reduced(figure: Figure, mode: Mode) -> Result<Figure, Halt> {
    let (Mode::Modulo(prime), Some(exact)) = (mode, figure.exact()) else {
        return Ok(figure);
    };
    let residue = || Residue::fraction(exact.0.numerator(), exact.0.denominator()).value();
    let residue = Residue::modulo(prime, residue).ok_or_else(|| {
        let message = format!("a figure has no residue: {prime} divides its denominator");
        Stop::limit(message, "use another prime")
    })?;
    Ok(Figure(Trust::Residue(residue)))
}

pub(crate) fn halted(halt: Halt) -> Error {
    match halt {
        Halt::Stop(stop) => Error::stopped(stop),
        Halt::NotInvertible => {
            Error::limit("a chance is too uncertain in floats to divide by", "solve it exactly")
        }
        _ => Error::limit("the game could not be solved within the work allowed", "simulate it"),
    }
}

/// An exact or float weight as a figure.
pub(crate) fn figure(weight: &impl Weight) -> Figure {
    Figure::from_core(weight.figure().expect("only a residue can lack a figure"))
}

/// Like [`figure`], with the bounds kept between 0 and 1.
pub(crate) fn chance(weight: &impl Weight) -> Figure {
    let clamped = |value: Scaled| match value {
        _ if value < Scaled::ZERO => Scaled::ZERO,
        _ if value > Scaled::ONE => Scaled::ONE,
        _ => value,
    };
    Figure(match figure(weight).0 {
        Trust::Bounded { value, low, high } => {
            Trust::Bounded { value: clamped(value), low: clamped(low), high: clamped(high) }
        }
        other => other,
    })
}

/// The chance of what came up `count` times in so many plays.
pub(crate) fn share(count: u64, plays: u64) -> Figure {
    Figure::from_core(estimate::chance(count, plays))
}

/// One line of JSON: the format, the mode, and then these fields.
pub(crate) fn json_line(mode: Mode, fields: Json) -> String {
    let mut line = match mode {
        Mode::Exact => json!({"format": 1, "mode": "exact"}),
        Mode::Auto | Mode::Float => json!({"format": 1, "mode": "float"}),
        Mode::Modulo(prime) => json!({"format": 1, "mode": "mod", "modulus": prime}),
        Mode::Simulate { plays, seed } => {
            json!({"format": 1, "mode": "simulate", "plays": plays, "seed": seed})
        }
    };
    if let (Some(line), Json::Object(fields)) = (line.as_object_mut(), fields) {
        line.extend(fields);
    }
    format!("{line}\n")
}

/// The headings of [`csv_cells`] after the figure's own name.
pub(crate) const CSV_HEADINGS: [&str; 3] = ["exact", "low", "high"];

/// A figure's value, then its fraction or its bounds.
pub(crate) fn csv_cells(figure: &Figure) -> [String; 4] {
    use crate::figure::Round;
    let number = |number: Scaled, round| match number.fits_a_double() {
        true => json!(number.to_f64(round)).to_string(),
        false => number.scientific(13, round),
    };
    let none = String::new;
    match &figure.0 {
        Trust::Bounded { value, low, high } => [
            number(*value, Round::Nearest),
            none(),
            number(*low, Round::Down),
            number(*high, Round::Up),
        ],
        Trust::Residue(residue) => [residue.to_string(), none(), none(), none()],
        _ => [number(figure.scaled(), Round::Nearest), figure.to_string(), none(), none()],
    }
}
