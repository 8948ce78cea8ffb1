//! Values as machine words, and what can be computed with them.

mod apply;
mod collections;
mod heap;
mod key;
mod reading;
mod symmetry;

pub use apply::{Cmp, Func, Need};
pub use heap::{Heap, Word, is_handle, is_small};
pub use key::{Key, Packer, Unpacker};
pub use reading::{Probe, Reading};
pub use symmetry::{Role, Symmetry};

/// Items in a list, or different items in a bag.
pub const MOST_ITEMS: usize = 2_000_000;

/// What stops a play. Boxed, so that a `Result` of a word comes back in registers.
#[derive(Clone, Debug)]
pub struct Fault(pub Box<(Cause, String, Option<&'static str>)>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Mistake,
    Overflow,
    Limit,
}

impl Fault {
    #[cold]
    pub fn new(message: impl Into<String>, help: Option<&'static str>) -> Fault {
        Fault(Box::new((Cause::Mistake, message.into(), help)))
    }

    #[cold]
    pub fn overflow() -> Fault {
        let help = "a numerator or denominator may be at most 9,223,372,036,854,775,807";
        Fault(Box::new((
            Cause::Overflow,
            "overflow: this number needs more than 64 bits".into(),
            Some(help),
        )))
    }

    #[cold]
    pub fn limit(message: impl Into<String>, advice: &'static str) -> Fault {
        Fault(Box::new((Cause::Limit, message.into(), Some(advice))))
    }

    pub fn cause(&self) -> Cause {
        self.0.0
    }
}
