//! Running compiled units: as a game for the solvers, or at random.

mod chance;
mod code;
mod crew;
mod features;
mod lanes;
mod learner;
mod long_loops;
mod machine;
mod memo;
mod pools;
mod reshape;
mod run;
mod simulator;
mod solver;
mod trace;

use foldhash::HashMap;
use oddsmith_core::{Halt, Remedy, Stop, Value};

pub use code::{Code, Held, Size, Slot, assemble};
pub use learner::{Learned, Player};
pub use machine::{Ending, Machine};
pub use simulator::{Played, Simulator, WARM_UP};
pub use solver::{Census, Settings, Solver};
pub use trace::{Roll, joined};

use crate::ir::Span;
use crate::runtime::{Cause, Fault, Heap, Key, Word};

/// Why a solve stopped. All but the first two ask for it to be done another way.
#[derive(Clone, Debug)]
pub enum Trouble {
    Fault(Box<Mishap>),
    Halt(Box<Halt>),
    /// The tally met a fraction, and must count in parts this many times smaller.
    Rescale(i64),
    /// The tally is too large, and must be state.
    NoTally,
    /// The tally has no bound inside a function, so it must be state for its outcomes.
    NoListing,
    /// A pool's faces are too large for the dense kernels.
    NoDense,
    /// Recursion may go on for ever.
    Bottomless,
    /// Turns have too little in common, or cycles, so the game must be stored whole.
    NoStages,
    /// The step must be taken by the machine that a helper works for.
    NotForHelpers,
    /// This call is to be solved first, from a shallower stack.
    Deeper(Box<solver::Request>),
}

#[derive(Clone, Debug)]
pub struct Mishap {
    pub fault: Fault,
    pub span: Span,
    pub play: Vec<(Span, Value)>,
}

impl Trouble {
    #[cold]
    pub fn at(fault: Fault, span: Span) -> Trouble {
        Trouble::Fault(Box::new(Mishap { fault, span, play: Vec::new() }))
    }

    /// Gives a solver's limit the place that ran into it, and advice to suit.
    fn limit_at(self, span: Span, advice: &'static str) -> Trouble {
        match &self {
            Trouble::Halt(halt) if let Halt::Stop(Stop::Limit(limit)) = &**halt => Trouble::at(
                Fault::limit(&limit.message, advice).remedied_by(&[
                    Remedy::Summary,
                    Remedy::Floats,
                    Remedy::Simulation,
                ]),
                span,
            ),
            _ => self,
        }
    }

    /// None unless it is a fault.
    pub fn cause(&self) -> Option<Cause> {
        match self {
            Trouble::Fault(mishap) => Some(mishap.fault.cause()),
            _ => None,
        }
    }

    pub fn is(&self, halt: &Halt) -> bool {
        matches!(self, Trouble::Halt(found) if **found == *halt)
    }
}

impl From<Halt> for Trouble {
    #[cold]
    fn from(halt: Halt) -> Trouble {
        Trouble::Halt(Box::new(halt))
    }
}

impl From<Stop> for Trouble {
    fn from(stop: Stop) -> Trouble {
        Halt::Stop(stop).into()
    }
}

/// Best play, for other slices of the model to follow.
#[derive(Default)]
pub struct Strategy {
    /// By choice: its site in the slice that was solved, and which of its values are inline there.
    pub sites: HashMap<usize, (u32, Vec<bool>)>,
    pub picks: HashMap<Key, u32>,
    /// Whether the game has no end of states, so that play can come to choices that are not among them.
    pub is_partial: bool,
    /// In place of those, for a game that was not solved.
    pub learned: Option<Learned>,
}

impl Strategy {
    /// None past the states that were explored.
    fn pick(
        &self,
        choice: usize,
        seen: &[Word],
        packer: &mut crate::runtime::Packer,
        heap: &mut Heap,
    ) -> Result<Option<usize>, Fault> {
        let key = |(site, inline): &(u32, Vec<bool>)| {
            packer.pack(heap, *site, seen.iter().copied().zip(inline.iter().copied()))
        };
        let pick = self.sites.get(&choice).map(key).and_then(|key| self.picks.get(&key));
        let help = "this is a fault in oddsmith, not in the model; the first output alone can still be solved";
        match pick {
            None if !self.is_partial => {
                Err(Fault::new("best play has no answer for this choice", Some(help)))
            }
            _ => Ok(pick.map(|&pick| pick as usize)),
        }
    }
}
