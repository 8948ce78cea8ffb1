//! The distribution of one output.

use oddsmith_lang::solution::{self, Counts};

use super::{Mode, Sums};
use crate::figure::{Round, Scaled, Trust};
use crate::{Figure, Fraction, Value};

/// The distribution of one output of a model. Its outcomes, [`rest`](Output::rest) and
/// [`endless`](Output::endless) add up to 1.
///
/// ```
/// let answer = oddsmith::eval("2d6")?;
/// for (value, chance) in answer.first().outcomes() {
///     println!("{value}: {}", chance.percent(2));
/// }
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Output {
    pub(super) name: String,
    /// The name as the program gave it, if that repeats an earlier one and `name` adds a number.
    pub(crate) repeated_name: Option<String>,
    pub(super) outcomes: Vec<(Value, Figure)>,
    pub(super) mean: Option<Figure>,
    pub(super) variance: Option<Figure>,
    pub(super) rest: Figure,
    pub(super) endless: Figure,
    pub(crate) counts: Option<Counts>,
    pub(super) modulus: Option<u64>,
}

impl Output {
    /// Its name: `result` if the model gives none.
    ///
    /// ```
    /// assert_eq!(oddsmith::eval("return damage: d8")?.first().name(), "damage");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Each value with its chance, ascending. None is impossible, and a summary has none.
    ///
    /// ```
    /// assert_eq!(oddsmith::eval("2d6")?.first().outcomes().len(), 11);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn outcomes(&self) -> &[(Value, Figure)] {
        &self.outcomes
    }

    /// The chance of a value. One that is not listed has chance 0 if everything is listed, and
    /// otherwise gets bounds from 0 to all that is not.
    ///
    /// ```
    /// let answer = oddsmith::eval("2d6")?;
    /// assert_eq!(answer.first().probability(7).to_string(), "1/6");
    /// assert_eq!(answer.first().probability(13).to_string(), "0");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn probability(&self, value: impl Into<Value>) -> Figure {
        let value = value.into();
        match self.outcomes.binary_search_by(|(listed, _)| listed.cmp(&value)) {
            Ok(index) => self.outcomes[index].1.clone(),
            Err(_) => self.unlisted(),
        }
    }

    /// For each outcome, the chance of it or a higher one. What is not listed widens the bounds.
    ///
    /// ```
    /// assert_eq!(oddsmith::eval("d4")?.first().at_least()[1].to_string(), "3/4");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn at_least(&self) -> Vec<Figure> {
        let sums = Sums::new(self);
        (0..self.outcomes.len()).map(|index| sums.from(index)).collect()
    }

    /// For each outcome, the chance of it or a lower one. What is not listed widens the bounds.
    ///
    /// ```
    /// assert_eq!(oddsmith::eval("d4")?.first().at_most()[1].to_string(), "1/2");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn at_most(&self) -> Vec<Figure> {
        let sums = Sums::new(self);
        (0..self.outcomes.len()).map(|index| sums.before(index + 1)).collect()
    }

    /// The mean over the plays that end, if every outcome is a number or a bool.
    ///
    /// ```
    /// assert_eq!(oddsmith::eval("d6")?.first().mean().unwrap().to_string(), "7/2");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn mean(&self) -> Option<&Figure> {
        self.mean.as_ref()
    }

    /// The population variance over the plays that end, if there is a mean.
    ///
    /// ```
    /// assert_eq!(oddsmith::eval("d6")?.first().variance().unwrap().to_string(), "35/12");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn variance(&self) -> Option<&Figure> {
        self.variance.as_ref()
    }

    /// The standard deviation: exact if it is rational. A residue has none.
    ///
    /// ```
    /// assert_eq!(oddsmith::eval("d2")?.first().deviation().unwrap().to_string(), "1/2");
    /// assert_eq!(oddsmith::eval("d6")?.first().deviation().unwrap().decimal(4), "1.708");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn deviation(&self) -> Option<Figure> {
        self.variance.as_ref()?.root()
    }

    /// In a simulation, the deviation of the plays over the root of their number. Unlike an
    /// interval it promises nothing, since it knows only of the outcomes that came up.
    ///
    /// ```
    /// use oddsmith::{Mode, Model, Options};
    ///
    /// let options = Options::new().mode(Mode::Simulate { plays: 10_000, seed: 0 });
    /// assert!(Model::new("d6!")?.solve(&options)?.first().standard_error().unwrap() < 0.04);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn standard_error(&self) -> Option<f64> {
        let plays: u64 = self.counts.as_ref()?.outcomes.values().sum();
        let variance = self.variance.as_ref().filter(|_| plays > 1)?;
        Some((variance.to_f64() / plays as f64).sqrt())
    }

    /// The [`quantile`](Output::quantile) of 1/2: the lower one, if two values share the middle.
    ///
    /// ```
    /// assert_eq!(oddsmith::eval("d6")?.first().median(), Some(&3.into()));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn median(&self) -> Option<&Value> {
        self.quantile(&Fraction::new(1, 2))
    }

    /// The least value that at least this share of the plays that end do not exceed. `None` if the
    /// figures leave it open; [`quantile_bounds`](Output::quantile_bounds) may still enclose it.
    ///
    /// ```
    /// let ninth_decile = "90%".parse()?;
    /// assert_eq!(oddsmith::eval("3d6")?.first().quantile(&ninth_decile), Some(&14.into()));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn quantile(&self, share: &Fraction) -> Option<&Value> {
        self.quantile_bounds(share).and_then(|(low, high)| (low == high).then_some(low))
    }

    /// The least and the greatest value that the quantile can be, given the bounds of the chances.
    /// `None` for a share outside 0 to 1, for residues, and if too little is listed.
    ///
    /// ```
    /// use oddsmith::{Fraction, Mode, Model, Options};
    ///
    /// let answer = Model::new("d6")?.solve(&Options::new().mode(Mode::Float))?;
    /// let (low, high) = answer.first().quantile_bounds(&Fraction::new(1, 2)).unwrap();
    /// assert!(*low == 3.into() && *high <= 4.into());
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn quantile_bounds(&self, share: &Fraction) -> Option<(&Value, &Value)> {
        let (low, high) = Sums::new(self).quantile(share)?;
        Some((&self.outcomes[low].0, &self.outcomes[high].0))
    }

    /// The chance of what was not listed or explored. In a simulation, of a play that was cut short.
    ///
    /// ```
    /// assert!(oddsmith::eval("d6!")?.first().rest().to_f64() < 1e-12);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn rest(&self) -> &Figure {
        &self.rest
    }

    /// The chance of a play that goes on for ever.
    ///
    /// ```
    /// let answer = oddsmith::eval("let x = d6\nwhile x == 1 {}\nx")?;
    /// assert_eq!(answer.first().endless().to_string(), "1/6");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn endless(&self) -> &Figure {
        &self.endless
    }

    /// The chance of a value that is not among the outcomes.
    pub(crate) fn unlisted(&self) -> Figure {
        let high = if self.outcomes.is_empty() {
            let endless = self.endless.scaled_bounds().map_or(Scaled::ZERO, |(low, _)| low);
            Scaled::ONE.add(endless.negated(), Round::Up)
        } else if self.counts.is_some() {
            return Sums::new(self).before(0);
        } else if self.rest.is_zero() {
            return if self.modulus.is_some() { self.rest.clone() } else { Fraction::ZERO.into() };
        } else {
            self.rest.scaled_bounds().map_or(Scaled::ONE, |(_, high)| high)
        };
        Figure(Trust::Bounded { value: Scaled::ZERO, low: Scaled::ZERO, high })
    }

    pub(super) fn new(output: solution::Output, mode: Mode) -> Output {
        let outcome = |(value, chance)| (Value::from_core(value), Figure::from_core(chance));
        Output {
            name: output.name,
            repeated_name: None,
            outcomes: output.outcomes.into_iter().map(outcome).collect(),
            mean: output.mean.map(Figure::from_core),
            variance: output.variance.map(Figure::from_core),
            rest: Figure::from_core(output.rest),
            endless: Figure::from_core(output.endless),
            counts: output.counts,
            modulus: if let Mode::Modulo(prime) = mode { Some(prime) } else { None },
        }
    }
}
