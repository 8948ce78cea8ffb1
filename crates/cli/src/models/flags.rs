//! The options of the commands that solve models.

use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgGroup, Args};
use oddsmith::{Aim, Language, Mode, Options, Plays, View};

use crate::args::{count, output_file, seconds};

#[derive(Args, Clone)]
#[command(groups = ["simulation", "random"].map(|name| ArgGroup::new(name).multiple(true)))]
pub struct Flags {
    /// What the text is written in: odds or anydice [default: anydice for FILE.anydice, else odds]
    #[arg(long, value_name = "NAME", value_parser = language, help_heading = "The question")]
    pub language: Option<Language>,
    /// Give a param another value: a constant such as 12, 18/37, true, red or [1, 2]; or @FILE, for numbers or CSV rows
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment, help_heading = "The question")]
    pub set: Vec<(String, String)>,
    /// Run once for each item of a range or list: n=1..20, 'p=[0.1, 0.5]'; several sweeps cross
    #[arg(long, value_name = "NAME=VALUES", value_parser = assignment, help_heading = "The question")]
    pub sweep: Vec<(String, String)>,
    /// Answer this output only
    #[arg(long, value_name = "NAME", help_heading = "The question")]
    output: Option<String>,
    /// Work out only the mean, the variance and the chance of endless play
    #[arg(long, conflicts_with_all = ["at_least", "at_most"], help_heading = "The question")]
    summary: bool,
    /// Write best play: a row for each choice that can arise
    #[arg(long, value_name = "FILE.csv", value_parser = output_file("csv"), help_heading = "The question")]
    pub strategy: Option<PathBuf>,

    /// Give the choices that arise where a variable has this value: --at dice=[1,1,5] --at rolls=2
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment, help_heading = "The question")]
    at: Vec<(String, String)>,

    /// One more figure: 'percentile(damage, 90)', 'chance(turns <= 5)', 'mean(damage, hit)'
    #[arg(
        long,
        value_name = "QUESTION",
        allow_hyphen_values = true,
        help_heading = "Questions about the answer"
    )]
    ask: Vec<String>,
    /// End with status 4 unless this holds: 'mean(result) > 3'
    #[arg(
        long,
        value_name = "CONDITION",
        allow_hyphen_values = true,
        help_heading = "Questions about the answer"
    )]
    expect: Vec<String>,
    /// Answer at the value of a param that --until, --least or --greatest picks: hp=3..18
    #[arg(long, value_name = "NAME=VALUES", value_parser = assignment, requires = "aim", help_heading = "Questions about the answer")]
    find: Option<(String, String)>,
    /// The first value where this holds
    #[arg(
        long,
        value_name = "CONDITION",
        group = "aim",
        requires = "find",
        allow_hyphen_values = true,
        help_heading = "Questions about the answer"
    )]
    until: Option<String>,
    /// The value where this is least
    #[arg(
        long,
        value_name = "QUESTION",
        group = "aim",
        requires = "find",
        allow_hyphen_values = true,
        help_heading = "Questions about the answer"
    )]
    least: Option<String>,
    /// The value where this is greatest
    #[arg(
        long,
        value_name = "QUESTION",
        group = "aim",
        requires = "find",
        allow_hyphen_values = true,
        help_heading = "Questions about the answer"
    )]
    greatest: Option<String>,
    /// Show the likeliest plays that end so, roll by roll
    #[arg(
        long,
        value_name = "OUTCOME",
        group = "plays",
        allow_hyphen_values = true,
        help_heading = "Questions about the answer"
    )]
    explain: Option<String>,
    /// Show every play of a small model, as a probability tree
    #[arg(long, group = "plays", help_heading = "Questions about the answer")]
    tree: bool,
    /// Show one play at random, with its variables; --seed picks another
    #[arg(long, groups = ["plays", "random"], help_heading = "Questions about the answer")]
    play: bool,

    /// The best answer to be had in about this time: fractions, else floats, else a simulation
    #[arg(long, value_name = "SECONDS", value_parser = seconds, conflicts_with = "modulus", group = "simulation", help_heading = "The arithmetic")]
    within: Option<Duration>,
    /// Learn a strategy by playing, in place of solving for the best
    #[arg(long, requires = "simulation", conflicts_with_all = ["strategy", "at", "plays"], help_heading = "The arithmetic")]
    sampled: bool,
    /// Use fractions, however long it takes [default: while they are cheap]
    #[arg(long, group = "mode", help_heading = "The arithmetic")]
    exact: bool,
    /// Use floats, with guaranteed bounds
    #[arg(long, group = "mode", help_heading = "The arithmetic")]
    float: bool,
    /// Give exact figures as residues modulo this prime
    #[arg(long = "mod", value_name = "P", group = "mode", value_parser = count, conflicts_with = "plot", help_heading = "The arithmetic")]
    modulus: Option<u64>,
    /// Play N games at random, with 95% intervals
    #[arg(long, value_name = "N", groups = ["mode", "simulation", "random"], value_parser = count, help_heading = "The arithmetic")]
    simulate: Option<u64>,
    /// Which series of random games to play [default: 0]
    #[arg(long, value_name = "S", requires = "random", help_heading = "The arithmetic")]
    seed: Option<u64>,
    /// List endlessly many outcomes until less than this chance is left [default: 1e-12]
    #[arg(long, value_name = "X", help_heading = "The arithmetic")]
    tolerance: Option<f64>,

    /// Show the chance of each value or a higher one
    #[arg(long, conflicts_with = "at_most", help_heading = "The report")]
    at_least: bool,
    /// Show the chance of each value or a lower one
    #[arg(long, help_heading = "The report")]
    at_most: bool,
    /// Give the table every outcome and whole fractions, however long
    #[arg(long, help_heading = "The report")]
    pub full: bool,
    /// The decimals of percentages and means in a table
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(0..=12), help_heading = "The report")]
    pub digits: Option<u8>,
    /// Draw the plot on a logarithmic scale
    #[arg(long, requires = "plot", help_heading = "The report")]
    pub log_scale: bool,
    /// Tell the states, time and memory used, and what makes the most states
    #[arg(long, help_heading = "The report")]
    pub stats: bool,

    /// Turn off one of the optimiser's passes, or all
    #[arg(long, value_name = "NAME", help_heading = "For work on the compiler")]
    no_pass: Vec<String>,
    /// Print the optimised code, and solve nothing
    #[arg(long, value_name = "WHAT", value_parser = ["ir"], help_heading = "For work on the compiler")]
    pub emit: Option<String>,
}

