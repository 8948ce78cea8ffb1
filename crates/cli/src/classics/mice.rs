//! `oddsmith mice`.

use clap::Args;
use oddsmith::mice::{self, Answer, Table};
use oddsmith::{ErrorKind, Mode, Options};

use super::arithmetic::{Arithmetic, options};
use super::pairs::{self, Pairs};
use crate::args::Format;
use crate::failure::Failure;
use crate::session::Session;

const EXAMPLES: &str = "\
Examples:
  oddsmith mice 5 5 --exact
  printf '1 3\\n5 5\\n' | oddsmith mice
  oddsmith mice 30 30 --table --format csv --plot mice.svg";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Flags {
    /// White mice; without it, pairs are read from standard input until it ends
    #[arg(requires = "black", value_parser = pairs::mice, allow_negative_numbers = true)]
    white: Option<u64>,
    /// Black mice
    #[arg(value_parser = pairs::mice, allow_negative_numbers = true)]
    black: Option<u64>,
    /// Answer every bag up to this one; --plot draws them as a heat map
    #[arg(long, requires = "white", conflicts_with = "simulate")]
    table: bool,
    #[command(flatten)]
    arithmetic: Arithmetic,
}

pub fn run(flags: &Flags, session: &Session) -> Result<(), Failure> {
    let format = session.format();
    // Nine decimals have no use for a fraction.
    let mode =
        flags.arithmetic.mode(if format == Format::Table { Mode::Float } else { Mode::Auto });
    let (asked, floats) = (options(mode, session), options(Mode::Float, session));
    if flags.arithmetic.seed.is_some() && flags.arithmetic.simulate.is_none() {
        return Err(Failure::Usage("--seed goes with --simulate".into()));
    }
    let Some((white, black)) = flags.white.zip(flags.black) else {
        if session.common.plot.is_some() {
            return Err(Failure::Usage("--plot needs a bag, as in `oddsmith mice 30 30`".into()));
        }
        return answer_input(&asked, session);
    };
    let report = if flags.table {
        let table = Table::new(white, black, &asked)?;
        session.plot(|| table.svg())?;
        match format {
            Format::Table => table.table(),
            Format::Json => table.json(),
            Format::Csv => table.csv(),
        }
    } else {
        if session.common.plot.is_some() {
            let table = Table::new(white, black, &floats)?;
            session.plot(|| table.svg())?;
        }
        report(&mice::solve(white, black, &asked)?, format, true)
    };
    session.print(&report)
}

/// Answers are printed before any wait for input, and before any error.
fn answer_input(options: &Options, session: &Session) -> Result<(), Failure> {
    let (mut pairs, mut answers, mut first) = (Pairs::new(std::io::stdin()), String::new(), true);
    loop {
        let answer = pairs.read().and_then(|pair| {
            let answer = pair.map(|(white, black)| mice::solve(white, black, options));
            answer.transpose().map_err(|error| match error.kind() {
                ErrorKind::Limit => {
                    Failure::Limit(format!("line {}: {}", pairs.line(), error.message()))
                }
                _ => error.into(),
            })
        });
        let Ok(Some(answer)) = answer else { return session.print(&answers).and(answer.map(drop)) };
        answers += &report(&answer, session.format(), std::mem::take(&mut first));
        if pairs.may_wait() || answer.mode() != Mode::Float || answers.len() > 1 << 16 {
            session.print(&std::mem::take(&mut answers))?;
        }
    }
}

fn report(answer: &Answer, format: Format, headings: bool) -> String {
    let chance = answer.probability();
    match (format, answer.mode(), chance.bounds()) {
        (Format::Json, ..) => answer.json(),
        (Format::Csv, ..) => {
            answer.csv().split_inclusive('\n').skip(usize::from(!headings)).collect()
        }
        (_, Mode::Float, _) => format!("{chance:.9}\n"),
        (_, Mode::Simulate { .. }, Some((low, high))) => {
            format!("{chance:.9} (95% interval {low:.9} to {high:.9})\n")
        }
        _ => format!("{chance}\n"),
    }
}
