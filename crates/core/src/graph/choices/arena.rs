//! Part of a game, numbered afresh, and what can be said of it without arithmetic.

use std::cell::OnceCell;
use std::cmp::Ordering;
use std::ops::Range;

use super::Choosing;
use super::goal::{Goal, Trend};
use crate::graph::{To, Topology, components};
use crate::{Halt, Meter};

/// No node, option or group.
pub const NONE: u32 = u32::MAX;

/// Some nodes with some of their options.
pub struct Arena<'a> {
    pub meter: &'a Meter<'a>,
    /// By node: which way its player wants the value, or Equal if there is no choice.
    pub aims: Vec<Ordering>,
    pub options: Vec<Choice>,
    pub links: Vec<Link>,
    /// The vias of the edges that lead out.
    exits: Vec<u32>,
    first_options: Vec<u32>,
    /// By node, the options that can lead to it: where each node's begin, and all in a row.
    sources: OnceCell<(Vec<u32>, Vec<u32>)>,
}

/// An option of an arena.
pub struct Choice {
    /// Its number in the graph.
    pub id: u32,
    pub node: u32,
    links: Range<u32>,
    exits: Range<u32>,
    /// Whether it can lead out of the arena.
    pub leaves: bool,
    pub trend: Trend,
}

/// An edge that stays in the arena.
#[derive(Clone, Copy)]
pub struct Link {
    pub to: u32,
    pub via: u32,
}

/// Where play can be forced, with some chance, to take one of certain options.
pub struct Attraction {
    /// By node. One with no options counts as drawn.
    pub drawn: Vec<bool>,
    /// By option: whether it is one of those sought, or can lead to a drawn node.
    pub hit: Vec<bool>,
    /// By node: an option that brings it nearer, or [`NONE`].
    pub by: Vec<u32>,
}

/// The largest sets of nodes in which play can stay for ever and visit every node.
pub struct Loops {
    /// By node: its set, a number below the count of nodes, or [`NONE`].
    pub group: Vec<u32>,
    /// By option: whether it surely stays in its node's set.
    pub stays: Vec<bool>,
}

