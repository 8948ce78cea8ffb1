//! Plays every game at once: pushes mass forward in order of progress, and frees what is done.
//!
//! Mass is linear, so the order decides only how often a state is stepped. States that pass mass
//! to each other without progress are solved together as a stored graph; when nothing measures
//! progress, that is the whole game.

mod advance;
mod batch;
mod frontier;
mod guide;
mod levels;
mod scout;
mod settle;

use batch::Batch;
use frontier::Frontier;
pub use guide::Guide;
use guide::Level;

use crate::{Detail, End, Game, Halt, Mass, Meter, Moves, Weight};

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
    let mut solver = Solver {
        game,
        guide,
        meter,
        detail,
        horizon,
        frontier: Frontier::default(),
        batch: None,
        recent_ends: Vec::new(),
        ends: vec![Mass::None; End::FIRST.index()],
        stepped: 0,
        work: 0,
        begun: meter.spent(),
        next_review: 0,
        tidy_words: 0,
        scouted_finite: None,
    };
    solver.arrive(start, Mass::certain());
    solver.run()?;
    solver.flush_ends();
    Ok(solver.ends)
}

struct Solver<'a, W: Weight, G: Game<W>> {
    game: &'a mut G,
    guide: &'a mut Guide,
    meter: &'a Meter<'a>,
    detail: Detail,
    horizon: Horizon,
    frontier: Frontier<G::State, W>,
    batch: Option<Box<Batch<G::State, W>>>,
    /// What has ended since the frontier was last tidied, and so has denominators like its own.
    recent_ends: Vec<Mass<W>>,
    ends: Vec<Mass<W>>,
    stepped: u64,
    work: u64,
    /// What the meter read at the start. It also counts the work of the game's own steps.
    begun: u64,
    next_review: u64,
    /// How long a weight was after the last tidying.
    tidy_words: usize,
    /// The phase that was last found to be finite.
    scouted_finite: Option<u32>,
}

impl<W: Weight, G: Game<W>> Solver<'_, W, G> {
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
            Horizon::Doubtful
                if self.stepped > 5_000
                    || self.work > 20_000_000
                    || self.meter.spent() - self.begun > 100_000_000 =>
            {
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
