//! The commands, and the module that answers each.

use std::path::{Path, PathBuf};

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

use crate::args::Common;
use crate::failure::Failure;
use crate::models::{self, Flags};
use crate::session::Session;
use crate::{classics, man, mines, repl};

const EXAMPLES: &str = "\
Examples:
  oddsmith eval 4d6kh3                      the best three of four dice
  oddsmith eval 2d6 d12 --at-least          two designs side by side
  oddsmith examples craps > craps.odds      start from a bundled model
  oddsmith run craps.odds

Exit status: 0 done, 1 a fault in the model or position, 2 wrong usage or an unreadable file,
3 a limit reached with no answer, 4 an --expect that fails or a --find that finds nothing, 130 interrupted.";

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
        /// Solve again whenever the model, or a file that it reads, is saved
        #[arg(long, conflicts_with = "timeout")]
        watch: bool,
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
    /// Minesweeper: every cell's risk, the best click, reviews of games, and win rates
    #[command(subcommand)]
    Mines(mines::Command),
    /// The bag of mice: the chance that the princess draws a white mouse first
    Mice(classics::mice::Flags),
    /// The Kruskal count: the chance that two players hop along a row of dice to the same die
    Kruskal(classics::kruskal::Flags),
    /// Print a script that completes commands and options in your shell
    #[command(after_help = "Example:\n  source <(oddsmith completions bash)")]
    Completions { shell: Shell },
    /// Print the manual page
    #[command(after_help = "Example:\n  oddsmith man | man -l -")]
    Man,
}

pub fn dispatch(command: Command, session: &Session) -> Result<(), Failure> {
    session.declare_output(command.output())?;
    match command {
        Command::Run { files, flags, watch: true } => models::watch(&files, &flags, session),
        Command::Run { files, flags, .. } => models::run(&files, &flags, session),
        Command::Eval { models, flags } => models::eval(&models, &flags, session),
        Command::Repl { flags } => repl::repl(flags, session),
        Command::Examples { name } => models::examples(name.as_deref(), session),
        Command::Mines(command) => mines::dispatch(command, session),
        Command::Mice(flags) => classics::mice::run(&flags, session),
        Command::Kruskal(flags) => classics::kruskal::run(&flags, session),
        Command::Completions { shell } => session.print(&completions(shell)),
        Command::Man => session.print(&man::page(Arguments::command())),
    }
}

impl Command {
    /// The file that it writes, besides the one that `--plot` names.
    fn output(&self) -> Option<&Path> {
        match self {
            Command::Run { flags, .. } | Command::Eval { flags, .. } | Command::Repl { flags } => {
                flags.strategy.as_deref()
            }
            Command::Kruskal(flags) => flags.worksheet.as_deref(),
            Command::Mines(mines::Command::Generate(options)) => options.mbf.as_deref(),
            _ => None,
        }
    }
}

fn completions(shell: Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "oddsmith", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}
