//! The bag of mice: the chance that the princess draws a white mouse before the dragon does.

mod sum;
mod table;

use oddsmith_core::{Halt, Meter, Random};

pub use sum::{exactly, in_floats};
pub use table::table;

/// Whether the princess wins one game, played by the rules as they are told, mouse by mouse.
pub fn play(
    mut white: u64,
    mut black: u64,
    mut random: Random,
    meter: &Meter,
) -> Result<bool, Halt> {
    // The princess draws, the dragon draws, and a mouse jumps out.
    for turn in [Some(true), Some(false), None].into_iter().cycle() {
        meter.spend(3)?;
        if white == 0 {
            break;
        }
        match (random.below(white + black) < white, turn) {
            (true, Some(princess)) => return Ok(princess),
            (true, None) => white -= 1,
            (false, _) => black -= 1,
        }
    }
    Ok(false)
}
