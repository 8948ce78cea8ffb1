//! Fits the players' network by self-play.
//!
//! `cargo run --release -p oddsmith-mines --example train -- GAMES SEED RATE OUT [START]`
//!
//! It plays `GAMES` games, learning at a rate that falls from `RATE`, and writes the weights to `OUT`.
//! `START` names weights to go on from.
//!
//! `src/player/network.bin` is the `OUT` of `1200000 1 0.002`, which takes about 20 CPU minutes.

mod learner;
mod self_play;

use std::error::Error;
use std::sync::Arc;

use learner::Learner;
use oddsmith_mines::player::network::Network;
use oddsmith_mines::random::Random;
use self_play::SelfPlay;

/// Games between two updates of the network that plays.
const ROUND: u64 = 100;
/// How many of the latest lessons are kept, and how often each is studied on average.
const KEPT: usize = 200_000;
const REPEATS: usize = 4;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [games, seed, rate, out, start @ ..] = &arguments[..] else {
        return Err("usage: train GAMES SEED RATE OUT [START]".into());
    };
    let (rounds, rate) = (games.parse::<u64>()? / ROUND, rate.parse::<f32>()?);
    let mut random = Random::new(seed.parse()?, 0);
    let mut learner = Learner::new(match start.first() {
        Some(path) => Network::from_bytes(&std::fs::read(path)?),
        None => learner::untrained(&mut random),
    });
    let (mut lessons, mut learnt) = (Vec::new(), 0);
    let (mut error, mut won, mut expert) = (0.0, 0.0, 0.0);
    for round in 1..=rounds {
        let mut self_play = SelfPlay::new(Arc::new(learner.average.clone()));
        for _ in 0..ROUND {
            if let Some(chance) = self_play.game(&mut random) {
                (won, expert) = (won + chance, expert + 1.0);
            }
        }
        let fresh = self_play.lessons.len();
        for lesson in self_play.lessons {
            match lessons.get_mut(learnt % KEPT) {
                Some(oldest) => *oldest = lesson,
                None => lessons.push(lesson),
            }
            learnt += 1;
        }
        let rate = rate * (1.02 - round as f32 / rounds as f32);
        error += learner.study(&lessons, REPEATS * fresh, rate, &mut random);
        if round % 100 == 0 || round == rounds {
            let (games, wins) = (round * ROUND, 100.0 * won / expert);
            println!(
                "{games} games, {learnt} lessons: error {:.5}, expert {wins:.2}%",
                error / 100.0
            );
            (error, won, expert) = (0.0, 0.0, 0.0);
            let weights = learner.average.weights().into_iter().flatten();
            std::fs::write(
                out,
                weights.flat_map(|weight| weight.to_le_bytes()).collect::<Vec<u8>>(),
            )?;
        }
    }
    Ok(())
}
