//! The names of the passes, which of them are on, and how often they fired.

macro_rules! passes {
    ($($pass:ident $name:literal)*) => {
        /// In the order in which they first run.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Pass {
            $($pass,)*
        }

        impl Pass {
            pub const ALL: &[Pass] = &[$(Pass::$pass,)*];

            pub fn name(self) -> &'static str {
                [$($name,)*][self as usize]
            }
        }
    };
}

passes! {
    Inline "inline"
    TailCalls "tail-calls"
    Rename "rename"
    Fold "fold"
    Slice "slice"
    Branches "branches"
    ConstantLoops "constant-loops"
    Unroll "unroll"
    Parts "parts"
    Maps "maps"
    Pools "pools"
    Kernels "kernels"
    Piles "piles"
    Summaries "summaries"
    Coarsen "coarsen"
    Walks "walks"
    Sink "sink"
    Hoist "hoist"
    Urns "urns"
    Symmetry "symmetry"
    Caps "caps"
    Tallies "tallies"
    Leads "leads"
    Compared "compared"
    Counters "counters"
    Regions "regions"
    Strides "strides"
    Forget "forget"
    Memos "memos"
    Stages "stages"
    SureWins "sure-wins"
    Streaming "streaming"
}

/// A set of passes; by default, all of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Passes {
    off: u32,
}

impl Passes {
    pub const NONE: Passes = Passes { off: u32::MAX };

    pub fn has(self, pass: Pass) -> bool {
        self.off >> pass as u32 & 1 == 0
    }

    pub fn without(self, passes: &[Pass]) -> Passes {
        Passes { off: passes.iter().fold(self.off, |off, &pass| off | 1 << pass as u32) }
    }

    pub fn with(self, pass: Pass) -> Passes {
        Passes { off: self.off & !(1 << pass as u32) }
    }

    /// Those of these that are also in the set.
    pub fn only(self, passes: &[Pass]) -> Passes {
        Passes { off: self.off | !Passes::default().without(passes).off }
    }

    /// The set without the pass of this name, or without any for `all`.
    pub fn without_named(self, name: &str) -> Option<Passes> {
        let named = Pass::ALL.iter().find(|pass| pass.name() == name);
        named.map(|&pass| self.without(&[pass])).or((name == "all").then_some(Passes::NONE))
    }
}

/// How many changes each pass has made.
#[derive(Clone, Debug, Default)]
pub struct Firings([u64; Pass::ALL.len()]);

impl Firings {
    pub fn add(&mut self, pass: Pass, count: usize) {
        self.0[pass as usize] += count as u64;
    }

    pub fn include(&mut self, other: &Firings) {
        self.0.iter_mut().zip(other.0).for_each(|(sum, more)| *sum += more);
    }

    pub(super) fn total(&self) -> u64 {
        self.0.iter().sum()
    }

    /// Those that fired.
    pub fn iter(&self) -> impl Iterator<Item = (Pass, u64)> {
        Pass::ALL.iter().copied().zip(self.0).filter(|fired| fired.1 > 0)
    }
}
