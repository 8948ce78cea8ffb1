//! The bag of mice as a closure, solved three ways and timed.
//!
//! `cargo run --release --example bag_of_mice -- 5000 5000`

use std::time::Instant;

use oddsmith::{Game, Mode, Options, game, mice};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1).map(|count| count.parse::<u32>());
    let white = arguments.next().unwrap_or(Ok(5))?;
    let black = arguments.next().unwrap_or(Ok(5))?;

    // A step is a whole round: two draws and a jump. The outcome is whether the princess wins.
    let round = game::from_fn(|&(white, black): &(u32, u32), next| {
        let (w, b) = (u64::from(white), u64::from(black));
        let n = w + b;
        if w == 0 || b < 2 {
            next.end(w, true).end(b.max(u64::from(w == 0)), false);
            return;
        }
        let both_black = b * (b - 1);
        next.end(w * (n - 1) * (n - 2), true)
            .end(b * w * (n - 2), false)
            .go(both_black * w, (white - 1, black - 2))
            .go(both_black * (b - 2), (white, black.saturating_sub(3)));
    })
    .finite();

    for mode in [Mode::Auto, Mode::Float, Mode::Simulate { plays: 1_000_000, seed: 0 }] {
        let began = Instant::now();
        let solution = round.solve((white, black), &Options::new().mode(mode))?;
        let (took, transitions) = (began.elapsed(), solution.transitions());
        print!("{mode:?}: {:.12} in {took:.1?}", solution.probability(&true));
        if mode == Mode::Float {
            let each = took.as_secs_f64() * 1e9 / transitions as f64;
            print!(", {transitions} transitions of {each:.1} ns");
        }
        println!();
    }
    let answer = mice::solve(white.into(), black.into(), &Options::new())?;
    println!("One sum: {:.12}", answer.probability());
    Ok(())
}
