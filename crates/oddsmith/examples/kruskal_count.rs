//! The Kruskal count as a scoring game: written once, and run exactly and at random.

use oddsmith::kruskal::{Count, Row};
use oddsmith::{Dist, Error, Game, Mode, Options, game};

const MAXIMUM: i64 = 30;

fn main() -> Result<(), Error> {
    let scoring = game::from_fn(|&(behind, ahead): &(i64, i64), next| {
        if ahead > MAXIMUM {
            next.end(1, None);
        } else if behind == ahead {
            next.end(1, Some(ahead));
        } else {
            for score in behind + 1..=behind + 6 {
                next.go(1, (score.min(ahead), score.max(ahead)));
            }
        }
    });
    let starts = Dist::die(6)?.map(|&roll| (0, roll));
    for mode in [Mode::Exact, Mode::Simulate { plays: 100_000, seed: 0 }] {
        let solution = scoring.solve_from(&starts, &Options::new().mode(mode))?;
        println!("{mode:?}: {}", solution.chance(Option::is_some));
    }

    let count = Count::new(MAXIMUM as u64, 6).start_one_roll_apart();
    println!("\n{}", count.meetings(&Options::new())?.table(false));
    print!("{}", Row::random(30, 6, 1)?.drawing(0..3)?.render(false));
    Ok(())
}
