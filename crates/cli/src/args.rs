//! The commands, and the options that they all take.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum};
use clap_complete::Shell;

use crate::models::Flags;

const EXAMPLES: &str = "\
Examples:
  oddsmith eval 4d6kh3                      the best three of four dice
  oddsmith eval 2d6 d12 --at-least          two designs side by side
  oddsmith examples craps > craps.odds      start from a bundled model
  oddsmith run craps.odds

Exit status: 0 done, 1 a fault in the model or position, 2 wrong usage or an unreadable file,
3 a limit reached with no answer, 130 interrupted.";

const RUN_EXAMPLES: &str = "\
Examples:
  oddsmith run duel.odds --set armour=15 --output winner
  oddsmith run birthday.odds --sweep people=1..60 --plot birthday.svg
  oddsmith run pig.odds --strategy pig.csv
  oddsmith run craps.odds --simulate 1e6 --format json";

const EVAL_EXAMPLES: &str = "\
Examples:
  oddsmith eval 4d6kh3 '3d6 + 2' --at-least
  oddsmith eval 'roll(8, d10 >= 8).sum()' --plot successes.svg
  oddsmith eval 'let x = d20; if x == 20 { 4d6 } else if x >= 12 { 2d6 } else { 0 }'";

/// Exact odds for games of chance: dice, cards, best play and Minesweeper.
#[derive(Parser)]
#[command(name = "oddsmith", bin_name = "oddsmith", version, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Subcommand)]
pub enum Command {
    /// Solve a model file, or several side by side
    #[command(after_help = RUN_EXAMPLES)]
    Run {
        /// The model; `-` is standard input
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        #[command(flatten)]
        flags: Flags,
    },
    /// Solve a model given as text, or several side by side
    #[command(after_help = EVAL_EXAMPLES)]
    Eval {
        /// The model, in quotes if it has spaces or brackets
        #[arg(required = true, value_name = "MODEL", allow_negative_numbers = true)]
        models: Vec<String>,
        #[command(flatten)]
        flags: Flags,
    },
    /// Solve models as you type them
    Repl {
        #[command(flatten)]
        flags: Flags,
    },
    /// List the bundled models, or print one
    #[command(after_help = "Example:\n  oddsmith examples craps | oddsmith run -")]
    Examples {
        /// The model to print
        name: Option<String>,
    },
    /// Minesweeper: every cell's risk, the best click, and win rates
    #[command(subcommand)]
    Mines(crate::mines::Command),
    /// The bag of mice: the chance that the princess draws a white mouse first
    Mice(crate::classics::mice::Flags),
    /// The Kruskal count: the chance that two players hop along a row of dice to the same die
    Kruskal(crate::classics::kruskal::Flags),
    /// Print a script that completes commands and options in your shell
    #[command(after_help = "Example:\n  source <(oddsmith completions bash)")]
    Completions { shell: Shell },
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Common options")]
pub struct Common {
    /// How to print the answer
    #[arg(long, global = true, value_enum, ignore_case = true, default_value_t = Format::Table)]
    pub format: Format,
    /// Also draw the answer
    #[arg(long, global = true, value_name = "FILE.svg")]
    pub plot: Option<PathBuf>,
    /// How many threads to use; the answer is the same on any number [default: all cores]
    #[arg(long, global = true, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
    /// Give up after this long (not for `repl`)
    #[arg(long, global = true, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// Give up rather than use more memory than this: 500MB, 16GB
    #[arg(long, global = true, value_name = "SIZE", value_parser = size, default_value = "4GB")]
    pub max_memory: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Table,
    Json,
    Csv,
}

pub fn completions(shell: Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "oddsmith", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

/// A whole number as people write large ones: `1000000`, `1_000_000`, `1,000,000` or `1e6`.
pub fn count(text: &str) -> Result<u64, String> {
    let grouped = text.split(',').skip(1).all(|group| group.len() == 3);
    let digits = text.replace(['_', ','], "");
    let scientific = || digits.parse::<oddsmith::Fraction>().ok()?.to_i64()?.try_into().ok();
    let count = digits.parse().ok().or_else(scientific).filter(|_| grouped);
    count.ok_or_else(|| "expected a whole number such as 1000000 or 1e6".into())
}

fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.trim_end_matches('s').parse().ok().filter(|&seconds| seconds > 0.0);
    let duration = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.ok_or_else(|| "expected a number of seconds above 0, such as 10 or 0.5".into())
}

fn size(text: &str) -> Result<u64, String> {
    let text = text.to_ascii_lowercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit = unit.trim_end_matches('b').trim_end_matches('i');
    let power = ["", "k", "m", "g", "t"].iter().position(|known| *known == unit);
    let bytes = number.trim().parse::<f64>().ok().zip(power);
    let bytes = bytes.map(|(number, power)| (number * 1024f64.powi(power as i32)) as u64);
    let bytes = bytes.filter(|&bytes| bytes >= 1 << 20);
    bytes.ok_or_else(|| "expected a size of at least 1MB, such as 500MB or 16GB".into())
}
