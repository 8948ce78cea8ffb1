//! What is asked of a model.

use std::time::Duration;

use oddsmith_lang::solution::{self, Question};

use crate::work::Work;
use crate::{Aim, Control, Error, Plays};

/// The arithmetic that a question is answered in.
///
/// ```
/// use oddsmith::{Mode, Model, Options};
///
/// let answer = Model::new("d6")?.solve(&Options::new().mode(Mode::Modulo(7)))?;
/// assert_eq!(answer.first().probability(1).residue(), Some(6));
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Mode {
    /// Exact while that stays within a fixed amount of work, else floats.
    #[default]
    Auto,
    /// Fractions, wherever the language promises them.
    Exact,
    /// Floats with guaranteed bounds.
    Float,
    /// Exact figures as residues modulo this prime, which is below 2⁶³.
    Modulo(u64),
    /// Plays at random; bounds are 95% intervals. The result depends only on these two numbers.
    Simulate {
        /// How many plays.
        plays: u64,
        /// Which series of random plays.
        seed: u64,
    },
}

/// How to solve a model.
///
/// ```
/// use oddsmith::{Mode, Model, Options};
///
/// let options = Options::new().mode(Mode::Exact).summary(true);
/// assert_eq!(Model::new("d6!")?.solve(&options)?.first().mean().unwrap().to_string(), "21/5");
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    pub(super) mode: Mode,
    /// Set for a slice of a simulation.
    pub(super) first_play: Option<u64>,
    pub(super) output: Option<String>,
    pub(super) question: Question,
    pub(super) asked: Vec<String>,
    pub(super) expected: Vec<String>,
    /// Whether the model's own outputs are left unanswered.
    pub(super) only_asks: bool,
    pub(super) find: Option<(String, String, Aim)>,
    pub(super) plays: Option<Plays>,
    pub(super) within: Option<Duration>,
    pub(super) control: Control,
}

impl Options {
    /// Every output with its outcomes, in [`Mode::Auto`].
    ///
    /// ```
    /// let options = oddsmith::Options::new();
    /// ```
    pub fn new() -> Options {
        Options::default()
    }

    /// Sets the arithmetic.
    ///
    /// ```
    /// # use oddsmith::{Mode, Options};
    /// let options = Options::new().mode(Mode::Simulate { plays: 100_000, seed: 7 });
    /// ```
    pub fn mode(mut self, mode: Mode) -> Options {
        self.mode = mode;
        self
    }

    /// Starts a simulation at this play of its seed's series instead of play 0, to cut it into
    /// slices for [`Answer::combine`](crate::Answer::combine). A slice may keep none of its plays.
    ///
    /// ```
    /// # use oddsmith::{Mode, Options};
    /// let second_half = Options::new().mode(Mode::Simulate { plays: 500, seed: 0 }).first_play(500);
    /// ```
    pub fn first_play(mut self, first: u64) -> Options {
        self.first_play = Some(first);
        self
    }

    /// Answers this output only.
    ///
    /// ```
    /// let options = oddsmith::Options::new().output("turns");
    /// ```
    pub fn output(mut self, name: &str) -> Options {
        self.output = Some(name.into());
        self
    }

    /// Works out only the mean, the variance and the chance of endless play.
    ///
    /// ```
    /// let options = oddsmith::Options::new().summary(true);
    /// ```
    pub fn summary(mut self, summary: bool) -> Options {
        self.question.summary = summary;
        self
    }

    /// Lists endlessly many outcomes until less than this chance is left. The default is 1e-12.
    ///
    /// ```
    /// let options = oddsmith::Options::new().tolerance(1e-6);
    /// ```
    pub fn tolerance(mut self, tolerance: f64) -> Options {
        self.question.tolerance = tolerance;
        self
    }

    /// Keeps every choice that can arise, for [`BestPlay::strategy`](crate::BestPlay::strategy).
    ///
    /// ```
    /// let options = oddsmith::Options::new().strategy(true);
    /// ```
    pub fn strategy(mut self, strategy: bool) -> Options {
        self.question.strategy = strategy;
        self
    }

