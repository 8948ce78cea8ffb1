//! Dice, cards and a test for an illness, as distributions.

use oddsmith::{Dist, Error, Fraction};

fn main() -> Result<(), Error> {
    let ability = Dist::die(6)?.keep_highest(4, 3)?;
    println!("The best three of four dice:\n{ability}mean {}\n", ability.mean());

    let hand = Dist::deal((2..=14).flat_map(|rank| [rank; 4]), 5)?;
    let full_house = |h: &Vec<i32>| h[0] == h[1] && h[3] == h[4] && (h[2] == h[0] || h[2] == h[4]);
    println!("A full house: {}", hand.chance(full_house));

    let tested = Dist::either(Fraction::new(1, 100), true, false)?.try_and_then(|&ill| {
        let positive = if ill { Fraction::new(95, 100) } else { Fraction::new(5, 100) };
        Dist::either(positive, (ill, true), (ill, false))
    })?;
    let ill = tested.given(|&(_, positive)| positive)?.chance(|&(ill, _)| ill);
    println!("Ill, after a positive test: {ill} ({})", ill.percent(1));
    Ok(())
}