impl Flags {
    pub fn options(&self) -> Result<Options, oddsmith::Error> {
        let mode = match (self.modulus, self.simulate) {
            (Some(prime), _) => Mode::Modulo(prime),
            (_, Some(plays)) => Mode::Simulate { plays, seed: self.seed.unwrap_or(0) },
            _ if self.exact => Mode::Exact,
            _ if self.float => Mode::Float,
            _ => Mode::Auto,
        };
        let mut options = Options::new().mode(mode).summary(self.summary).stats(self.stats);
        if let Some(name) = &self.output {
            options = options.output(name);
        }
        if let Some(tolerance) = self.tolerance {
            options = options.tolerance(tolerance);
        }
        options = self
            .ask
            .iter()
            .fold(options.sampled(self.sampled), |options, question| options.ask(question));
        options = self.expect.iter().fold(options, |options, condition| options.expect(condition));
        options = self.at.iter().fold(options, |options, (name, value)| options.at(name, value));
        options = self.within.into_iter().fold(options, Options::within);
        let aim = self
            .until
            .clone()
            .map(Aim::Until)
            .or(self.least.clone().map(Aim::Least))
            .or(self.greatest.clone().map(Aim::Greatest));
        if let Some(((param, values), aim)) = self.find.as_ref().zip(aim) {
            options = options.find(param, values, aim);
        }
        let likeliest = self.explain.clone().map(Plays::explaining);
        let plays = likeliest
            .or(self.tree.then_some(Plays::All))
            .or(self.play.then(|| Plays::Sample { seed: self.seed.unwrap_or(0) }));
        options = plays.into_iter().fold(options, Options::plays);
        self.no_pass.iter().try_fold(options.strategy(self.strategy.is_some()), |options, name| {
            options.without_pass(name)
        })
    }

    pub fn view(&self) -> View {
        match (self.at_least, self.at_most) {
            (true, _) => View::AtLeast,
            (_, true) => View::AtMost,
            _ => View::Exactly,
        }
    }
}

fn assignment(text: &str) -> Result<(String, String), String> {
    let parts = text.split_once('=').map(|(name, value)| (name.trim().into(), value.into()));
    parts
        .ok_or_else(|| "expected a param's name, `=` and a value, with no spaces around `=`".into())
}

fn language(name: &str) -> Result<Language, String> {
    name.parse().map_err(|_| "expected `odds` or `anydice`".into())
}
