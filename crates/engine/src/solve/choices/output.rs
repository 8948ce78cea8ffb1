//! The first output under best play.

use oddsmith_core::graph::{self, Choosing, Graph};
use oddsmith_core::{Detail, End, Halt, Mass, Weight};

use super::Search;
use crate::solution::{Failure, Output};
use crate::solve::figures::{Arithmetic, Totals};
use crate::solve::task;
use crate::vm::{Machine, Trouble};

impl Search<'_> {
    pub(super) fn detail(&self) -> Detail {
        if self.job.summary || !self.wants_first { Detail::Moments } else { Detail::Outcomes }
    }

    /// From the mass at each end.
    pub(super) fn output_of<W: Arithmetic>(
        &self,
        ends: Vec<Mass<W>>,
        machine: &Machine<W>,
    ) -> Result<Result<Output, Failure>, Trouble> {
        self.totals(ends, false, machine)?.output(self.job.summary)
    }

    /// From a graph that has only the picks left in it.
    pub(super) fn output_along<W: Arithmetic>(
        &self,
        graph: &Graph<W>,
        machine: &Machine<W>,
    ) -> Result<Result<Output, Failure>, Trouble> {
        let meter = machine.solver.meter;
        let flow = |detail: Detail| {
            graph::flow(graph, vec![(0, Mass::certain())], detail, meter).map(|flow| flow.ends)
        };
        match flow(self.detail()) {
            Err(Halt::UnboundedTally) => {
                let mut totals = self.totals(flow(Detail::Moments)?, true, machine)?;
                let tolerance = self.job.question.tolerance;
                task::list_tally(&mut totals, graph, &machine.endings, tolerance, meter)?;
                totals.output(self.job.summary)
            }
            ends => self.output_of(ends?, machine),
        }
    }

    fn totals<W: Arithmetic>(
        &self,
        ends: Vec<Mass<W>>,
        unbounded: bool,
        machine: &Machine<W>,
    ) -> Result<Totals<W>, Trouble> {
        let (mut totals, kinds) = (Totals::new(self.scale), &self.job.model.kinds);
        totals.add(ends, &machine.endings, true, unbounded, kinds, machine.solver.heap)?;
        Ok(totals)
    }
}

/// Whether, without a tally, the value and the chance of ending fix the chance of every end. They do
/// for two ends that are worth different amounts.
pub fn value_fixes_all<W: Choosing>(worths: &[W]) -> bool {
    match &worths[End::FIRST.index()..] {
        [a, b] => a.compare(b).is_some_and(|order| order.is_ne()),
        few => few.len() < 2,
    }
}

/// The mass at each end, if play without a tally surely comes to one of these and they are two: the
/// value then says how often to which.
pub fn two_ends<W: Arithmetic>(ends: &[End], worths: &[W], value: &W) -> Option<Vec<Mass<W>>> {
    let [a, b] = <[End; 2]>::try_from(ends).ok().filter(|ends| ends[0] >= End::FIRST)?;
    let mut masses: Vec<_> = worths.iter().map(|_| Mass::None).collect();
    for (end, other) in [(a, b), (b, a)] {
        let (mut part, mut whole) = (value.clone(), worths[end.index()].clone());
        part.sub(&worths[other.index()]);
        whole.sub(&worths[other.index()]);
        whole.size().filter(|whole| whole.approx().mantissa != 0.0)?;
        let chance = part.mul(&whole.inverse()?);
        // A small chance that is found by subtracting has few digits.
        chance.size().filter(|size| size.error().log2() < size.approx().log2() - 26.0)?;
        masses[end.index()] = Mass::Point(0, chance);
    }
    Some(masses)
}
