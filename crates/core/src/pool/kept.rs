//! The sum of the dice in a range of ranks.

use super::dense::{Row, Sparse};
use super::{
    Die, allow, binomials, binomials_down, common_step, pause, plan, power, product_work, sum,
    sums_are_dense, times, times_powers,
};
use crate::{Detail, Halt, Mass, Meter, Odds, Weight};

/// Of `count` dice, drops the lowest `skipped` and adds up the next `kept`.
pub fn kept_sum<W: Weight>(
    faces: &[(i64, W)],
    count: u64,
    skipped: u64,
    kept: u64,
    meter: &Meter,
) -> Result<Vec<(i64, W)>, Halt> {
    if kept == count || kept == 0 || faces.len() < 2 {
        return plain_sum(faces, count, kept, meter);
    }
    let (low, high) = (faces[0].0, faces[faces.len() - 1].0);
    let (least, most) = (times(kept, low)?, times(kept, high)?);
    let step = common_step(faces, 0);

    // Starting at the end with fewer dropped dice keeps the numbers short.
    let above = count - skipped - kept;
    let downward = above < skipped;
    let mut die = Die::of(faces);
    let mut places: Vec<u64> = faces.iter().map(|face| face.0.abs_diff(low) / step).collect();
    let span = places[places.len() - 1];
    if downward {
        die.weights.reverse();
        places = places.iter().rev().map(|place| span - place).collect();
    }
    let walk = Walk { die, places, before: above.min(skipped), kept, after: above.max(skipped) };

    let mut ways = None;
    let dense = sums_are_dense(faces.len(), kept, kept as f64 * span as f64);
    if dense {
        ways = walk.run::<W::Row>(kept as f64 * span as f64, 0.5, meter)?;
    }
    if ways.is_none() {
        let rolls = (1..faces.len()).map(|k| 1.0 + kept as f64 / k as f64).product::<f64>();
        ways = walk.run::<Sparse<W>>(rolls.min(kept as f64 * span as f64), 6.0, meter)?;
    }
    let value = |at: u64| match downward {
        true => most.wrapping_sub_unsigned(at * step),
        false => least.wrapping_add_unsigned(at * step),
    };
    let mut ways: Vec<_> = ways.into_iter().flatten().map(|(at, ways)| (value(at), ways)).collect();
    if downward {
        ways.reverse();
    }
    Ok(walk.die.chances(count, ways))
}

/// For when it does not matter which dice are kept.
fn plain_sum<W: Weight>(
    faces: &[(i64, W)],
    count: u64,
    kept: u64,
    meter: &Meter,
) -> Result<Vec<(i64, W)>, Halt> {
    let die = Mass::of_terms(faces.to_vec(), Detail::Outcomes);
    let any = if die.is_none() { Mass::None } else { Mass::Point(0, die.total()) };
    let dropped = power(&any, count - kept, Detail::Outcomes, meter)?;
    let total = power(&die, kept, Detail::Outcomes, meter)?.product(&dropped, Detail::Outcomes);
    Ok(total.terms().map(|(value, weight)| (value, weight.clone())).collect())
}

/// Deals the dice out face by face: `before` that are dropped, those `kept`, and `after` more.
struct Walk<W> {
    die: Die<W>,
    /// What each face adds to the sum, ascending from 0.
    places: Vec<u64>,
    before: u64,
    kept: u64,
    after: u64,
}

