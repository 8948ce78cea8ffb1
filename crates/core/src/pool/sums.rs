//! Sums of equal dice: powers of a polynomial.

use std::collections::VecDeque;

use dashu_base::DivExactAssign;
use dashu_int::{IBig, UBig};

use super::{
    Die, allow, binomials, common_step, pause, plan, powers, product_work, shared_weight,
    sums_are_dense, times, whole,
};
use crate::{Detail, Halt, Mass, Meter, Weight};

/// The sum of `count` fair dice that show `low..=high`, a range that is not empty.
pub fn uniform_sum<W: Weight>(
    count: u64,
    low: i64,
    high: i64,
    detail: Detail,
    meter: &Meter,
) -> Result<Mass<W>, Halt> {
    let (least, most) = (times(count, low)?, times(count, high)?);
    if least == most {
        return Ok(Mass::Point(least, W::one()));
    }
    let sides = UBig::from(high.abs_diff(low)) + 1u8;
    if detail == Detail::Moments {
        let twice_mean = IBig::from(least) + most;
        let twelve_squares = twice_mean.sqr() * 3u8 + (sides.sqr() - 1u8) * count;
        // Reduced, so that a residue is not divided by a prime that the answer lacks.
        let reduced = |num: IBig, den: u8| {
            let (num, den) = dashu_ratio::RBig::from_parts(num, den.into()).into_parts();
            W::fraction(&num, &den)
        };
        let moments = [W::one(), reduced(twice_mean, 2), reduced(twelve_squares.into(), 12)];
        return Ok(Mass::Moments(Box::new(moments)));
    }
    let face = W::fraction(&IBig::ONE, &sides);
    let chances = fair_power(&face, high.abs_diff(low).saturating_add(1), count, meter)?;
    Ok(Mass::Spread((least..=most).zip(chances).collect()))
}

/// The sum of `count` independent copies of `die`.
pub fn power<W: Weight>(
    die: &Mass<W>,
    count: u64,
    detail: Detail,
    meter: &Meter,
) -> Result<Mass<W>, Halt> {
    match (die, count) {
        (_, 0) => Ok(Mass::certain()),
        (Mass::None, _) => Ok(Mass::None),
        (Mass::Point(value, weight), _) => {
            Ok(Mass::Point(times(count, *value)?, raised(weight, count, meter)?))
        }
        (Mass::Spread(_), 1) if detail == Detail::Outcomes => Ok(die.clone()),
        (Mass::Spread(faces), _) if detail == Detail::Outcomes => {
            spread_power(faces, count, meter).map(Mass::Spread)
        }
        _ => moments_power(die.moments(), count, meter),
    }
}

fn raised<W: Weight>(base: &W, count: u64, meter: &Meter) -> Result<W, Halt> {
    let mut base = base.clone();
    W::tidy(&mut [&mut base]);
    let die = Die::of(&[(0, base.clone())]);
    let words = die.words(count) + unit_words(&die.unit, count);
    allow::<W>(4.0, words, meter)?;
    plan(product_work(words, words), meter)?;
    Ok(base.pow(count))
}

/// The words in the denominator of `unit^count`.
fn unit_words<W: Weight>(unit: &W, count: u64) -> f64 {
    if unit.words() == 0 { 0.0 } else { -unit.approx().log2() * count as f64 / 64.0 }
}

fn moments_power<W: Weight>(moments: [W; 3], count: u64, meter: &Meter) -> Result<Mass<W>, Halt> {
    if count == 1 {
        return Ok(Mass::Moments(Box::new(moments)));
    }
    let [total, first, second] = &moments;
    let but_two = raised(total, count - 2, meter)?;
    let but_one = but_two.mul(total);
    let one_of = but_one.mul(&whole(count.into()));
    let two_of = but_two.mul(&whole(UBig::from(count) * (count - 1)));
    let mut squares = one_of.mul(second);
    squares.add_product(&two_of, &first.mul(first));
    Ok(Mass::Moments(Box::new([but_one.mul(total), one_of.mul(first), squares])))
}

fn spread_power<W: Weight>(
    faces: &[(i64, W)],
    count: u64,
    meter: &Meter,
) -> Result<Vec<(i64, W)>, Halt> {
    let (low, high) = (faces[0].0, faces[faces.len() - 1].0);
    let (least, _) = (times(count, low)?, times(count, high)?);
    let step = common_step(faces, 0);
    let span = high.abs_diff(low) / step;
    let value = |at: u64| least.wrapping_add_unsigned(at.wrapping_mul(step));
    let listed = |chances: Vec<W>| (0..).map(value).zip(chances).collect();

    if let ([(_, a), (_, b)], true) = (faces, W::ROUNDS) {
        return coin_power([a, b], count, meter).map(listed);
    }
    if let Some(face) = shared_weight(faces).filter(|_| span < faces.len() as u64) {
        return fair_power(face, span + 1, count, meter).map(listed);
    }
    let (die, outcomes) = (Die::of(faces), count as f64 * span as f64 + 1.0);
    let dense = sums_are_dense(faces.len(), count, outcomes);
    if dense {
        allow::<W>(2.0 * outcomes, die.words(count), meter)?;
    }
    let wholes: Option<Vec<IBig>> = die.weights.iter().map(whole_value).collect();
    match wholes {
        Some(wholes) if dense && count > 2 => {
            let each = 60.0 + 2.0 * product_work(die.words(count), die.words(1));
            plan(outcomes * faces.len() as f64 * each, meter)?;
            let places = faces.iter().map(|face| face.0.abs_diff(low) / step);
            let ways = whole_power(&places.zip(wholes).collect::<Vec<_>>(), count, meter)?;
            let possible = (0..).zip(ways).filter(|(_, ways)| !ways.is_zero());
            let terms = possible.map(|(at, ways)| (value(at), W::fraction(&ways, &UBig::ONE)));
            Ok(die.chances(count, terms.collect()))
        }
        _ => multiplied_out(faces, count, dense.then_some(outcomes), meter),
    }
}

