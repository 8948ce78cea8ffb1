//! Pushing mass through a graph without choices, one component at a time.

mod cycle;

use cycle::{Cycle, repeated};
use foldhash::HashMap;

use super::components::components_from;
use super::{Components, Graph, To};
use crate::{Detail, End, Halt, Mass, Meter, Odds, Via, Weight};

/// Where mass comes to rest.
#[derive(Debug)]
pub struct Flow<W> {
    /// By [`End::index`]; `Mass::None` exactly where no play gets to. Of the mass at
    /// [`End::ENDLESS`] only the total means anything.
    pub ends: Vec<Mass<W>>,
    /// The open nodes that play gets to.
    pub open: Vec<(u32, Mass<W>)>,
}

/// Follows [`Graph::chance_edges`] from `sources`. If a cycle that play can leave changes the
/// tally, [`Detail::Outcomes`] is refused with [`Halt::UnboundedTally`] before any arithmetic.
pub fn flow<W: Weight>(
    graph: &Graph<W>,
    mut sources: Vec<(u32, Mass<W>)>,
    detail: Detail,
    meter: &Meter,
) -> Result<Flow<W>, Halt> {
    sources.retain(|source| !source.1.is_none());
    let roots = sources.iter().map(|source| source.0);
    let parts = components_from(graph.node_count(), roots, |node| graph.chance_successors(node));
    let shapes = shapes(graph, &parts, detail, meter)?;
    let mut pusher = Pusher {
        graph,
        detail,
        meter,
        parts: &parts,
        places: parts.places(),
        waiting: vec![Mass::None; parts.nodes().len()],
        flow: Flow { ends: vec![Mass::None; graph.end_count], open: Vec::new() },
        repeats: HashMap::default(),
        loop_vias: Vec::new(),
        tidy_above: 16,
        next_weighing: meter.spent() + BETWEEN_WEIGHINGS,
    };
    for (node, mass) in sources {
        match &mut pusher.waiting[pusher.places[node as usize] as usize] {
            none @ Mass::None => *none = mass,
            earlier => earlier.add(&mass, detail),
        }
    }
    for (nodes, shape) in parts.iter().zip(shapes).rev() {
        pusher.empty(nodes, shape)?;
    }
    Ok(pusher.flow)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    /// Leads to no end and no open node.
    Trap,
    Open,
    Passage,
    SelfLoop,
    Cycle,
}

fn shapes<W: Weight>(
    graph: &Graph<W>,
    parts: &Components,
    detail: Detail,
    meter: &Meter,
) -> Result<Vec<Shape>, Halt> {
    let mut shapes = Vec::with_capacity(parts.iter().len());
    for nodes in parts.iter() {
        let (mut edges, mut escapes, mut loops, mut unbounded) = (0, false, false, false);
        for edge in nodes.iter().flat_map(|&node| graph.chance_edges(node)) {
            edges += 1;
            match edge.to() {
                To::End(_) => escapes = true,
                To::Node(to) => match shapes.get(parts.of(to) as usize) {
                    Some(&shape) => escapes |= shape != Shape::Trap,
                    None => {
                        loops = true;
                        unbounded |=
                            detail == Detail::Outcomes && graph.vias[edge.via as usize].tallies();
                    }
                },
            }
        }
        meter.spend(20 * nodes.len() as u64 + 4 * edges)?;
        shapes.push(match nodes {
            _ if edges == 0 => Shape::Open,
            _ if !escapes => Shape::Trap,
            _ if unbounded => return Err(Halt::UnboundedTally),
            _ if !loops => Shape::Passage,
            [_] => Shape::SelfLoop,
            _ => Shape::Cycle,
        });
    }
    Ok(shapes)
}

/// Work between two looks at the memory in use.
const BETWEEN_WEIGHINGS: u64 = 10_000_000;

struct Pusher<'a, W> {
    graph: &'a Graph<W>,
    detail: Detail,
    meter: &'a Meter<'a>,
    parts: &'a Components,
    places: Vec<u32>,
    /// By place, what has arrived from earlier components.
    waiting: Vec<Mass<W>>,
    flow: Flow<W>,
    /// By the vias of a node's self-loops, what they do to mass in all.
    repeats: HashMap<Vec<u32>, Mass<W>>,
    loop_vias: Vec<u32>,
    /// Numbers longer than this have their common factors cancelled.
    tidy_above: usize,
    next_weighing: u64,
}

