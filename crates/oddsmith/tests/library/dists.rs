//! Distributions, against closed forms and plain enumeration.

use oddsmith::{Dist, ErrorKind, Fraction, Options};

use crate::classics::{assert_encloses, exact};

fn rolls(die: &Dist<i64>, dice: usize) -> Dist<Vec<i64>> {
    Dist::certain(Vec::new())
        .repeat(dice, |so_far| die.map(|&face| [&so_far[..], &[face]].concat()))
}

fn sorted<T: Clone + Ord>(items: &[T]) -> Vec<T> {
    let mut items = items.to_vec();
    items.sort();
    items
}

#[test]
fn pools_agree_with_rolling_die_by_die() {
    let loaded = Dist::weighted([(7, 1), (-2, 3), (0, 2), (1, 5)]).unwrap();
    for die in [Dist::die(4).unwrap(), loaded, Dist::certain(3)] {
        for dice in 0..=4 {
            let (pool, count) = (rolls(&die, dice).map(|roll| sorted(roll)), dice as u64);
            assert_eq!(die.pool(dice).unwrap(), pool);
            assert_eq!(die.sum_of(count).unwrap(), pool.map(|roll| roll.iter().sum()));
            for kept in 0..=dice {
                let highest = pool.map(|roll| roll[dice - kept..].iter().sum());
                assert_eq!(die.keep_highest(count, kept as u64).unwrap(), highest);
                let lowest = pool.map(|roll| roll[..kept].iter().sum());
                assert_eq!(die.keep_lowest(count, kept as u64).unwrap(), lowest);
                for (sum, chance) in
                    die.to_floats().keep_highest(count, kept as u64).unwrap().iter()
                {
                    assert_encloses(&chance, &exact(&highest.probability(sum)), 1e-13);
                }
            }
        }
    }
}

#[test]
fn drawing_is_rolling_without_repeats() {
    let items = ['b', 'a', 'n', 'a', 'n'];
    for count in 0..=5 {
        let distinct = |places: &Vec<i64>| sorted(places).windows(2).all(|pair| pair[0] != pair[1]);
        let places = rolls(&Dist::die(5).unwrap(), count).given(distinct).unwrap();
        let drawn = places.map(|places| places.iter().map(|&at| items[at as usize - 1]).collect());
        assert_eq!(Dist::draw(items, count).unwrap(), drawn);
        assert_eq!(Dist::deal(items, count).unwrap(), drawn.map(|hand| sorted(hand)));
    }
    let hands = Dist::deal((0..13).flat_map(|rank| [rank; 4]), 5).unwrap();
    assert_eq!(hands.chance(|hand| hand[0] == hand[3] || hand[1] == hand[4]).to_string(), "1/4165");
}

#[test]
fn floats_keep_their_bounds() {
    let far = Dist::die(6).unwrap().map(|face| face + 1_000_000_000_000).to_floats();
    assert_encloses(&far.variance(), &Fraction::new(35, 12), 1e-12);
    assert_eq!(
        (far.median(), far.quantile(&Fraction::new(2, 5))),
        (None, Some(&1_000_000_000_003))
    );
    let rare =
        Dist::die(6).unwrap().to_floats().sum_of(2000).unwrap().given(|&sum| sum <= 2001).unwrap();
    assert_encloses(&rare.probability(&2000), &Fraction::new(1, 2001), 1e-12);
    assert!(!(&rare - &Dist::certain(1)).is_exact());
}

#[test]
fn cumulative_tables_and_quantiles_follow_the_order_of_values() {
    let dist = Dist::weighted([("c", 1), ("a", 2), ("b", 1)]).unwrap();
    let shown = |table: Vec<_>| table.iter().map(|(v, p)| format!("{v} {p};")).collect::<String>();
    assert_eq!(shown(dist.at_most()), "a 1/2;b 3/4;c 1;");
    assert_eq!(shown(dist.at_least()), "a 1;b 1/2;c 1/4;");
    let quantile = |hundredths| dist.quantile(&Fraction::new(hundredths, 100)).copied();
    let expected = [None, Some("a"), Some("a"), Some("b"), Some("c"), Some("c"), None];
    assert_eq!([-1, 0, 50, 51, 76, 100, 101].map(quantile), expected);
    let threes = dist.samples(1).take(40_000).filter(|&&value| value == "a").count();
    assert!((19_600..20_400).contains(&threes), "{threes}");
}

#[test]
fn steps_run_until_done_through_cycles() {
    // Three coupons take 3/3 + 3/2 + 3/1 draws.
    let coupon = Dist::uniform([1u8, 2, 4]).unwrap();
    let all =
        Dist::certain(0).until(|&had| had == 7, |had| coupon.map(|new| had | new), &Options::new());
    assert_eq!(all.unwrap().mean_score().unwrap().to_string(), "11/2");
    let floats = coupon.to_floats();
    let all =
        Dist::certain(0).until(|&had| had == 7, |had| floats.map(|new| had | new), &Options::new());
    assert_encloses(all.unwrap().mean_score().unwrap(), &Fraction::new(11, 2), 1e-12);
}

#[test]
fn what_is_no_distribution_is_refused() {
    let d6 = Dist::die(6).unwrap();
    for error in [
        Dist::die(0),
        Dist::uniform([]),
        Dist::weighted([(1, 0)]),
        Dist::weighted([(1, 2), (2, -1)]),
        Dist::either(Fraction::new(3, 2), 1, 2),
        Dist::shaped(1..4, |_| f64::NAN),
        d6.keep_highest(2, 3),
    ] {
        assert_eq!(error.unwrap_err().kind(), ErrorKind::Usage);
    }
    for error in [
        Dist::die(i64::MAX),
        d6.sum_of(u64::MAX),
        d6.sum_of(1 << 31),
        Dist::certain(i64::MAX).sum_of(2),
    ] {
        assert_eq!(error.unwrap_err().kind(), ErrorKind::Limit);
    }
    for error in
        [d6.pool(usize::MAX), d6.pool(1000), Dist::deal(0..52, 26), Dist::draw(0..1000, 1000)]
    {
        assert_eq!(error.unwrap_err().kind(), ErrorKind::Limit);
    }
    assert!(Dist::draw(0..2, 3).is_err());
}