fn whole_value<W: Weight>(weight: &W) -> Option<IBig> {
    match weight.figure()? {
        crate::Figure::Exact(value) => Some(value.into_parts().0),
        _ => None,
    }
}

/// The chances of a sum of dice whose `sides` faces are consecutive and each as likely as `face`.
fn fair_power<W: Weight>(face: &W, sides: u64, count: u64, meter: &Meter) -> Result<Vec<W>, Halt> {
    if sides == 2 && W::ROUNDS {
        return coin_power([face, face], count, meter);
    }
    let outcomes = count as f64 * (sides - 1) as f64 + 1.0;
    let words = count as f64 * (sides as f64).log2() / 64.0;
    allow::<W>(2.0 * outcomes, if face.words() == 0 { 0.0 } else { words }, meter)?;
    allow::<UBig>(sides as f64, words, meter)?;
    plan(outcomes * (100.0 + 3.0 * words), meter)?;

    // P = ((1 − x^s) / (1 − x))^n satisfies (1 − x)(1 − x^s) P' = n (1 − s x^(s−1) + (s − 1) x^s) P.
    let unit = raised(face, count, meter)?;
    let last = count * (sides - 1);
    let mut chances = Vec::with_capacity(last as usize + 1);
    chances.push(unit.clone());
    let mut recent = VecDeque::from([UBig::ONE]);
    for k in 1..=last / 2 {
        let mut ways = &recent[0] * (count + k - 1);
        if let Some(oldest) = recent.get(sides as usize) {
            ways += oldest * (last + sides + 1 - k);
            recent.pop_back();
        }
        if let Some(old) = recent.get(sides as usize - 1) {
            ways -= old * (last + count + sides - k);
        }
        let divides = ways.div_exact_assign(k, &());
        debug_assert!(divides);
        chances.push(whole::<W>(ways.clone()).mul(&unit));
        recent.push_front(ways);
        if k % 1024 == 0 {
            pause(meter)?;
        }
    }
    for mirrored in (0..last.div_ceil(2) as usize).rev() {
        chances.push(chances[mirrored].clone());
    }
    Ok(chances)
}

/// The chances of each number of second faces.
fn coin_power<W: Weight>(faces: [&W; 2], count: u64, meter: &Meter) -> Result<Vec<W>, Halt> {
    allow::<W>(3.0 * count as f64, 0.0, meter)?;
    plan(40.0 * count as f64, meter)?;
    let [first, second] = faces.map(|face| powers(face, count as usize));
    let both = first.iter().rev().zip(&second).map(|(a, b)| a.mul(b));
    Ok(both.zip(binomials(count, count as usize)).map(|(both, ways)| both.mul(&ways)).collect())
}

/// The coefficients of `P = D^count`, from `D P' = count D' P`. The first of `die` is at 0.
fn whole_power(die: &[(u64, IBig)], count: u64, meter: &Meter) -> Result<Vec<IBig>, Halt> {
    let first = &die[0].1;
    let mut ways = vec![first.pow(count as usize)];
    for k in 1..=count * die[die.len() - 1].0 {
        let mut sum = IBig::ZERO;
        for (at, weight) in die[1..].iter().take_while(|face| face.0 <= k) {
            sum += &ways[(k - at) as usize] * (weight * (((count + 1) * at) as i64 - k as i64));
        }
        ways.push(sum / (first * k));
        if k % 256 == 0 {
            pause(meter)?;
        }
    }
    Ok(ways)
}

/// By squaring if the sums fill these many `outcomes`; else die by die, since squaring would find
/// each scattered sum many times over.
fn multiplied_out<W: Weight>(
    faces: &[(i64, W)],
    count: u64,
    outcomes: Option<f64>,
    meter: &Meter,
) -> Result<Vec<(i64, W)>, Halt> {
    let die = Mass::Spread(faces.to_vec());
    let mut sum = die.clone();
    if let Some(outcomes) = outcomes {
        plan(outcomes * outcomes * if W::ROUNDS { 0.03 } else { 5.0 }, meter)?;
        for bit in (0..count.ilog2()).rev() {
            sum = sum.product(&sum, Detail::Outcomes);
            if count >> bit & 1 == 1 {
                sum = sum.product(&die, Detail::Outcomes);
            }
            pause(meter)?;
        }
    } else {
        // Three faces or more, so far apart, give about half the square of the count in sums.
        allow::<W>(count as f64 * count as f64 / 2.0, 0.0, meter)?;
        for _ in 1..count {
            let words = (sum.words() as u64).saturating_mul(faces.len() as u64);
            meter.control.allow(words.saturating_mul(8))?;
            meter.spend(words.saturating_mul(4))?;
            sum = sum.product(&die, Detail::Outcomes);
        }
    }
    Ok(sum.terms().map(|(value, weight)| (value, weight.clone())).collect())
}
