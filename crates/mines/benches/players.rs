//! Times the players on expert, on one thread. `cargo bench` builds it with the release profile.
//!
//! `greedy` does not use the network, so its speed stands for the machine's. The benchmark fails if
//! another player falls too far behind it, as happens when the network is not vectorised.

use std::error::Error;
use std::time::Instant;

use oddsmith_core::Control;
use oddsmith_mines::FirstClick;
use oddsmith_mines::play::{Setup, Table};
use oddsmith_mines::player::{Mind, Player};

/// Each player, the games to play, and how many of `greedy`'s games one of them may cost.
const PLAYERS: [(Player, u64, f64); 3] =
    [(Player::Greedy, 10_000, 1.0), (Player::Fast, 5_000, 8.0), (Player::Strong, 1_000, 200.0)];

fn main() -> Result<(), Box<dyn Error>> {
    let (shape, control) = ("expert".parse()?, Control::default());
    let (mut unit, mut slow) = (None, Vec::new());
    for (player, games, most) in PLAYERS {
        let setup = Setup { shape, rule: FirstClick::Safe, player, seed: 0, weighted: false };
        let mut table = Table::new(setup, Mind::new(player))?;
        let (start, mut wins) = (Instant::now(), 0);
        for game in 0..games {
            wins += u64::from(table.play(game, &control).is_ok_and(|outcome| outcome.won));
        }
        let each = start.elapsed().as_secs_f64() / games as f64;
        let cost = each / *unit.get_or_insert(each);
        println!(
            "{:7} {:6.0} games a second, {cost:4.1} times greedy's time; won {wins} of {games}",
            format!("{player:?}"),
            1.0 / each
        );
        slow.extend((cost > most).then_some(player));
    }
    if slow.is_empty() { Ok(()) } else { Err(format!("too slow: {slow:?}").into()) }
}
