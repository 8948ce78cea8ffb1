//! Solving a level whose states pass mass to each other.

use super::guide::Level;
use super::{Horizon, MOST_STORED_UNBOUNDED, Solver, at};
use crate::graph::{self, Explorer, To};
use crate::{End, Game, Halt, Mass, Weight};

/// States of a level stored before its edges are asked what they say about progress.
const PROBE: usize = 64;
/// How many infinite levels may be cut short before they use up the tolerance.
const LEVELS_CUT: f64 = 1024.0;

impl<W: Weight, G: Game<W>> Solver<'_, W, G> {
    /// Solves all the states with this much progress as one graph, unless they teach a better
    /// measure first. Says whether any led to another.
    pub(super) fn settle(&mut self, level: Level) -> Result<bool, G::Error> {
        let mut explorer = Explorer::default();
        let mut sources = Vec::new();
        while self.frontier.lowest().is_some_and(|lowest| lowest.progress() == level.progress()) {
            for slot in self.frontier.take_lowest() {
                let (state, mass) = self.frontier.remove(slot);
                sources.push((explorer.node(state), mass));
            }
        }
        let before = self.meter.states.get();
        let measure = self.guide.clone();
        let inside =
            |game: &G, state: &G::State| measure.level(game, state).progress() == level.progress();
        let mut most = sources.len() + PROBE;
        let mut whole = explorer.explore(self.game, most, self.meter, inside)?;
        let mut again =
            self.learn_from(&explorer, if whole { 2 } else { PROBE }, |_| true) && !whole;
        if !again && !whole && !matches!(self.horizon, Horizon::Open { surely: true, .. }) {
            let finite = self.horizon == Horizon::Finite;
            most = if finite { usize::MAX } else { most + MOST_STORED_UNBOUNDED / 4 };
            whole = explorer.explore(self.game, most, self.meter, inside)?;
            match &mut self.horizon {
                _ if whole => {}
                // From now on a level is explored only as far as its chances call for.
                Horizon::Open { surely, .. } => (*surely, again) = (true, true),
                _ => return Err(Halt::MaybeInfinite.into()),
            }
        }
        if again {
            for (node, mass) in sources {
                self.arrive(explorer.states[node as usize].clone(), mass);
            }
            return Ok(false);
        }
        let flow = loop {
            let (false, Horizon::Open { tolerance, .. }) = (whole, self.horizon) else {
                break graph::flow(&explorer.graph, sources, self.detail, self.meter)?;
            };
            let mut flow = graph::flow(&explorer.graph, sources.clone(), self.detail, self.meter)?;
            let allowed = (tolerance / LEVELS_CUT).log2();
            // Following every trickle would make each level longer than the last.
            let negligible = allowed - (4.0 * flow.open.len() as f64).log2();
            let mut rest = Mass::None;
            flow.open.retain(|(node, mass)| {
                let left = inside(self.game, &explorer.states[*node as usize])
                    || mass.total().approx().log2() < negligible;
                if left {
                    rest.add(&Mass::Point(0, mass.total()), self.detail);
                }
                !left
            });
            if most >= MOST_STORED_UNBOUNDED || rest.total().approx().log2() < allowed {
                at(&mut flow.ends, End::REST.index()).add(&rest, self.detail);
                break flow;
            }
            most *= 4;
            whole = explorer.explore(self.game, most, self.meter, inside)?;
        };
        self.stepped += self.meter.states.get() - before;
        for (end, mass) in flow.ends.iter().enumerate().filter(|(_, mass)| !mass.is_none()) {
            at(&mut self.recent_ends, end).add(mass, self.detail);
        }
        let fell_back =
            |game: &G, state: &G::State| measure.level(game, state).progress() < level.progress();
        if flow.open.iter().any(|(node, _)| fell_back(self.game, &explorer.states[*node as usize]))
        {
            self.learn_from(&explorer, usize::MAX, |node| explorer.graph.options(node).is_empty());
        }
        for (node, mass) in flow.open {
            self.arrive(explorer.states[node as usize].clone(), mass);
        }
        let graph = &explorer.graph;
        let stays =
            |edge: &graph::Edge| matches!(edge.to(), To::Node(to) if !graph.options(to).is_empty());
        Ok((0..graph.option_count() as u32).any(|option| graph.edges(option).iter().any(stays)))
    }

    /// Shows the guide the edges of the first nodes, and says whether it changed its measure.
    fn learn_from(
        &mut self,
        explorer: &Explorer<G::State, W>,
        nodes: usize,
        wanted: impl Fn(u32) -> bool,
    ) -> bool {
        let version = self.guide.version();
        for (node, state) in explorer.states.iter().enumerate().take(nodes) {
            for edge in explorer.graph.chance_edges(node as u32) {
                if let To::Node(to) = edge.to()
                    && wanted(to)
                {
                    self.guide.learn(self.game, state, &explorer.states[to as usize]);
                }
            }
        }
        self.guide.version() != version
    }
}
