//! Plays every game at once: pushes mass forward in order of progress, and frees what is done.
//!
//! Mass is linear, so the order decides only how often a state is stepped. States that pass mass
//! to each other without progress are solved together as a stored graph; when nothing measures
//! progress, that is the whole game.

mod advance;
mod frontier;
mod guide;
mod levels;
mod scout;

use frontier::Frontier;
pub use guide::Guide;
use guide::Level;

use crate::graph::{self, Explorer, To};
use crate::{Detail, End, Game, Halt, Mass, Meter, Moves, Weight};

/// States of a level stored before its edges are asked what they say about progress.
const PROBE: usize = 64;
/// States stepped, in a game that may be infinite, before the rest is given up whatever its size.
pub const MOST_STATES_UNBOUNDED: u64 = 5_000_000;
/// Likewise for a stored graph.
pub const MOST_STORED_UNBOUNDED: usize = 1_000_000;

/// What to do about a game that may have no end of states.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Horizon {
    /// It is finite: follow every play.
    Finite,
    /// Give up with [`Halt::MaybeInfinite`] unless it is soon finished.
    Doubtful,
    /// Leave less than `tolerance` as [`End::REST`], if it is `surely` infinite or looks so.
    Open { tolerance: f64, surely: bool },
}

/// The mass at each end of a game without choices, by [`End::index`].
pub fn solve<W: Weight, G: Game<W>>(
    game: &mut G,
    start: G::State,
    detail: Detail,
    horizon: Horizon,
    guide: &mut Guide,
    meter: &Meter,
) -> Result<Vec<Mass<W>>, G::Error> {
    let mut sweep = Sweep {
        game,
        guide,
        meter,
        detail,
        horizon,
        frontier: Frontier::default(),
        recent_ends: Vec::new(),
        ends: vec![Mass::None; End::FIRST.index()],
        stepped: 0,
        work: 0,
        next_review: 0,
        tidy_words: 0,
        scouted_finite: None,
    };
    sweep.arrive(start, Mass::certain());
    sweep.run()?;
    sweep.flush_ends();
    Ok(sweep.ends)
}

struct Sweep<'a, W: Weight, G: Game<W>> {
    game: &'a mut G,
    guide: &'a mut Guide,
    meter: &'a Meter<'a>,
    detail: Detail,
    horizon: Horizon,
    frontier: Frontier<G::State, W>,
    /// What has ended since the frontier was last tidied, and so has denominators like its own.
    recent_ends: Vec<Mass<W>>,
    ends: Vec<Mass<W>>,
    stepped: u64,
    work: u64,
    next_review: u64,
    /// How long a weight was after the last tidying.
    tidy_words: usize,
    /// The phase that was last found to be finite.
    scouted_finite: Option<u32>,
}

