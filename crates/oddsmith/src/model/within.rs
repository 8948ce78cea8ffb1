//! The best answer to be had in a given time, and what can be said of a model that is too large.
//! Only this module reads the clock.

use std::sync::Arc;
use std::time::{Duration, Instant};

use oddsmith_core::{EXACT_WORK, Stop};
use oddsmith_lang::solution::Clock;

use super::{Answer, Mode, Model, Options, Rules};
use crate::{Control, Error, ErrorKind, Place, Remedy};

/// The share of the time that solving may take, before the rest goes to a simulation.
const SOLVING: f64 = 0.6;
/// A simulation that has no play yet is given up at this multiple of its time.
const OVERTIME: f64 = 1.5;
const MOST_PLAYS: u64 = 1 << 40;
const GLANCE: Duration = Duration::from_millis(300);

/// What a short look tells of a model that is too large to solve.
///
/// ```
/// use oddsmith::{Model, Options};
///
/// let model = Model::new("let seen = []\nfor _ in 1..30 { seen.push(d6) }\nseen")?;
/// assert_eq!(model.diagnose(&Options::new()).variables[0].0, "seen");
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Diagnosis {
    /// A summary from a quick simulation, if plays end quickly enough.
    pub estimate: Option<Answer>,
    /// The place that made the most states, with its text.
    pub busiest: Option<(Place, String)>,
    /// The variables in those states, with how many values each was seen with, most first.
    pub variables: Vec<(String, u64)>,
    /// How many new states the first steps of play each led to.
    pub growth: Vec<u64>,
    /// The other ways to ask that may help.
    pub remedies: Vec<Remedy>,
}

impl Model {
    /// Spends about half a second on finding what makes the states, and on an estimate.
    pub fn diagnose(&self, options: &Options) -> Diagnosis {
        let Rules::Odds(program) = &self.rules else { return Diagnosis::default() };
        let simulated = matches!(options.mode, Mode::Simulate { .. });
        let control = until(&options.control, Instant::now() + 2 * GLANCE);
        let survey = options
            .question(self.outputs())
            .ok()
            .filter(|_| !simulated)
            .and_then(|question| oddsmith_lang::survey(program, &question, &control.0));
        let glance = Options {
            output: options.output.clone(),
            control: options.control.clone(),
            ..Options::new()
        };
        let estimate = self.simulate_within(&glance.summary(options.question.summary), GLANCE).ok();
        let (busiest, growth) =
            survey.map(|survey| (survey.busiest, survey.layers)).unwrap_or_default();
        let place = busiest.as_ref().map(|busiest| self.source.spanned(busiest.span));
        let has_mean = estimate
            .as_ref()
            .is_some_and(|answer| answer.outputs().iter().all(super::answer::is_numeric));
        let remedies = [
            (Remedy::Floats, true),
            (Remedy::Summary, has_mean),
            (Remedy::Simulation, estimate.is_some()),
        ];
        let remedies: Vec<Remedy> =
            remedies.into_iter().filter_map(|(remedy, fits)| fits.then_some(remedy)).collect();
        Diagnosis {
            busiest: place.map(|place| (place, self.source.line_of(place))),
            variables: busiest.map(|busiest| busiest.variables).unwrap_or_default(),
            remedies: self.that_may_help(&remedies, options),
            estimate,
            growth,
        }
    }

    /// Leaves out the remedies that these options have tried, or that cannot work for this model.
    pub(super) fn that_may_help(&self, remedies: &[Remedy], options: &Options) -> Vec<Remedy> {
        let simulates = matches!(options.mode, Mode::Simulate { .. });
        let fitting = |&remedy: &Remedy| match remedy {
            Remedy::Floats => {
                matches!(options.mode, Mode::Exact | Mode::Modulo(_)).then_some(remedy)
            }
            Remedy::Fractions => matches!(options.mode, Mode::Auto | Mode::Float).then_some(remedy),
            Remedy::Summary => (!options.question.summary && !self.has_choices()).then_some(remedy),
            Remedy::Simulation if self.has_choices() => {
                (!options.question.sampled).then_some(Remedy::SampledStrategy)
            }
            Remedy::Simulation => {
                (!simulates && matches!(self.rules, Rules::Odds(_))).then_some(remedy)
            }
            _ => Some(remedy),
        };
        remedies.iter().filter_map(fitting).collect()
    }

    /// `options` no longer have the time.
    pub(super) fn solve_within(&self, options: &Options, time: Duration) -> Result<Answer, Error> {
        let start = Instant::now();
        let by = |share: f64, options: Options| {
            self.solve(
                &options.clone().control(until(&options.control, start + time.mul_f64(share))),
            )
        };
        let gave_up = |error: &Error| {
            matches!(error.kind(), ErrorKind::Limit | ErrorKind::Cancelled)
                && options.control.0.tick("states", 0, None).is_ok()
        };
        if matches!(self.rules, Rules::AnyDice(_)) {
            return by(1.0, options.clone()).map_err(|error| {
                if error.kind() == ErrorKind::Cancelled && gave_up(&error) {
                    too_slow(time)
                } else {
                    error
                }
            });
        }
        let samples = options.question.sampled && self.has_choices();
        if !samples && !matches!(options.mode, Mode::Simulate { .. }) {
            let mut first = options.clone();
            // A unit of work is about a nanosecond.
            first.question.exact_work = EXACT_WORK.min(time.as_nanos() as u64 / 30);
            match by(SOLVING, first) {
                Ok(floats)
                    if options.mode == Mode::Auto
                        && floats.mode == Mode::Float
                        && start.elapsed() < time / 3 =>
                {
                    return Ok(by(0.9, options.clone().mode(Mode::Exact)).unwrap_or(floats));
                }
                Err(error)
                    if gave_up(&error)
                        && options.question.situation.is_empty()
                        && !options.question.strategy => {}
                Err(error) if gave_up(&error) && error.kind() == ErrorKind::Cancelled => {
                    return Err(too_slow(time));
                }
                solved => return solved,
            }
        }
        let left = time.saturating_sub(start.elapsed()).max(time / 5);
        self.simulate_within(options, left).map_err(|error| {
            if error.kind() == ErrorKind::Cancelled && gave_up(&error) {
                too_slow(time)
            } else {
                error
            }
        })
    }

    fn simulate_within(&self, options: &Options, time: Duration) -> Result<Answer, Error> {
        let (start, mut options) = (Instant::now(), options.clone());
        if !matches!(options.mode, Mode::Simulate { .. }) {
            options.mode = Mode::Simulate { plays: MOST_PLAYS, seed: 0 };
        }
        options.question.sampled = true;
        options.question.clock =
            Some(Clock(Arc::new(move || start.elapsed().div_duration_f64(time))));
        options.control = until(&options.control, start + time.mul_f64(OVERTIME));
        self.solve(&options)
    }
}

fn too_slow(time: Duration) -> Error {
    Error::limit(
        format!("there is no answer within {} s", time.as_secs_f64()),
        "allow more time, or use smaller params",
    )
}

fn until(control: &Control, deadline: Instant) -> Control {
    let outer = control.0.clone();
    Control(control.0.clone().watched_by(move |progress| match Instant::now() < deadline {
        true => outer.tick(
            progress.unit,
            progress.done,
            progress.total.filter(|&total| total != MOST_PLAYS),
        ),
        false => Err(Stop::Cancelled),
    }))
}
