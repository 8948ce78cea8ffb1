//! One model solved for many values of its params.

use std::fmt::Display;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::{Answer, Model, Options, refusal};
use crate::diagnostic::Source;
use crate::{Control, Error, text};

const MOST_RUNS: usize = 100_000;

type Run = (Vec<(String, String)>, Result<Answer, Error>);

/// A param and the values to give it in turn.
///
/// ```
/// use oddsmith::Sweep;
///
/// assert_eq!(Sweep::parse("n", "1..3")?, Sweep::new("n", [1, 2, 3]));
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sweep {
    /// The param's name.
    pub param: String,
    /// Its values, as [`Model::set`] takes them.
    pub values: Vec<String>,
}

impl Sweep {
    /// A sweep over values as [`Model::set`] takes them.
    ///
    /// ```
    /// assert_eq!(oddsmith::Sweep::new("p", ["1/4", "1/2"]).values.len(), 2);
    /// ```
    pub fn new(param: &str, values: impl IntoIterator<Item: Display>) -> Sweep {
        let values = values.into_iter().map(|value| value.to_string()).collect();
        Sweep { param: param.into(), values }
    }

    /// A sweep over a range or list of the language: `1..20`, `[1/4, 1/2]`.
    ///
    /// ```
    /// assert_eq!(oddsmith::Sweep::parse("p", "[1/4, 1/2]")?.values, ["1/4", "1/2"]);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn parse(param: &str, values: &str) -> Result<Sweep, Error> {
        let values = oddsmith_lang::sweep_values(values);
        let values = values.map_err(|found| refusal(vec![found], &Source::new("", "")))?;
        Ok(Sweep { param: param.into(), values })
    }
}

impl Model {
    /// Solves the model for every combination of the sweeps' values, in parallel. The answers are
    /// in order, with the last sweep changing fastest; an error is that of the first run to have one.
    ///
    /// ```
    /// use oddsmith::{Model, Options, Sweep};
    ///
    /// let model = Model::new("param n = 1\nroll(n, d6).max()")?;
    /// let answers = model.sweep(&[Sweep::new("n", 1..=3)], &Options::new())?;
    /// assert_eq!(answers[1].first().mean().unwrap().to_string(), "161/36");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn sweep(&self, sweeps: &[Sweep], options: &Options) -> Result<Vec<Answer>, Error> {
        self.runs(sweeps, options, true)?.into_iter().map(|run| run.1).collect()
    }

    /// The same, but a run that fails or is stopped leaves the others standing. Each comes with its
    /// settings.
    ///
    /// ```
    /// use oddsmith::{Model, Options, Sweep};
    ///
    /// let runs = Model::new("param n = 1; d(n)")?.sweep_each(&[Sweep::new("n", 0..=1)], &Options::new())?;
    /// assert!(runs[0].1.is_err() && runs[1].1.is_ok());
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn sweep_each(&self, sweeps: &[Sweep], options: &Options) -> Result<Vec<Run>, Error> {
        self.runs(sweeps, options, false)
    }

    fn runs(
        &self,
        sweeps: &[Sweep],
        options: &Options,
        stops_at_error: bool,
    ) -> Result<Vec<Run>, Error> {
        if sweeps.is_empty() {
            return Ok(vec![(Vec::new(), self.solve(options))]);
        }
        let runs = count_runs(sweeps)?;
        options.question(self.outputs())?;
        let at_once = rayon::current_num_threads().min(runs);
        let options = &Options {
            within: options.within.map(|time| time.mul_f64(at_once as f64 / runs as f64)),
            ..options.clone()
        };
        let done = Arc::new(AtomicUsize::new(0));
        let first_failed = Arc::new(AtomicUsize::new(usize::MAX));
        let run = |index: usize| {
            let (outer, counter, failed) =
                (options.control.0.clone(), done.clone(), first_failed.clone());
            let control = options.control.0.clone().watched_by(move |_| {
                if failed.load(Relaxed) < index {
                    return Err(oddsmith_core::Stop::Cancelled);
                }
                outer.tick("runs", counter.load(Relaxed) as u64, Some(runs as u64))
            });
            control.tick("runs", 0, None).map_err(Error::stopped)?;
            let settings = settings_of_run(sweeps, index);
            let model = self.with_settings(settings.clone())?;
            model.solve(&options.clone().control(Control(control))).map_err(|error| {
                let each: Vec<_> =
                    settings.iter().map(|(name, value)| format!("{name}={value}")).collect();
                error.during(&each.join(", "))
            })
        };
        let counted = |index: usize| {
            let result = run(index);
            match result {
                Err(_) if stops_at_error => first_failed.fetch_min(index, Relaxed),
                _ => done.fetch_add(1, Relaxed),
            };
            (settings_of_run(sweeps, index), result)
        };
        // Runs are begun in order, so that a sweep that is stopped has its first rows.
        let mut results: Vec<_> =
            (0..runs).par_bridge().map(|index| (index, counted(index))).collect();
        results.sort_by_key(|result| result.0);
        Ok(results.into_iter().map(|result| result.1).collect())
    }
}

fn count_runs(sweeps: &[Sweep]) -> Result<usize, Error> {
    for (index, Sweep { param, .. }) in sweeps.iter().enumerate() {
        if sweeps[..index].iter().any(|earlier| earlier.param == *param) {
            return Err(Error::usage(format!("`{param}` is swept twice")));
        }
    }
    let runs = sweeps.iter().try_fold(1, |runs: usize, sweep| runs.checked_mul(sweep.values.len()));
    runs.filter(|&runs| runs <= MOST_RUNS).ok_or_else(|| {
        let most = text::grouped(MOST_RUNS as u64);
        Error::limit(format!("the sweeps may make {most} runs in all"), "sweep fewer values")
    })
}

fn settings_of_run(sweeps: &[Sweep], mut index: usize) -> Vec<(String, String)> {
    let mut settings = Vec::new();
    for Sweep { param, values } in sweeps.iter().rev() {
        settings.insert(0, (param.clone(), values[index % values.len()].clone()));
        index /= values.len();
    }
    settings
}