impl<W: Weight, G: Game<W>> Sweep<'_, W, G> {
    fn run(&mut self) -> Result<(), G::Error> {
        let mut moves = Moves::default();
        let mut last: Option<Level> = None;
        // After a level with a cycle in it, the next is likely to have one too.
        let mut expect_cycle = false;
        while let Some(level) = self.frontier.lowest() {
            let version = self.guide.version();
            if expect_cycle || last.is_some_and(|last| level <= last) {
                expect_cycle = self.settle(level)?;
            } else {
                self.advance(level, &mut moves)?;
            }
            last = Some(level);
            if self.guide.version() != version {
                self.frontier.reorder(|state| self.guide.level(self.game, state));
                (last, expect_cycle) = (None, false);
            }
            if self.stepped >= self.next_review {
                self.review()?;
            }
        }
        Ok(())
    }

    /// Solves all the states with this much progress as one graph, unless they teach a better
    /// measure first. Says whether any led to another.
    fn settle(&mut self, level: Level) -> Result<bool, G::Error> {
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
        if self.learn_from(&explorer, if whole { 2 } else { PROBE }, |_| true) && !whole {
            for (node, mass) in sources {
                self.arrive(explorer.states[node as usize].clone(), mass);
            }
            return Ok(false);
        }
        most = match self.horizon {
            Horizon::Finite => usize::MAX,
            Horizon::Open { surely: true, .. } => 4 * most,
            _ => most + MOST_STORED_UNBOUNDED / 4,
        };
        let flow = loop {
            whole = whole || explorer.explore(self.game, most, self.meter, inside)?;
            if whole {
                break graph::flow(&explorer.graph, sources, self.detail, self.meter)?;
            }
            let Horizon::Open { tolerance, .. } = self.horizon else {
                return Err(Halt::MaybeInfinite.into());
            };
            let mut flow = graph::flow(&explorer.graph, sources.clone(), self.detail, self.meter)?;
            let mut rest = Mass::None;
            flow.open.retain(|(node, mass)| {
                let unexplored = inside(self.game, &explorer.states[*node as usize]);
                if unexplored {
                    rest.add(&Mass::Point(0, mass.total()), self.detail);
                }
                !unexplored
            });
            if most >= MOST_STORED_UNBOUNDED || rest.total().approx().log2() < tolerance.log2() {
                at(&mut flow.ends, End::REST.index()).add(&rest, self.detail);
                break flow;
            }
            most *= 4;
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

    fn arrive(&mut self, state: G::State, mass: Mass<W>) {
        let slot = self.frontier.slot(&state, || self.guide.level(self.game, &state));
        match self.frontier.mass(slot) {
            empty @ Mass::None => *empty = mass,
            sum => sum.add(&mass, self.detail),
        }
    }

    /// What is done now and then, between levels, at a cost in proportion to the stepping.
    fn review(&mut self) -> Result<(), G::Error> {
        self.next_review = self.stepped + 8 + self.frontier.len() as u64;
        if self.frontier.len() == 0 {
            return Ok(());
        }
        self.meter.control.allow(self.frontier.bytes()).map_err(Halt::from)?;
        if self.frontier.weight_words() > self.tidy_words + self.tidy_words / 4 + 6 {
            self.flush_ends();
            W::tidy(&mut self.frontier.masses().flat_map(Mass::weights_mut).collect::<Vec<_>>());
            self.tidy_words = self.frontier.weight_words();
        }
        match self.horizon {
            Horizon::Finite => self.next_review += 64,
            Horizon::Doubtful if self.stepped > 5_000 || self.work > 20_000_000 => {
                return Err(Halt::MaybeInfinite.into());
            }
            Horizon::Doubtful => {}
            Horizon::Open { tolerance, surely } => self.prune(tolerance, surely)?,
        }
        Ok(())
    }

    /// Gives up the present phase if little is left in it. Later phases wait with mass of their own.
    fn prune(&mut self, tolerance: f64, surely: bool) -> Result<(), G::Error> {
        let Some(phase) = self.frontier.lowest().map(Level::phase) else { return Ok(()) };
        let spent = self.stepped > MOST_STATES_UNBOUNDED || self.work > 400 * MOST_STATES_UNBOUNDED;
        if self.scouted_finite == Some(phase) && !spent {
            return Ok(());
        }
        let mut left = W::zero();
        self.frontier.in_phase(phase).for_each(|(_, mass)| left.add(&mass.total()));
        if !spent && left.approx().log2() >= tolerance.log2() {
            return Ok(());
        }
        let states = self.frontier.in_phase(phase).map(|(state, _)| state.clone()).collect();
        if !(spent || surely || scout::looks_infinite(self.game, states, self.meter)?) {
            self.scouted_finite = Some(phase);
            return Ok(());
        }
        at(&mut self.recent_ends, End::REST.index()).add(&Mass::Point(0, left), self.detail);
        while self.frontier.lowest().is_some_and(|level| level.phase() == phase) {
            for slot in self.frontier.take_lowest() {
                self.frontier.remove(slot);
            }
        }
        (self.stepped, self.work, self.next_review) = (0, 0, 0);
        Ok(())
    }

    fn flush_ends(&mut self) {
        for (end, mass) in self.recent_ends.drain(..).enumerate() {
            match at(&mut self.ends, end) {
                empty @ Mass::None => *empty = mass,
                sum => sum.add(&mass, self.detail),
            }
        }
    }
}

#[inline]
fn at<W>(masses: &mut Vec<Mass<W>>, index: usize) -> &mut Mass<W> {
    if index >= masses.len() {
        masses.resize_with(index + 1, Mass::default);
    }
    &mut masses[index]
}