    /// Finds the place and variables that make the most states, for [`Stats`](crate::Stats).
    ///
    /// ```
    /// let options = oddsmith::Options::new().stats(true);
    /// ```
    pub fn stats(mut self, stats: bool) -> Options {
        self.question.stats = stats;
        self
    }

    /// Adds a question about the answer, for [`Answer::asked`](crate::Answer::asked): an expression
    /// of the params and `mean(x)`, `variance(x)`, `percentile(x, 90)` and `chance(condition)`.
    pub fn ask(mut self, question: &str) -> Options {
        self.asked.push(question.into());
        self
    }

    /// Adds a condition, for [`Answer::check`](crate::Answer::check).
    pub fn expect(mut self, condition: &str) -> Options {
        self.expected.push(condition.into());
        self
    }

    /// Answers at the value of a param, from a range or list, that a search finds. See [`Aim`].
    pub fn find(mut self, param: &str, values: &str, aim: Aim) -> Options {
        self.find = Some((param.into(), values.into(), aim));
        self
    }

    /// Also tells single plays of the first output that is answered. See [`Plays`].
    pub fn plays(mut self, plays: Plays) -> Options {
        self.plays = Some(plays);
        self
    }

    /// Gives the choices that arise where a variable has a value, in place of the opening ones.
    ///
    /// ```
    /// use oddsmith::{Model, Options};
    ///
    /// let model = Model::new("maximize; let x = d6; if choose([true, false]) { x } else { d6 }")?;
    /// let answer = model.solve(&Options::new().at("x", 3))?;
    /// assert_eq!(*answer.best_play().unwrap().opening[0].choice(), false.into());
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn at(mut self, variable: &str, value: impl std::fmt::Display) -> Options {
        self.question.situation.push((variable.trim().into(), value.to_string()));
        self
    }

