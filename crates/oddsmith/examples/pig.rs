//! Pig for one player: reach 100 in as few turns as possible.

use oddsmith::game::{Game, Next};
use oddsmith::{Error, Mode, Options};

struct Pig {
    goal: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum State {
    NewTurn { banked: u32 },
    Roll { banked: u32, held: u32 },
    Decide { banked: u32, held: u32 },
}

impl Game for Pig {
    type State = State;
    type Outcome = ();

    fn step(&self, state: &State, next: &mut Next<State, ()>) {
        match *state {
            State::NewTurn { banked } => next.go(1, State::Roll { banked, held: 0 }).score(1),
            State::Roll { banked, held } => {
                for pips in 2..=6 {
                    next.go(1, State::Decide { banked, held: held + pips });
                }
                next.go(1, State::NewTurn { banked })
            }
            State::Decide { banked, held } if banked + held >= self.goal => next.end(1, ()),
            State::Decide { banked, held } => next
                .minimize([State::NewTurn { banked: banked + held }, State::Roll { banked, held }]),
        };
    }
}

fn main() -> Result<(), Error> {
    let options = Options::new().mode(Mode::Float);
    let solution = Pig { goal: 100 }.solve(State::NewTurn { banked: 0 }, &options)?;
    if let Some(turns) = solution.best_score() {
        println!("Best play takes {turns} turns.");
    }
    for banked in (0..80).step_by(10) {
        let banks = |&held: &u32| solution.choice(&State::Decide { banked, held }) == Some(0);
        match (2..100).find(banks) {
            Some(held) => println!("With {banked} banked, hold at {held}."),
            None => println!("With {banked} banked, roll to the end."),
        }
    }
    Ok(())
}
