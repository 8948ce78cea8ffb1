//! Solving a game: the best way first, and another when that one asks for it.

use oddsmith_core::forward::{self, Guide, Horizon};
use oddsmith_core::graph::{self, ChoiceError, Choosing, Explorer};
use oddsmith_core::{Detail, EXACT_WORK, End, Exact, Float, Halt, Mass, Meter, Player};

use super::rules::{Place, Rules, Trouble};
use super::solution::{Best, Ends, Solution};
use super::{Game, simulate};
use crate::dist::{Arithmetic, Chance};
use crate::figure::Trust;
use crate::work::{Work, halted};
use crate::{Dist, Error, Figure, Mode};

/// States of a game with choices that may be infinite, beyond which it is taken to be.
const MOST_STATES: usize = 8_000_000;

type Solved<G> = Solution<<G as Game>::State, <G as Game>::Outcome>;

pub(super) fn solve<G: Game + ?Sized>(
    game: &G,
    starts: &Dist<G::State>,
    work: Work,
) -> Result<Solved<G>, Error> {
    let solved = match work.mode {
        Mode::Simulate { plays, seed } => {
            match simulate::run(game, starts, None, (plays, seed), work) {
                Err(Trouble::HasChoices) => {
                    let best = solve(game, starts, Work { mode: Mode::Auto, ..work })?.best;
                    simulate::run(game, starts, best, (plays, seed), work)
                }
                played => played,
            }
        }
        _ => match (Task { game, starts, work, choices: false }).in_mode() {
            Err(Trouble::HasChoices) => Task { game, starts, work, choices: true }.in_mode(),
            solved => solved,
        },
    };
    let solution = solved.map_err(|trouble| match trouble {
        Trouble::Halt(halt) => halted(halt),
        Trouble::Failed(error) => *error,
        Trouble::HasFloats => {
            Error::usage("the game has chances in floats, so it has no exact solution")
        }
        Trouble::HasChoices => {
            Error::fault("the game does not always do the same in the same state")
        }
    })?;
    solution.reduced()
}

struct Task<'a, G: Game + ?Sized> {
    game: &'a G,
    starts: &'a Dist<G::State>,
    work: Work<'a>,
    choices: bool,
}

