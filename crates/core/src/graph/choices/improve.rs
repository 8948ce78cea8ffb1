//! Policy iteration. A pick changes only for a certain gain, so a strategy that does not let the
//! tally run away never comes to.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use super::Choosing;
use super::arena::{Loops, NONE};
use super::cycle::Cycle;
use super::infinite::runaway;
use crate::Halt;

/// Rounding can make stalling look like a gain again and again, so floats try only this often.
const MOST_STALLS: usize = 64;

impl<W: Choosing> Cycle<'_, W> {
    /// Turns `picks` into a best strategy for each player, and gives their values.
    pub fn improve(&self, picks: &mut [u32]) -> Result<Vec<W>, Halt> {
        let arena = self.arena;
        let all = arena.mask(|_| true);
        let can_stay = arena.attract(&all, |option| arena.options[option].leaves, |_| false)?;
        let can_stay = can_stay.drawn.contains(&false);
        self.circles.set(self.circles.get() || can_stay);
        if let Some(absent) = [Greater, Less].into_iter().find(|aim| !arena.aims.contains(aim)) {
            return self.best_reply(picks, absent.reverse(), can_stay);
        }

        // Improving both at once can circle, so the maximizer improves against a solved reply.
        if can_stay {
            let falls = |option: usize| arena.options[option].trend.falls;
            self.adopt(picks, Greater, &runaway(arena, &all, Less, falls)?.defence);
        }
        let mut stalls = 0;
        loop {
            let values = self.best_reply(picks, Less, can_stay)?;
            let mut changed = false;
            for node in (0..picks.len()).filter(|&node| arena.aims[node] == Greater) {
                changed |= self.switch(node, picks, &values).is_some();
            }
            if changed {
                continue;
            }
            if !can_stay || (W::ROUNDS && stalls == MOST_STALLS) || !self.stall(picks, &values)? {
                return Ok(values);
            }
            stalls += 1;
        }
    }

    /// Solves for the player with this `aim`, while the other keeps to `picks`.
    pub fn best_reply(
        &self,
        picks: &mut [u32],
        aim: Ordering,
        can_stay: bool,
    ) -> Result<Vec<W>, Halt> {
        let arena = self.arena;
        let mut loops = None;
        if can_stay {
            let open = arena.against(picks, aim);
            self.make_safe(picks, &open, loops.insert(arena.flat_loops(&open)?))?;
        }
        loop {
            let mut values = self.evaluate(picks)?;
            let mut changed = false;
            for node in 0..picks.len() {
                // Passing gains on at once lets one round improve a whole chain.
                if changed {
                    values[node] = self.worth(picks[node] as usize, &values);
                }
                if arena.aims[node] == aim
                    && let Some(value) = self.switch(node, picks, &values)
                {
                    (values[node], changed) = (value, true);
                }
            }
            if let (false, Some(loops)) = (changed, &loops) {
                // No single switch shows that staying for ever, which is worth 0, beats a loss.
                let mut gains = vec![false; picks.len()];
                for (&group, value) in
                    loops.group.iter().zip(&values).filter(|node| *node.0 != NONE)
                {
                    gains[group as usize] =
                        gains[group as usize] || value.sign() == Some(aim.reverse());
                }
                for option in (0..loops.stays.len()).filter(|&option| loops.stays[option]) {
                    if gains[loops.group[arena.node_of(option)] as usize] {
                        (picks[arena.node_of(option)], changed) = (option as u32, true);
                    }
                }
            }
            if !changed {
                return Ok(values);
            }
        }
    }

    /// Picks the node's best option if that is a certain gain, and then gives its worth.
    fn switch(&self, node: usize, picks: &mut [u32], values: &[W]) -> Option<W> {
        let (mut best, old) = (None, picks[node] as usize);
        for option in self.arena.options_of(node).filter(|&option| option != old) {
            let worth = self.worth(option, values);
            if worth.compare(best.as_ref().unwrap_or(&values[node])) == Some(self.arena.aims[node])
            {
                (picks[node], best) = (option as u32, Some(worth));
            }
        }
        best
    }

    /// Changes picks so that play leaves where it can, and otherwise settles in one of `loops`.
    fn make_safe(&self, picks: &mut [u32], open: &[bool], loops: &Loops) -> Result<(), Halt> {
        let arena = self.arena;
        let leaves = |option: usize| arena.options[option].leaves;
        let already = arena.attract(&arena.against(picks, Equal), leaves, |_| true)?;
        let leaving = arena.attract(open, leaves, |_| true)?;
        let settling = arena.attract(open, |option| loops.stays[option], |_| true)?;
        for node in (0..picks.len()).filter(|&node| !already.drawn[node]) {
            let ways = [leaving.by[node], settling.by[node]];
            picks[node] = ways.into_iter().find(|&by| by != NONE).ok_or(Halt::NotInvertible)?;
        }
        Ok(())
    }

    /// Where the maximizer is losing but can keep play going, has them do so. If there is no such
    /// place, gives false and has the minimizer press on, so as to leave no opening for it.
    fn stall(&self, picks: &mut [u32], values: &[W]) -> Result<bool, Halt> {
        let arena = self.arena;
        let level = arena.mask(|option| !self.is_worse(option, values));
        let losing: Vec<bool> = values.iter().map(|value| value.sign() == Some(Less)).collect();
        let over = |option: usize| arena.options[option].leaves || !losing[arena.node_of(option)];
        let ended = arena.attract(&level, over, |who| who == Less)?;
        let mut stalls = false;
        for option in (0..level.len()).filter(|&option| level[option] && !ended.hit[option]) {
            if !ended.drawn[arena.node_of(option)] {
                (picks[arena.node_of(option)], stalls) = (option as u32, true);
            }
        }
        if !stalls {
            let pressing =
                losing.iter().zip(ended.by).map(|(&losing, by)| if losing { by } else { NONE });
            self.adopt(picks, Less, &pressing.collect::<Vec<_>>());
        }
        Ok(stalls)
    }

    fn adopt(&self, picks: &mut [u32], aim: Ordering, strategy: &[u32]) {
        for node in (0..picks.len()).filter(|&node| self.arena.aims[node] == aim) {
            if strategy[node] != NONE {
                picks[node] = strategy[node];
            }
        }
    }
}
