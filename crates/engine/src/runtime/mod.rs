//! Values as machine words, and what can be computed with them.

mod apply;
mod collections;
mod heap;
mod key;
mod reading;
mod subsets;
mod symmetry;

use oddsmith_core::Remedy;

pub use apply::{Cmp, Func, Need};
pub use heap::{Heap, Word, is_handle, is_scratch, is_small, kept_index};
pub use key::{FEW, Key, Packer, Unpacker};
pub use reading::{Operand, Probe, Reading, Test};
pub use symmetry::{Role, Symmetry};

/// Items in a list, or different items in a bag.
pub const MOST_ITEMS: usize = 2_000_000;

/// What stops a play. Boxed, so that a `Result` of a word comes back in registers.
#[derive(Clone, Debug)]
pub struct Fault(pub Box<(Cause, String, Option<String>, &'static [Remedy])>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Mistake,
    Overflow,
    Limit,
}

impl Fault {
    #[cold]
    pub fn new(message: impl Into<String>, help: Option<&str>) -> Fault {
        Fault(Box::new((Cause::Mistake, message.into(), help.map(Into::into), &[])))
    }

    #[cold]
    pub fn overflow() -> Fault {
        let help = "a numerator or denominator may have about 1,230 digits";
        let message = "overflow: this number needs more than 4,096 bits";
        Fault(Box::new((Cause::Overflow, message.into(), Some(help.into()), &[])))
    }

    #[cold]
    pub fn limit(message: impl Into<String>, advice: &str) -> Fault {
        Fault(Box::new((Cause::Limit, message.into(), Some(advice.into()), &[])))
    }

    pub fn remedied_by(mut self, remedies: &'static [Remedy]) -> Fault {
        self.0.3 = remedies;
        self
    }

    pub fn cause(&self) -> Cause {
        self.0.0
    }
}