impl<'a> Arena<'a> {
    /// `place` gives each of `nodes` its position, and any other [`NONE`].
    pub fn new<W: Choosing>(
        graph: &Topology,
        goal: &Goal<W>,
        allowed: &[bool],
        nodes: impl ExactSizeIterator<Item = u32>,
        place: impl Fn(u32) -> u32,
        meter: &'a Meter<'a>,
    ) -> Result<Arena<'a>, Halt> {
        let count = nodes.len();
        let (mut aims, mut first_options) =
            (Vec::with_capacity(count), Vec::with_capacity(count + 1));
        let (mut options, mut links) =
            (Vec::with_capacity(2 * count), Vec::with_capacity(4 * count));
        let mut exits = Vec::with_capacity(count);
        first_options.push(0);
        for (node, source) in (0..).zip(nodes) {
            let first = options.len();
            for id in graph.options(source).filter(|&id| allowed[id as usize]) {
                let (first_link, first_exit) = (links.len() as u32, exits.len() as u32);
                let mut trend = Trend::default();
                for edge in graph.edges(id) {
                    trend = trend.with(goal.steps[edge.via as usize].trend);
                    match edge.to() {
                        To::Node(to) if place(to) != NONE => {
                            links.push(Link { to: place(to), via: edge.via })
                        }
                        _ => exits.push(edge.via),
                    }
                }
                let (links, exits) =
                    (first_link..links.len() as u32, first_exit..exits.len() as u32);
                options.push(Choice { id, node, leaves: !exits.is_empty(), links, exits, trend });
            }
            let chooses = options.len() > first + 1;
            aims.push(if chooses { goal.aim(graph.player(source)) } else { Ordering::Equal });
            first_options.push(options.len() as u32);
        }
        // With the tables that solving it takes.
        let bytes = links.len() * 16 + options.len() * (32 + 3 * size_of::<W>());
        meter.control.allow((graph.bytes() + bytes) as u64)?;
        let arena =
            Arena { meter, aims, options, links, exits, first_options, sources: OnceCell::new() };
        arena.spend(10)?;
        Ok(arena)
    }

    pub fn whole<W: Choosing>(
        graph: &Topology,
        goal: &Goal<W>,
        allowed: &[bool],
        meter: &'a Meter<'a>,
    ) -> Result<Arena<'a>, Halt> {
        Arena::new(graph, goal, allowed, 0..graph.node_count() as u32, |node| node, meter)
    }

    pub fn node_count(&self) -> usize {
        self.aims.len()
    }

    #[inline]
    pub fn options_of(&self, node: usize) -> Range<usize> {
        self.first_options[node] as usize..self.first_options[node + 1] as usize
    }

    #[inline]
    pub fn node_of(&self, option: usize) -> usize {
        self.options[option].node as usize
    }

    #[inline]
    pub fn links_of(&self, option: usize) -> &[Link] {
        let links = &self.options[option].links;
        &self.links[links.start as usize..links.end as usize]
    }

    #[inline]
    pub fn exits_of(&self, option: usize) -> &[u32] {
        let exits = &self.options[option].exits;
        &self.exits[exits.start as usize..exits.end as usize]
    }

    /// Charges for a pass that does this much work for each link and option.
    pub fn spend(&self, each: usize) -> Result<(), Halt> {
        self.meter.spend(((self.links.len() + self.options.len()) * each) as u64)
    }

    /// By option, whether it passes a test.
    pub fn mask(&self, test: impl Fn(usize) -> bool) -> Vec<bool> {
        (0..self.options.len()).map(test).collect()
    }

    /// The options of the player with this `aim`, and otherwise only those picked.
    pub fn against(&self, picks: &[u32], aim: Ordering) -> Vec<bool> {
        self.mask(|option| {
            let node = self.node_of(option);
            self.aims[node] == aim || picks[node] as usize == option
        })
    }

    /// Among the `open` options. Players whose aim is `willing` make for the `sought` options, and
    /// the others avoid them if they can.
    pub fn attract(
        &self,
        open: &[bool],
        sought: impl Fn(usize) -> bool,
        willing: impl Fn(Ordering) -> bool,
    ) -> Result<Attraction, Halt> {
        self.spend(6)?;
        let needed = |node: usize| {
            let count = open[self.options_of(node)].iter().filter(|&&open| open).count() as u32;
            if willing(self.aims[node]) { count.min(1) } else { count }
        };
        let mut needed: Vec<u32> = (0..self.node_count()).map(needed).collect();
        let mut hit = self.mask(|option| open[option] && sought(option));
        let mut queue: Vec<u32> = (0..hit.len() as u32).filter(|&o| hit[o as usize]).collect();
        let mut by = vec![NONE; self.node_count()];
        let mut done = 0;
        while let Some(&option) = queue.get(done) {
            done += 1;
            let node = self.node_of(option as usize);
            if needed[node] == 1 {
                by[node] = option;
                for &source in self.sources_of(node) {
                    if open[source as usize] && !std::mem::replace(&mut hit[source as usize], true)
                    {
                        queue.push(source);
                    }
                }
            }
            needed[node] = needed[node].saturating_sub(1);
        }
        Ok(Attraction { drawn: needed.iter().map(|&needed| needed == 0).collect(), hit, by })
    }

    /// The loops that the `open` options allow.
    pub fn loops(&self, open: &[bool]) -> Result<Loops, Halt> {
        let mut stays = open.to_vec();
        let mut group: Vec<u32> = vec![0; self.node_count()];
        (0..group.len())
            .filter(|&node| !open[self.options_of(node)].contains(&true))
            .for_each(|node| group[node] = NONE);
        for round in 0.. {
            let strays = |option: usize| {
                let own = group[self.node_of(option)];
                self.options[option].leaves
                    || self.links_of(option).iter().any(|link| group[link.to as usize] != own)
            };
            let lost = self.attract(&stays, strays, |_| false)?;
            if round > 0 && !lost.hit.contains(&true) {
                break;
            }
            stays.iter_mut().zip(lost.hit).for_each(|(stays, hit)| *stays &= !hit);
            if !stays.contains(&true) {
                group.fill(NONE);
                break;
            }
            let parts = components(self.node_count(), |node| {
                let options = self.options_of(node as usize).filter(|&option| stays[option]);
                options.flat_map(|option| self.links_of(option)).map(|link| link.to)
            });
            for (node, (group, lost)) in (0..).zip(group.iter_mut().zip(lost.drawn)) {
                *group = if lost { NONE } else { parts.of(node) };
            }
        }
        Ok(Loops { group, stays })
    }

    /// The loops among the `open` options in which the tally does not change.
    pub fn flat_loops(&self, open: &[bool]) -> Result<Loops, Halt> {
        self.loops(&self.mask(|option| open[option] && self.options[option].trend.is_flat()))
    }

    fn sources_of(&self, node: usize) -> &[u32] {
        let (starts, sources) = self.sources.get_or_init(|| {
            let mut starts = vec![0u32; self.node_count() + 1];
            self.links.iter().for_each(|link| starts[link.to as usize] += 1);
            (1..starts.len()).for_each(|node| starts[node] += starts[node - 1]);
            let mut sources = vec![0; self.links.len()];
            for option in (0..self.options.len()).rev() {
                for link in self.links_of(option) {
                    starts[link.to as usize] -= 1;
                    sources[starts[link.to as usize] as usize] = option as u32;
                }
            }
            (starts, sources)
        });
        &sources[starts[node] as usize..starts[node + 1] as usize]
    }
}
