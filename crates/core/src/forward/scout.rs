//! Telling an infinite game from a finite one whose last states are merely unlikely.

use foldhash::HashSet;

use crate::{Game, Meter, Moves, Target, Weight};

const WORK: u64 = 12_000_000;

/// An infinite game has a play that never repeats a state, so a depth-first search of it keeps
/// going down. In a finite one the search comes to an end, or spends its time going sideways.
pub fn looks_infinite<W: Weight, G: Game<W>>(
    game: &mut G,
    starts: Vec<G::State>,
    meter: &Meter,
) -> Result<bool, G::Error> {
    let mut stack: Vec<(G::State, u64)> = starts.into_iter().map(|state| (state, 0)).collect();
    let mut seen = HashSet::default();
    let mut moves = Moves::default();
    let (began, mut deepest) = (meter.spent(), 0);
    while let Some((state, depth)) = stack.pop() {
        if meter.spent() - began > WORK {
            return Ok(32 * deepest > seen.len() as u64);
        }
        if seen.insert(state.clone()) {
            deepest = deepest.max(depth);
            moves.clear();
            game.step(&state, &mut moves)?;
            meter.stepped(moves.list.len())?;
            for next in moves.list.drain(..) {
                if let Target::State(target) = next.to {
                    stack.push((target, depth + 1));
                }
            }
        }
    }
    Ok(false)
}