    /// Gives the best answer to be had in about this time: fractions, else floats, else a
    /// simulation. It has no effect where there is no clock, as in WebAssembly.
    ///
    /// ```
    /// let hurry = oddsmith::Options::new().within(std::time::Duration::from_secs(3));
    /// assert_eq!(oddsmith::Model::new("d6")?.solve(&hurry)?.mode(), oddsmith::Mode::Exact);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn within(mut self, time: Duration) -> Options {
        self.within = Some(time.min(Duration::from_secs(1 << 30)));
        self
    }

    /// Has a simulation of a game with choices learn a strategy by playing, and not solve for the
    /// best. It practises on as many plays as it then counts.
    pub fn sampled(mut self, sampled: bool) -> Options {
        self.question.sampled = sampled;
        self
    }

    /// The options for working out one question and nothing else.
    pub(super) fn only_asking(&self, question: &str) -> Options {
        let plain = Question { strategy: false, situation: Vec::new(), ..self.question.clone() };
        Options {
            asked: vec![question.into()],
            expected: Vec::new(),
            only_asks: true,
            plays: None,
            question: plain,
            ..self.clone()
        }
    }

    /// Turns off the optimiser's pass of this name, or all of them for `all`. Names may change.
    #[doc(hidden)]
    pub fn without_pass(mut self, name: &str) -> Result<Options, Error> {
        let names = || {
            oddsmith_lang::Pass::ALL.iter().map(|pass| pass.name()).collect::<Vec<_>>().join(", ")
        };
        let unknown = || {
            Error::usage(format!("there is no pass called `{name}`"))
                .with_help(format!("there are {} and all", names()))
        };
        self.question.passes = self.question.passes.without_named(name).ok_or_else(unknown)?;
        Ok(self)
    }

    /// Watches the work and caps its memory.
    ///
    /// ```
    /// # use oddsmith::{Control, Options};
    /// let options = Options::new().control(Control::new().max_memory(1 << 30));
    /// ```
    pub fn control(mut self, control: Control) -> Options {
        self.control = control;
        self
    }

    /// The question, but for the choice of an output, if the options make sense.
    pub(super) fn question_of_any_output(&self) -> Result<Question, Error> {
        if !(self.question.tolerance > 0.0 && self.question.tolerance < 1.0) {
            return Err(Error::usage("the tolerance must be above 0 and below 1, such as 1e-9"));
        }
        let asks = !self.asked.is_empty() || !self.expected.is_empty();
        if asks && (matches!(self.mode, Mode::Modulo(_)) || self.first_play.is_some()) {
            return Err(Error::usage(
                "a question cannot be answered from residues, or from a slice of a simulation",
            ));
        } else if self.question.sampled
            && matches!(self.mode, Mode::Simulate { .. })
            && self.first_play.is_some()
        {
            return Err(Error::usage("a strategy cannot be sampled in slices"));
        }
        Ok(Question {
            mode: self.engine_mode()?,
            plays: self.plays.as_ref().map(Plays::for_engine),
            ..self.question.clone()
        })
    }

    /// The question for a model with these outputs, if the options make sense.
    pub(super) fn question(&self, outputs: &[String]) -> Result<Question, Error> {
        let index = |name: &String| {
            outputs.iter().position(|output| output == name).ok_or_else(|| {
                Error::usage(format!("the model has no output called `{name}`"))
                    .with_help(format!("it has `{}`", outputs.join("`, `")))
            })
        };
        let output = self.output.as_ref().map(index).transpose()?;
        Ok(Question { output, ..self.question_of_any_output()? })
    }

    /// What is asked of rules written in Rust, if the options make sense.
    pub(crate) fn work(&self) -> Result<Work<'_>, Error> {
        let Question { tolerance, .. } = self.question(&[])?;
        Ok(Work {
            mode: self.mode,
            first_play: self.first_play.unwrap_or(0),
            tolerance,
            control: &self.control.0,
        })
    }

    fn engine_mode(&self) -> Result<solution::Mode, Error> {
        let first = self.first_play.unwrap_or(0);
        Ok(match self.mode {
            Mode::Auto => solution::Mode::Auto,
            Mode::Exact => solution::Mode::Exact,
            Mode::Float => solution::Mode::Float,
            Mode::Modulo(prime) if prime < 1 << 63 && is_prime(prime) => {
                solution::Mode::Modulo(prime)
            }
            Mode::Modulo(other) => {
                return Err(Error::usage(format!("the modulus {other} is not a prime below 2^63"))
                    .with_help("contests mostly ask for 998244353 or 1000000007"));
            }
            Mode::Simulate { plays, .. } if plays == 0 || plays.checked_add(first).is_none() => {
                return Err(Error::usage(
                    "a simulation needs at least 1 play, and fewer than 2^64",
                ));
            }
            Mode::Simulate { plays, seed } => solution::Mode::Simulate { plays, seed, first },
        })
    }
}

/// Miller and Rabin's test, with the bases that make it certain for 64 bits.
fn is_prime(n: u64) -> bool {
    const BASES: [u64; 12] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37];
    if n <= 37 {
        return BASES.contains(&n);
    }
    let times = |a: u64, b: u64| (u128::from(a) * u128::from(b) % u128::from(n)) as u64;
    let twos = (n - 1).trailing_zeros();
    BASES.into_iter().all(|base| {
        let bits = (twos..64).rev().map(|bit| (n - 1) >> bit & 1 == 1);
        let start = bits.fold(1, |x, bit| times(times(x, x), if bit { base } else { 1 }));
        let squares = std::iter::successors(Some(start), |&x| Some(times(x, x)));
        start == 1 || squares.take(twos as usize).any(|x| x == n - 1)
    })
}

#[test]
fn primes_are_told_from_others() {
    for n in 0..5000 {
        assert_eq!(is_prime(n), n > 1 && (2..n).all(|divisor| n % divisor != 0), "{n}");
    }
    assert!(is_prime(998_244_353) && is_prime((1 << 61) - 1));
    assert!(!is_prime(149_491 * 747_451 * 34_233_211));
}
