use std::collections::BTreeMap;
use std::rc::Rc;

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use oddsmith_core::{Detail, Exact, Float, Mass, Odds, Residue, Via, Weight, Wide};

use crate::reference::*;

fn random_odds(random: &mut Random) -> (Odds, RBig) {
    let bits = [3, 20, 63][random.below(3)];
    let [num, den] = [(); 2].map(|_| u64::try_from(random.natural(bits)).unwrap());
    (Odds::new(num, den), ratio(num as i64, den))
}

/// Sizes lie on both sides of where digits and scales change.
fn random_value(random: &mut Random) -> RBig {
    let bits = [3, 3, 70, 300, 2500][random.below(5)];
    let power = RBig::from(UBig::ONE << [0, 0, 0, 64, 255, 256, 512, 1100][random.below(8)]);
    if random.below(2) == 0 { random.fraction(bits) * power } else { random.fraction(bits) / power }
}

fn random_calculation<W: Weight>(seed: u64) {
    let random = &mut Random::new(seed);
    let mut truths: Vec<RBig> = (0..4).map(|_| random_value(random)).collect();
    let mut values: Vec<W> = truths.iter().map(weight).collect();
    for _ in 0..14 {
        let [at, a, b] = [(); 3].map(|_| random.below(4));
        let (x, y) = (values[a].clone(), values[b].clone());
        let (p, q) = (truths[a].clone(), truths[b].clone());
        let (odds, share) = random_odds(random);
        let (value, truth) = (&mut values[at], &mut truths[at]);
        match random.below(11) {
            0 => (_, *truth) = (value.add(&x), &*truth + p),
            1 => (_, *truth) = (value.sub(&x), &*truth - p),
            2 => (_, *truth) = (value.add_scaled(&x, odds), &*truth + p * share),
            3 => (_, *truth) = (value.add_product(&x, &y), &*truth + p * q),
            4 => (*value, *truth) = (x.mul(&y), p * q),
            5 => (*value, *truth) = (x.scaled(odds), p * share),
            6 => (*value, *truth) = (x.negated(), -p),
            7 => (*value, *truth) = (W::of(odds).pow(3 * a as u64), share.pow((3 * a) as _)),
            8 => {
                let whole = [i64::MIN, i64::MAX, (1 << 53) + 1, -7][a];
                (*value, *truth) = (W::whole(whole), whole.into());
            }
            9 => {
                if let Some(inverse) = x.inverse() {
                    (*value, *truth) = (inverse, RBig::ONE / p);
                }
            }
            _ => W::tidy(&mut values.iter_mut().skip(a).collect::<Vec<_>>()),
        }
        values.iter().zip(&truths).for_each(|(value, truth)| assert_is(value, truth));
    }
}

#[test]
fn random_calculations_agree_with_reduced_fractions() {
    for seed in 0..1000 {
        random_calculation::<Exact>(seed);
        random_calculation::<Float>(seed);
        Residue::modulo(PRIME, || random_calculation::<Residue>(seed));
    }
}

#[test]
fn conversions_keep_the_value() {
    for seed in 0..1000 {
        let random = &mut Random::new(seed);
        let truths = [(); 3].map(|_| random_value(random));
        let values = truths.each_ref().map(weight::<Exact>);
        let (numerators, unit) = Exact::over_common_denominator(values.iter());
        for ((value, numerator), truth) in values.iter().zip(&numerators).zip(&truths) {
            assert_is(&unit.with_numerator(numerator), truth);
            assert_near(&value.to_float(), truth, 1e-12);
            assert_near(&weight::<Float>(truth), truth, 1e-14);
        }
        let [middle, error] = [(); 2].map(|_| Wide {
            mantissa: random.between(1, 1 << 50) as f64
                * 2f64.powi(random.between(-900, 900) as i32),
            exponent: random.between(-900, 900),
        });
        assert_near(&Float::exactly(middle), &exactly(middle), 0.0);
        assert_is(&Float::around(middle, error), &(exactly(middle) + exactly(error)));
        assert_is(&Float::around(middle, error), &(exactly(middle) - exactly(error)));
    }
}

#[test]
fn a_division_by_the_prime_is_never_lost() {
    for prime in [2, 3, 7] {
        Residue::modulo(prime, || {
            let bad = Residue::of(Odds::new(1, prime));
            let mut sum = Residue::one();
            sum.add_product(&bad, &Residue::zero());
            sum.add(&bad.negated());
            assert!(sum.value().is_none() && sum.inverse().is_none());
            assert_is(&Residue::fraction(&IBig::from(-11), &UBig::from(5u8)), &ratio(-11, 5));
        });
    }
}

fn random_masses<W: Weight>(seed: u64, detail: Detail) {
    type Truth = BTreeMap<i64, RBig>;
    let random = &mut Random::new(seed);
    let mut draw = |_| -> Truth {
        let count = random.below(4);
        (0..count).map(|_| (random.between(-3, 3), ratio(random.between(1, 9), 7))).collect()
    };
    let mut truths: Vec<Truth> = (0..4).map(&mut draw).collect();
    let terms =
        |truth: &Truth| truth.iter().map(|(tally, chance)| (*tally, weight(chance))).collect();
    let mut masses: Vec<Mass<W>> =
        truths.iter().map(|truth| Mass::of_terms(terms(truth), detail)).collect();
    for _ in 0..6 {
        let [at, a, b] = [(); 3].map(|_| random.below(4));
        let (odds, share) = [random_odds(random), (Odds::ONE, RBig::ONE)][random.below(2)].clone();
        let factor = (random.below(2) == 0).then(|| Rc::new(masses[b].clone()));
        let changes = if factor.is_some() { truths[b].clone() } else { [(0, RBig::ONE)].into() };
        let (source, shift) = (masses[a].clone(), random.between(-2, 2));
        masses[at].add_via(&source, &Via { odds, shift, factor }, detail);
        for (tally, chance) in truths[a].clone() {
            for (change, factor) in &changes {
                *truths[at].entry(tally + change + shift).or_default() += &chance * factor * &share;
            }
        }
        let (mass, truth) = (&masses[at], &truths[at]);
        assert_eq!(mass.is_none(), truth.is_empty());
        for (power, moment) in (0..).zip(mass.moments()) {
            let term = |(tally, chance): (&i64, &RBig)| RBig::from(tally.pow(power)) * chance;
            assert_is(&moment, &truth.iter().map(term).fold(RBig::ZERO, |sum, term| sum + term));
        }
        if detail == Detail::Outcomes {
            assert!(mass.terms().map(|term| term.0).eq(truth.keys().copied()));
            mass.terms().for_each(|(tally, chance)| assert_near(chance, &truth[&tally], 1e-12));
        }
    }
}

#[test]
fn masses_agree_with_tables_of_fractions() {
    for (seed, detail) in (0..1000).zip([Detail::Outcomes, Detail::Moments].into_iter().cycle()) {
        random_masses::<Exact>(seed, detail);
        random_masses::<Float>(seed, detail);
        Residue::modulo(PRIME, || random_masses::<Residue>(seed, detail));
    }
}