impl<W: Weight> Pusher<'_, W> {
    fn empty(&mut self, nodes: &[u32], shape: Shape) -> Result<(), Halt> {
        let first = self.places[nodes[0] as usize] as usize;
        let waiting = &mut self.waiting[first..first + nodes.len()];
        match shape {
            Shape::Trap => {
                for mass in waiting.iter_mut().map(std::mem::take).filter(|mass| !mass.is_none()) {
                    let endless = &mut self.flow.ends[End::ENDLESS.index()];
                    endless.add(&Mass::Point(0, mass.total()), self.detail);
                }
            }
            Shape::Open => self.flow.open.push((nodes[0], std::mem::take(&mut waiting[0]))),
            Shape::Passage => {
                let mass = std::mem::take(&mut waiting[0]);
                self.send(nodes[0], mass)?;
            }
            Shape::SelfLoop => {
                let mass = std::mem::take(&mut waiting[0]);
                let mass = self.after_self_loops(nodes[0], &mass)?;
                self.send(nodes[0], mass)?;
            }
            Shape::Cycle => {
                let inside = |node: u32| {
                    let local = self.places[node as usize].wrapping_sub(first as u32);
                    ((local as usize) < nodes.len()).then_some(local)
                };
                crate::beyond_starter();
                let cycle = Cycle::new(self.graph, nodes, inside, self.meter)?;
                for (local, mass) in cycle.visits(waiting, self.detail, self.meter)? {
                    self.send(nodes[local as usize], mass)?;
                }
            }
        }
        Ok(())
    }

    fn after_self_loops(&mut self, node: u32, mass: &Mass<W>) -> Result<Mass<W>, Halt> {
        let edges = self.graph.chance_edges(node);
        self.loop_vias.clear();
        let loops = edges.iter().filter(|edge| edge.to() == To::Node(node));
        self.loop_vias.extend(loops.map(|edge| edge.via));
        if !self.repeats.contains_key(&self.loop_vias) {
            let repeats = repeated(self.graph, node, self.meter)?;
            self.repeats.insert(self.loop_vias.clone(), repeats);
        }
        let repeats = &self.repeats[&self.loop_vias];
        self.meter.spend(30 + (mass.words() * repeats.words() / 4) as u64)?;
        Ok(mass.product(repeats, self.detail))
    }

    /// Sends what leaves a node along its edges out of its component.
    fn send(&mut self, node: u32, mut mass: Mass<W>) -> Result<(), Halt> {
        self.tidy(&mut mass)?;
        let (part, words) = (self.parts.of(node), mass.words() as u64);
        // A node's moves mostly shift the tally alike, and shifting moments is worth doing once.
        let mut shifted = (0, Mass::None);
        for edge in self.graph.chance_edges(node) {
            let sum = match edge.to() {
                To::End(end) => &mut self.flow.ends[end.index()],
                To::Node(to) if self.parts.of(to) == part => continue,
                To::Node(to) => &mut self.waiting[self.places[to as usize] as usize],
            };
            let via = &self.graph.vias[edge.via as usize];
            let factor_words = via.factor.as_ref().map_or(0, |factor| factor.words() as u64);
            self.meter.spend(10 + words * (3 + factor_words / 3))?;
            if via.shift == 0 || !matches!(mass, Mass::Moments(_)) {
                sum.add_via(&mass, via, self.detail);
                continue;
            }
            if shifted.0 != via.shift {
                shifted = (via.shift, Mass::None);
                let shift = Via { shift: via.shift, ..Via::of(Odds::ONE) };
                shifted.1.add_via(&mass, &shift, self.detail);
            }
            sum.add_via(&shifted.1, &Via { shift: 0, ..via.clone() }, self.detail);
        }
        if self.meter.spent() >= self.next_weighing {
            self.weigh()?;
        }
        Ok(())
    }

    #[inline]
    fn tidy(&mut self, mass: &mut Mass<W>) -> Result<(), Halt> {
        let length = |mass: &Mass<W>| match mass {
            Mass::None => 0,
            Mass::Point(_, weight) => weight.words(),
            Mass::Spread(terms) => terms[terms.len() / 2].1.words(),
            Mass::Moments(moments) => moments[0].words(),
        };
        if length(mass) > self.tidy_above {
            self.meter.spend((4 * length(mass).pow(2) + 4 * mass.words()) as u64)?;
            W::tidy(&mut mass.weights_mut());
            self.tidy_above = self.tidy_above.max(2 * length(mass));
        }
        Ok(())
    }

    #[cold]
    fn weigh(&mut self) -> Result<(), Halt> {
        self.next_weighing =
            self.meter.spent() + BETWEEN_WEIGHINGS + 50 * self.waiting.len() as u64;
        let open = self.flow.open.iter().map(|open| &open.1);
        let masses = self.waiting.iter().chain(&self.flow.ends).chain(open);
        Ok(self.meter.control.allow(masses.map(|mass| 8 * mass.words() as u64).sum())?)
    }
}