impl<W: Weight> Walk<W> {
    /// None if the rows could not hold the numbers. There are at most `sums` sums, and adding a
    /// word of a row is `work`.
    fn run<R: Row<W>>(
        &self,
        sums: f64,
        work: f64,
        meter: &Meter,
    ) -> Result<Option<Vec<(u64, W)>>, Halt> {
        self.charge(sums, work, meter)?;
        let Walk { die, before, after, .. } = self;
        let (count, kept, early) =
            (before + self.kept + after, self.kept as usize, *before as usize);
        // Row c: the ways for `before + c` dice to show faces so far, by the sum of the last c.
        let row_bits = die.bits * (before + self.kept - 1) as f64;
        let mut rows: Vec<R> = (0..kept).map(|_| R::new(row_bits)).collect();
        let mut result = R::new(die.bits * count as f64);
        let of_all: Vec<W> = binomials(count, early + kept);
        let of_placed: Vec<Vec<W>> = (0..kept).map(|c| binomials(before + c as u64, c)).collect();

        let mut earlier = W::zero();
        // For the weight at hand, the ways for k of the first `before + c` dice to show its face.
        let (mut weight, mut showing) = (None, Vec::new());
        for ((face, later), &place) in die.weights.iter().zip(die.later()).zip(&self.places) {
            pause(meter)?;
            let closing = mostly_this_face(face, &later, *after, early + kept)?;
            let mut all_alike = W::zero();
            for dropped in (0..=early).rev() {
                all_alike = all_alike.mul(&earlier);
                all_alike.add_product(&of_all[dropped], &closing[early + kept - dropped]);
            }
            result.add_term(self.kept * place, &all_alike);
            for (c, row) in rows.iter().enumerate().skip(1) {
                let factor = of_all[early + c].mul(&closing[kept - c]);
                result.add_row(row, (kept - c) as u64 * place, &factor);
            }
            if Some(&place) == self.places.last() {
                break;
            }

            let opening = mostly_this_face(face, &earlier, *before, kept - 1)?;
            if showing.is_empty() || face.figure() != weight {
                (weight, showing) = (face.figure(), times_powers(&of_placed, face));
            }
            for c in (1..kept).rev() {
                let (fewer, row) = rows.split_at_mut(c);
                for (k, source) in fewer[1..].iter().rev().enumerate().map(|(k, row)| (k + 1, row))
                {
                    row[0].add_row(source, k as u64 * place, &showing[c][k]);
                }
                row[0].add_term(c as u64 * place, &opening[c]);
            }
            earlier.add(face);
        }
        Ok(result.into_terms())
    }

    fn charge(&self, sums: f64, work: f64, meter: &Meter) -> Result<(), Halt> {
        let (kept, placed) = (self.kept as f64, self.before + self.kept);
        let (words, all_words) = (self.die.words(placed), self.die.words(placed + self.after));
        allow::<()>(kept * sums / 2.0, words + work, meter)?;
        allow::<W>(kept * kept / 2.0 + 4.0 * placed as f64 + sums, all_words, meter)?;
        let moving =
            kept * kept * (40.0 + sums / 12.0 * work * (1.0 + product_work(words, words / 4.0)));
        let closing = kept * sums / 4.0 * work * (1.0 + product_work(all_words, words));
        let factors = placed as f64 * (200.0 + 3.0 * product_work(all_words, words));
        let tails =
            if W::ROUNDS { 20.0 * self.after as f64 } else { product_work(all_words, all_words) };
        plan(self.places.len() as f64 * (moving + closing + factors + tails), meter)
    }
}

/// For each i up to `most`, the ways for `spare + i` dice to show `face` or `other`, at least i of
/// them `face`. With one more die, `next = (face + other) × this − slip`.
fn mostly_this_face<W: Weight>(
    face: &W,
    other: &W,
    spare: u64,
    most: usize,
) -> Result<Vec<W>, Halt> {
    let either = sum([face, other]);
    let mut slip = other.pow(spare + 1);
    let slips = binomials_down::<W>(spare, most).into_iter().take(most).map(|orders| {
        let term = orders.mul(&slip);
        slip = slip.mul(face);
        term
    });
    let slips: Vec<W> = slips.collect();
    if !W::ROUNDS {
        let mut ways = vec![either.pow(spare)];
        for (i, slip) in slips.iter().enumerate() {
            let mut next = ways[i].mul(&either);
            next.sub(slip);
            ways.push(next);
        }
        return Ok(ways);
    }

    // Subtracting would lose the digits of small chances, so floats add up the last and go back.
    let dice = spare + most as u64;
    let ratio = other.mul(&face.inverse().ok_or(Halt::NotInvertible)?);
    let mut term = face.pow(dice);
    let mut last = term.clone();
    for others in 0..spare {
        term = term.mul(&ratio).scaled(Odds::new(dice - others, others + 1));
        last.add(&term);
    }
    let share = either.inverse().ok_or(Halt::NotInvertible)?;
    let mut ways = vec![last];
    for (i, slip) in slips.iter().rev().enumerate() {
        ways.push(sum([&ways[i], slip]).mul(&share));
    }
    ways.reverse();
    Ok(ways)
}
