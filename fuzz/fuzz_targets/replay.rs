//! The readers of replays, and the review of what they accept.

#![no_main]

use oddsmith_core::Control;
use oddsmith_mines::State;
use oddsmith_mines::replay::Replay;
use oddsmith_mines::review::review;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let replay = match Replay::read(bytes) {
        Ok(replay) => replay,
        Err(fault) => {
            return assert!(!fault.to_string().contains('\x1b'), "an escape is passed on");
        }
    };
    assert_eq!(replay.game_after(replay.moves.len()).state, replay.state);
    let Ok(guesses) = review(&replay, 0.002, &Control::default()) else { return };
    if let State::Lost(_) = replay.state {
        assert_eq!(guesses.last().map(|last| last.index + 1), Some(replay.moves.len()));
    }
    for guess in guesses {
        assert!(guess.cost.estimate().high <= guess.risk + 1e-9, "it cost more than its risk");
    }
});