impl<G: Game + ?Sized> Task<'_, G> {
    fn in_mode(&self) -> Result<Solved<G>, Trouble> {
        let Work { mode, tolerance, .. } = self.work;
        let (first, open) = match self.game.is_finite() {
            true => (Horizon::Finite, Horizon::Finite),
            false => (Horizon::Doubtful, Horizon::Open { tolerance, surely: false }),
        };
        let in_floats = || self.attempt::<Float>(open, None, Mode::Float);
        let exactly =
            |horizon, budget| self.attempt::<Exact>(horizon, budget, self.work.exact_mode());
        if mode == Mode::Float {
            return in_floats();
        }
        match exactly(first, self.work.exact_budget()) {
            Err(Trouble::Halt(Halt::OverBudget) | Trouble::HasFloats) if mode == Mode::Auto => {
                in_floats()
            }
            Err(Trouble::Halt(Halt::MaybeInfinite)) => {
                let floats = in_floats()?;
                let budget = match (mode, floats.rest().is_zero()) {
                    (Mode::Auto, false) => return Ok(floats),
                    (_, false) => Some(10 * EXACT_WORK),
                    (_, true) => self.work.exact_budget(),
                };
                match exactly(Horizon::Finite, budget) {
                    Err(Trouble::Halt(Halt::OverBudget) | Trouble::HasFloats)
                        if mode == Mode::Auto =>
                    {
                        Ok(floats)
                    }
                    Err(Trouble::Halt(Halt::OverBudget)) => Err(Error::limit(
                        "the game seems to have no end of states, so it has no exact solution",
                        "solve it in floats, or say that it is finite",
                    )
                    .into()),
                    exact => exact,
                }
            }
            exact => exact,
        }
    }

    fn attempt<W: Arithmetic + Choosing>(
        &self,
        horizon: Horizon,
        budget: Option<u64>,
        mode: Mode,
    ) -> Result<Solved<G>, Trouble> {
        let meter = Meter::new(self.work.control, budget);
        let mut rules = Rules::new(self.game, self.starts, self.choices);
        let (masses, best) = if self.choices {
            let (masses, best) = self.best_play::<W>(&mut rules, &meter)?;
            (masses, Some(best))
        } else {
            let guide = &mut Guide::default();
            (
                forward::solve(&mut rules, Place(None), Detail::Moments, horizon, guide, &meter)?,
                None,
            )
        };
        let total = |mass: &Mass<W>| (!mass.is_none()).then(|| mass.total().into_chance());
        let (rest, endless) =
            (total(&masses[End::REST.index()]), total(&masses[End::ENDLESS.index()]));
        let ended = &masses[End::FIRST.index()..];
        let scores = scores(ended, endless.is_some() || rest.is_some(), rest.is_some())?;
        let outcomes = rules.outcomes.into_iter().zip(ended);
        let outcomes =
            outcomes.filter_map(|(outcome, mass)| Some((outcome, total(mass)?))).collect();
        let ends = Ends::Solved { outcomes, rest, endless };
        Ok(Solution { mode, ends, scores, best, transitions: meter.transitions.get() })
    }

    #[allow(clippy::type_complexity)]
    fn best_play<W: Arithmetic + Choosing>(
        &self,
        rules: &mut Rules<G>,
        meter: &Meter,
    ) -> Result<(Vec<Mass<W>>, Best<G::State>), Trouble> {
        let mut explorer = Explorer::default();
        let start = explorer.node(Place(None));
        let most = if self.game.is_finite() { usize::MAX } else { MOST_STATES };
        if !explorer.explore(rules, most, meter, |_, _| true)? {
            return Err(Error::limit(
                "best play needs every state, and the game has more than 8,000,000",
                "give each number that grows a ceiling, or say that the game is finite",
            )
            .into());
        }
        let (mut graph, states) = explorer.into_parts();
        let worths = vec![W::zero(); graph.end_count];
        let best = graph::best_play(&graph, start, &worths, meter).map_err(no_best_play)?;
        let picks = (0..).zip(states).filter(|(node, _)| graph.player(*node) != Player::Chance);
        let picks =
            picks.filter_map(|(node, place)| Some((place.0?, best.picks[node as usize]))).collect();
        let score = best.value.clone().into_chance().figure();
        graph.follow(&best.picks);
        let flow = graph::flow(&graph, vec![(start, Mass::certain())], Detail::Moments, meter)?;
        Ok((flow.ends, Best { score, picks }))
    }
}

/// The mean and variance of the score, over the plays that end.
fn scores<W: Arithmetic>(
    ended: &[Mass<W>],
    some_do_not_end: bool,
    partial: bool,
) -> Result<Option<[Figure; 2]>, Halt> {
    let mut sum = Mass::None;
    ended.iter().for_each(|mass| sum.add(mass, Detail::Moments));
    if sum.is_none() {
        return Ok(None);
    }
    let [total, first, second] = sum.moments().map(W::into_chance);
    let unit =
        if some_do_not_end { total.inverse().ok_or(Halt::NotInvertible)? } else { Chance::one() };
    let mean = first.times(&unit);
    let variance = second.times(&unit).minus(&mean.times(&mean));
    Ok(Some([mean, variance].map(|moment| match partial {
        true => Figure(Trust::Partial(moment.figure().to_f64())),
        false => moment.figure(),
    })))
}

fn no_best_play(error: ChoiceError) -> Trouble {
    let message = match error {
        ChoiceError::Halt(halt) => return halt.into(),
        ChoiceError::Infinite => "the best score is infinite: play can go on scoring for ever",
        ChoiceError::Undefined => "the best score is undefined: some plays have no limit to theirs",
        ChoiceError::RisesAndFalls { .. } => {
            "a player can keep the game going for ever while the score both rises and falls"
        }
    };
    Error::fault(message).with_help("end the game after so many turns").into()
}
