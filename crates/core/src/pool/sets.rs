//! The most dice that show one face.

use dashu_int::UBig;

use super::{
    Die, allow, binomials, binomials_down, chances_of_steps, kept_sum, pause, plan, powers,
    product_work, shared_weight, sum,
};
use crate::{Halt, Meter, Weight};

/// The size of the largest set among `count` dice, or `cap` if that is less.
pub fn largest_set<W: Weight>(
    faces: &[(i64, W)],
    count: u64,
    cap: u64,
    meter: &Meter,
) -> Result<Vec<(i64, W)>, Halt> {
    let cap = cap.min(count);
    let least = count.div_ceil(faces.len().max(1) as u64);
    if cap <= least || faces.is_empty() {
        let any = kept_sum(faces, count, 0, 0, meter)?;
        return Ok(any.into_iter().map(|(_, chance)| (cap as i64, chance)).collect());
    }
    let Some(face) = shared_weight(faces) else {
        return swept(&Die::of(faces), count, least, cap, meter);
    };
    let (dice, sides) = (count as f64, faces.len() as f64);
    let words = dice * sides.log2() / 64.0;
    allow::<UBig>(4.0 * dice, words, meter)?;
    let rows: f64 = (least..cap).map(|most| sides.min(dice / most as f64) + 1.0).sum();
    plan(rows * dice * (50.0 + product_work(words, cap as f64 / 64.0) / 2.0), meter)?;

    let mut at_most = vec![UBig::ZERO; least as usize];
    for most in least..cap {
        at_most.push(fair_ways(faces.len(), count as usize, most as usize));
        pause(meter)?;
    }
    at_most.push(UBig::from(faces.len()).pow(count as usize));
    Ok(chances_of_steps(&at_most, &face.pow(count)))
}

/// The ways to roll `count` dice with no face more than `most` times. The last die may show any
/// face but one that is full: `ways(s, n + 1) = s (ways(s, n) − C(n, most) ways(s − 1, n − most))`.
fn fair_ways(sides: usize, count: usize, most: usize) -> UBig {
    let mut orders = vec![UBig::ONE];
    for more in 1..count - most {
        orders.push(&orders[more - 1] * (most + more) / more);
    }
    let mut fewer_sides: Vec<UBig> = Vec::new();
    for full in (0..=sides.min(count / (most + 1))).rev() {
        let mut ways = vec![UBig::ONE];
        for dice in 0..count - full * (most + 1) {
            let others = dice.checked_sub(most).and_then(|n| fewer_sides.get(n).zip(orders.get(n)));
            ways.push(match others {
                Some((others, orders)) => (&ways[dice] - others * orders) * (sides - full),
                None => &ways[dice] * (sides - full),
            });
        }
        fewer_sides = ways;
    }
    fewer_sides.pop().unwrap_or_default()
}

/// Face by face, for any weights. A roll leaves the walk at the first face that reaches `cap`.
fn swept<W: Weight>(
    die: &Die<W>,
    count: u64,
    least: u64,
    cap: u64,
    meter: &Meter,
) -> Result<Vec<(i64, W)>, Halt> {
    let (words, cells) = (die.words(count), count as f64 * cap as f64);
    allow::<W>(2.0 * cells, words, meter)?;
    let each = 10.0 + product_work(words, die.words(cap)) / 4.0;
    plan(die.weights.len() as f64 * cells * (4.0 + cap as f64 / 4.0) * each, meter)?;

    let (count, cap) = (count as usize, cap as usize);
    let of_all: Vec<W> = binomials(count as u64, count);
    let of_placed: Vec<Vec<W>> = (0..=count).map(|n| binomials(n as u64, n.min(cap - 1))).collect();
    let orders: Vec<W> = binomials_down(cap as u64 - 1, count - cap);
    // By dice placed, then by largest set.
    let mut ways: Vec<Vec<W>> = (0..=count).map(|n| vec![W::zero(); cap.min(n + 1)]).collect();
    ways[0][0] = W::one();
    let mut capped = W::zero();
    for (face, later) in die.weights.iter().zip(die.later()) {
        pause(meter)?;
        let (either, powers) = (sum([face, &later]), powers(face, cap));
        // The ways for the dice not yet placed to show this face `cap` times, and none before it.
        let (mut reaching, mut just) = (W::zero(), powers[cap].clone());
        for (placed, orders) in (0..=count - cap).rev().zip(&orders) {
            reaching = reaching.mul(&either);
            reaching.add_product(orders, &just);
            just = just.mul(&later);
            capped.add_product(&sum(&ways[placed]).mul(&of_all[placed]), &reaching);
        }
        for placed in (1..=count).rev() {
            let (fewer, row) = ways.split_at_mut(placed);
            for k in 1..row[0].len() {
                let factor = of_placed[placed][k].mul(&powers[k]);
                for (largest, ways) in fewer[placed - k].iter().enumerate() {
                    row[0][largest.max(k)].add_product(ways, &factor);
                }
            }
        }
    }
    let all = ways.swap_remove(count).into_iter().chain([capped]);
    Ok(die.chances(count as u64, (0..).zip(all).skip(least as usize).collect()))
}
