//! Games with choices whose states may have no end.

use foldhash::HashMap;
use oddsmith_core::graph::Explorer;
use oddsmith_core::{Figure, Float, Weight};

use super::{Search, Solved};
use crate::opt::Seen;
use crate::runtime::{Heap, Key};
use crate::solution::{Failure, Remark};
use crate::solve::refusal;
use crate::vm::{Size, Trouble};

/// States of a model that may be infinite, beyond which it is taken to be.
const MOST_STATES: usize = 8_000_000;
/// So it is from this many, if they lie in so narrow a band that fewer than `NARROW` are waiting.
pub const FIRST_LOOK: usize = 2_000_000;
const NARROW: usize = 100;
const DEEP: usize = 100_000;

impl Search<'_> {
    pub(super) fn looks_endless<W: Weight>(&self, explorer: &Explorer<Key, W>) -> bool {
        self.cut.is_none() && self.most_states() == MOST_STATES && explorer.waiting() < NARROW
    }

    /// Solves ever larger parts of a game without end, until more states change nothing.
    pub(super) fn settle(
        &mut self,
        heap: &mut Heap,
        seen: &HashMap<usize, Seen>,
    ) -> Result<Solved, Failure> {
        let (tolerance, mut before) = (self.job.question.tolerance, f64::NAN);
        self.wants_first = true;
        for cut in [256, 64, 16, 4].map(|parts| self.most_states() / parts) {
            self.cut = Some(cut);
            let mut solved = match self.attempt::<Float>(heap, seen, None) {
                Ok(Err(Failure::Limit { .. })) => break,
                Ok(solved) => solved?,
                Err(trouble @ Trouble::Halt(_)) => return Err(trouble.into()),
                Err(_) => break,
            };
            let (Figure::Bounded { value, .. }, Some(first)) =
                (&solved.best.value, &mut solved.first)
            else {
                break;
            };
            let value = value.to_f64();
            let stays_inside =
                !matches!(first.rest, Figure::Bounded { high, .. } if high.to_f64() > tolerance);
            if stays_inside && (value - before).abs() <= tolerance * value.abs() {
                solved.best.value = Figure::Partial(value);
                first.mean = first.mean.as_ref().map(|_| Figure::Partial(value));
                solved.warnings.push(Remark {
                    message: "this game has too many states or no end of them, so these figures are those of the best strategy found, which more states did not improve".into(),
                    span: Some(self.goal.1),
                    help: Some("with a ceiling on each number that grows, best play is proved".into()),
                });
                return Ok(solved);
            }
            before = value;
        }
        if self.most_states() == MOST_STATES {
            // It may well be finite, so only the memory limit is to stop it.
            self.cut = Some(usize::MAX);
            match self.attempt::<Float>(heap, seen, None) {
                Ok(solved) => return solved,
                Err(trouble @ (Trouble::Halt(_) | Trouble::Fault(_))) => return Err(trouble.into()),
                Err(_) => {}
            }
        }
        Err(self.unbounded())
    }

    /// Whether a depth-first search is likely to go down for ever, after a first look by breadth.
    pub(super) fn looks_bottomless<W: Weight>(&self, explorer: &Explorer<Key, W>) -> bool {
        self.most_states() < usize::MAX
            && explorer.states.len() > NARROW * NARROW / 4
            && explorer.waiting() < NARROW
    }

    /// Whether a depth-first search that has stepped so many states, and not finished `open` of them,
    /// is better given up: the game is one great cycle, or the path may have no end.
    pub(super) fn is_too_deep(&self, stepped: usize, open: usize) -> bool {
        let most = self.most_states();
        open > DEEP && open > stepped - stepped / 5
            || most < usize::MAX && (open > FIRST_LOOK || stepped > most && open > DEEP / 10)
    }

    pub(super) fn most_states(&self) -> usize {
        match self.codes.iter().map(|code| code.size).max().unwrap_or(Size::Finite) {
            Size::Finite => usize::MAX,
            // What has no end may lie in a branch that no play takes, so it gets a short try.
            Size::Infinite => MOST_STATES / 100,
            _ => MOST_STATES,
        }
    }

    fn unbounded(&self) -> Failure {
        refusal(
            "best play needs every state, and this model has too many or no end of them",
            Some(self.goal.1),
            "give each number that grows a ceiling, as in `pot = min(pot + d6, 100)`, or end the game after so many turns",
        )
    }
}
