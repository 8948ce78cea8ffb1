//! The longest run of consecutive faces that are shown.

use std::collections::BTreeMap;

use dashu_int::UBig;

use super::{
    Die, allow, binomials, chances_of_steps, kept_sum, pause, plan, product_work, shared_weight,
    times_powers,
};
use crate::{Halt, Meter, Weight};

/// The length of the longest straight among `count` dice, or `cap` if that is less.
pub fn longest_straight<W: Weight>(
    faces: &[(i64, W)],
    count: u64,
    cap: u64,
    meter: &Meter,
) -> Result<Vec<(i64, W)>, Halt> {
    // How many consecutive faces end at each one.
    let mut runs = vec![1; faces.len()];
    for face in (1..faces.len()).filter(|&face| faces[face].0.abs_diff(faces[face - 1].0) == 1) {
        runs[face] += runs[face - 1];
    }
    let cap = cap.min(count).min(runs.iter().copied().max().unwrap_or(0) as u64) as usize;
    if cap <= 1 {
        let any = kept_sum(faces, count, 0, 0, meter)?;
        return Ok(any.into_iter().map(|(_, chance)| (cap as i64, chance)).collect());
    }
    let Some(face) = shared_weight(faces) else {
        return swept(&Die::of(faces), &runs, count, cap, meter);
    };
    let (sides, shown) = (faces.len() as f64, count.min(faces.len() as u64) as usize);
    let (words, cells) = (count as f64 * sides.log2() / 64.0, sides * shown as f64);
    allow::<UBig>(cells, shown as f64 * sides.log2() / 64.0, meter)?;
    allow::<UBig>((shown + 2 * cap) as f64, words, meter)?;
    let covering = shown as f64 * (shown as f64 * words + product_work(words, words));
    plan(cap as f64 * cells * (30.0 + shown as f64 / 32.0) + covering, meter)?;

    // The ways for the dice to show exactly s given faces: the s-th difference of s^count.
    let mut covers: Vec<UBig> = (0..=shown).map(|s| UBig::from(s).pow(count as usize)).collect();
    for s in (1..=shown).flat_map(|round| (round..=shown).rev()) {
        covers[s] = &covers[s] - &covers[s - 1];
    }
    let mut at_most = vec![UBig::ZERO];
    for most in 1..cap {
        let subsets = subsets_by_size(&runs, shown, most);
        at_most.push(subsets.iter().zip(&covers).map(|(subsets, covers)| subsets * covers).sum());
        pause(meter)?;
    }
    at_most.push(UBig::from(faces.len()).pow(count as usize));
    Ok(chances_of_steps(&at_most, &face.pow(count)))
}

/// For each size up to `largest`, the sets of faces with no straight longer than `most`.
fn subsets_by_size(runs: &[usize], largest: usize, most: usize) -> Vec<UBig> {
    let mut among_first = vec![vec![UBig::ONE]];
    for (face, &run) in runs.iter().enumerate() {
        let mut sets = among_first[face].clone();
        sets.resize(largest.min(face + 1) + 1, UBig::ZERO);
        sets[1..].iter_mut().zip(&among_first[face]).for_each(|(sets, without)| *sets += without);
        if run > most {
            // Those in which this face is the first to make a straight too long.
            let free = &among_first[face - most - usize::from(run > most + 1)];
            sets.iter_mut().skip(most + 1).zip(free).for_each(|(sets, spoilt)| *sets -= spoilt);
        }
        among_first.push(sets);
    }
    among_first.pop().unwrap_or_default()
}

/// Face by face, for any weights.
fn swept<W: Weight>(
    die: &Die<W>,
    runs: &[usize],
    count: u64,
    cap: usize,
    meter: &Meter,
) -> Result<Vec<(i64, W)>, Halt> {
    let (dice, words, states) = (count as f64, die.words(count), (cap * cap) as f64 / 2.0);
    allow::<W>(dice * (dice + 2.0 * states), words, meter)?;
    let each = 10.0 + product_work(words, words) / 8.0;
    plan(runs.len() as f64 * (states / 2.0 + 3.0) * dice * dice / 2.0 * each, meter)?;

    let count = count as usize;
    let of_placed: Vec<Vec<W>> = (0..=count).map(|n| binomials(n as u64, n)).collect();
    // By the longest straight and the one still open, then by dice placed.
    let mut none = vec![None; count + 1];
    none[0] = Some(W::one());
    let mut states = BTreeMap::from([((0, 0), none)]);
    for (index, face) in die.weights.iter().enumerate() {
        let factors = times_powers(&of_placed, face);
        let goes_on = runs.get(index + 1).is_some_and(|&run| run > 1);
        let mut next = BTreeMap::new();
        for ((longest, open), ways) in states {
            pause(meter)?;
            let placed =
                || ways.iter().enumerate().filter_map(|(n, ways)| Some((n, ways.as_ref()?)));
            let missed = next.entry((longest, 0)).or_insert_with(|| vec![None; count + 1]);
            for (n, ways) in placed() {
                missed[n].get_or_insert_with(W::zero).add(ways);
            }
            let longest = cap.min(longest.max(open + 1));
            let open = if goes_on && longest < cap { open + 1 } else { 0 };
            let shown = next.entry((longest, open)).or_insert_with(|| vec![None; count + 1]);
            for (n, ways) in placed() {
                for total in n + 1..=count {
                    let factor = &factors[total][total - n];
                    shown[total].get_or_insert_with(W::zero).add_product(ways, factor);
                }
            }
        }
        states = next;
    }
    let done =
        states.into_iter().filter_map(|(state, mut ways)| Some((state.0 as i64, ways.pop()??)));
    Ok(die.chances(count as u64, done.collect()))
}
