//! The order in which to eliminate states, and which entries that fills in.
//!
//! A move is taken to join its two states both ways. States are renumbered by the step that
//! eliminates them, and consecutive steps with the same neighbours share a dense front.

use std::ops::Range;

use super::{Link, OUT};
use crate::groups::Groups;
use crate::{Halt, Meter, Stop};

pub struct Pattern {
    /// The state that each step eliminates.
    pub order: Vec<u32>,
    /// Renumbered, and sorted by the first step that touches them.
    pub links: Vec<Link>,
    pub fronts: Vec<Front>,
    /// The fronts' members.
    members: Vec<u32>,
    /// The length of each triangular factor, with one extra entry a step.
    pub entries: usize,
    /// Multiply-adds in an elimination.
    pub work: u64,
}

pub struct Front {
    /// How many of its members it eliminates: the first ones, which are consecutive.
    pub pivots: u32,
    members: Range<u32>,
    /// The first of the earlier fronts that hand their remainder to this one, or [`NONE`].
    pub first_child: u32,
    /// The next front with the same parent, or [`NONE`].
    pub sibling: u32,
}

pub const NONE: u32 = u32::MAX;

impl Pattern {
    /// None if the factors would take more than `most_work` to compute.
    pub fn new(
        size: usize,
        links: &[Link],
        most_work: u64,
        meter: &Meter,
    ) -> Result<Option<Pattern>, Halt> {
        meter.spend(200 + 30 * (size + links.len()) as u64)?;
        // Searching for an order costs more than small or chain-like systems can gain from one.
        let cheap = 20_000 + 8 * (size + links.len()) as u64;
        if let Some(pattern) = Pattern::in_order((0..size as u32).collect(), links, cheap) {
            return Ok(Some(pattern));
        }
        meter.control.allow(100 * (size + links.len()) as u64)?;
        meter.spend(100 * (size + links.len()) as u64)?;
        Ok(Pattern::in_order(minimum_degree_order(size, links), links, most_work))
    }

    /// For arithmetics that have no other way than elimination.
    pub fn required(size: usize, links: &[Link], meter: &Meter) -> Result<Pattern, Halt> {
        const MOST_WORK: u64 = 1_000_000_000_000;
        Pattern::new(size, links, MOST_WORK, meter)?.ok_or_else(|| {
            let message = format!(
                "a loop through {size} states would take over a trillion steps to solve exactly"
            );
            Stop::limit(message, "")
                .remedied_by(&[crate::Remedy::Floats, crate::Remedy::Simulation])
                .into()
        })
    }

    /// Ascending steps.
    #[inline]
    pub fn members(&self, front: &Front) -> &[u32] {
        &self.members[front.members.start as usize..front.members.end as usize]
    }

    fn in_order(order: Vec<u32>, links: &[Link], most_work: u64) -> Option<Pattern> {
        let size = order.len();
        let links = renumbered(&order, links);
        let mut fronts: Vec<Front> = Vec::new();
        let mut members: Vec<u32> = Vec::new();
        let (mut entries, mut work) = (0, 0);
        // By step: the latest front that has it, and the first front whose remainder begins with it.
        let (mut latest, mut first_child) = (vec![NONE; size], vec![NONE; size]);
        let mut unread = &links[..];
        let mut step = 0;
        while step < size as u32 {
            let (id, start) = (fronts.len() as u32, members.len());
            let mut front = Front { pivots: 0, members: 0..0, first_child: NONE, sibling: NONE };
            members.push(step);
            latest[step as usize] = id;
            // A step joins the front as long as it brings no new member.
            while members.get(start + front.pivots as usize) == Some(&step) {
                let known = members.len();
                let own = unread.iter().take_while(|link| link.first_step() == step).count();
                let mut meet = |members: &mut Vec<u32>, other: u32| {
                    if other != OUT && std::mem::replace(&mut latest[other as usize], id) != id {
                        members.push(other);
                    }
                };
                for link in &unread[..own] {
                    meet(&mut members, link.from.max(link.to));
                }
                let (mut child, mut last_child) = (first_child[step as usize], NONE);
                while let Some(earlier) = fronts.get(child as usize) {
                    for at in earlier.members.start + earlier.pivots..earlier.members.end {
                        let other = members[at as usize];
                        meet(&mut members, other);
                    }
                    (child, last_child) = (earlier.sibling, child);
                }
                if front.pivots == 0 {
                    members[start..].sort_unstable();
                } else if members.len() > known {
                    members.truncate(known);
                    break;
                }
                if let Some(last) = fronts.get_mut(last_child as usize) {
                    last.sibling = front.first_child;
                    front.first_child = first_child[step as usize];
                }
                let length = members.len() - start - front.pivots as usize;
                (entries, work) = (entries + length, work + (length as u64).pow(2));
                unread = &unread[own..];
                front.pivots += 1;
                step += 1;
            }
            if work > most_work {
                return None;
            }
            front.members = start as u32..u32::try_from(members.len()).ok()?;
            if let Some(&parent) = members.get(start + front.pivots as usize) {
                front.sibling = std::mem::replace(&mut first_child[parent as usize], id);
            }
            fronts.push(front);
        }
        Some(Pattern { order, links, fronts, members, entries, work })
    }
}

impl Link {
    #[inline]
    pub fn first_step(&self) -> u32 {
        self.from.min(self.to)
    }
}

fn renumbered(order: &[u32], links: &[Link]) -> Vec<Link> {
    let mut steps = vec![0; order.len()];
    for (step, &state) in order.iter().enumerate() {
        steps[state as usize] = step as u32;
    }
    let renumber = |link: &Link| Link {
        from: steps[link.from as usize],
        to: steps.get(link.to as usize).copied().unwrap_or(OUT),
        chance: link.chance,
    };
    let keyed = links.iter().map(renumber).map(|link| (link.first_step(), link));
    Groups::new(order.len(), keyed).items
}

fn minimum_degree_order(size: usize, links: &[Link]) -> Vec<u32> {
    // The library expects the diagonal to be there, and no entry twice.
    let diagonal = (0..size as u32).map(|state| (state, state));
    let inner = links.iter().filter(|link| link.to != OUT).map(|link| (link.from, link.to));
    let mut entries: Vec<(u32, u32)> = diagonal.chain(inner).collect();
    entries.sort_unstable();
    entries.dedup();
    let rows = Groups::new(size, entries.iter().copied());
    amd::order(size as u32, &rows.starts, &rows.items, &amd::Control::default())
        .map_or_else(|_| (0..size as u32).collect(), |(order, ..)| order)
}
