//! `oddsmith kruskal`.

use std::path::PathBuf;

use clap::Args;
use oddsmith::Mode;
use oddsmith::kruskal::{self, Count, Drawing, Matrix, Row};

use super::arithmetic::{Arithmetic, options};
use crate::args::{Format, count, output_file};
use crate::failure::Failure;
use crate::session::Session;

const EXAMPLES: &str = "\
Examples:
  oddsmith kruskal --dice 1e12
  oddsmith kruskal --simulate 1e6
  oddsmith kruskal --dice 120 --one-roll-apart --table
  oddsmith kruskal --row --seed 7 --plot row.svg
  oddsmith kruskal --row '2 5 3 1 1 4' --starts 1,4
  oddsmith kruskal --worksheet sheet.tex";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Flags {
    /// How many dice the row has [default: 50; 42 on a worksheet]
    #[arg(long, value_name = "N", value_parser = count, allow_negative_numbers = true)]
    dice: Option<u64>,
    /// The most pips on a die
    #[arg(long, value_name = "P", default_value_t = 6, allow_negative_numbers = true)]
    pips: u32,
    /// The players start at random among the first so many dice [default: 5]
    #[arg(long, value_name = "N", value_parser = count, group = "start", allow_negative_numbers = true)]
    start_within: Option<u64>,
    /// The players start on these dice, counted from 1: two of them, or any number in a drawing
    #[arg(long, value_name = "A,B", value_delimiter = ',', group = "start")]
    starts: Vec<u64>,
    /// The scoring game's start: one player at 0 and the other at a roll
    #[arg(long, group = "start", conflicts_with_all = ["row", "worksheet"])]
    one_roll_apart: bool,

    /// List the chance of meeting by each position
    #[arg(long, help_heading = "The report", conflicts_with_all = ["matrix", "row", "worksheet"])]
    table: bool,
    /// Show the transition matrix, or a power of it
    #[arg(long, value_name = "POWER", num_args = 0..=1, default_missing_value = "1", help_heading = "The report")]
    #[arg(conflicts_with_all = ["row", "worksheet", "start", "dice", "float", "modulus", "simulate", "seed"])]
    matrix: Option<u32>,
    /// Draw the paths along a row: the dice given, or ones rolled from --seed
    #[arg(long, value_name = "DICE", num_args = 0.., conflicts_with = "mode", help_heading = "The report")]
    row: Option<Vec<String>>,
    /// Write rows of dice, and then their paths, in LaTeX
    #[arg(long, value_name = "FILE.tex", value_parser = output_file("tex"), conflicts_with = "mode", help_heading = "The report")]
    pub worksheet: Option<PathBuf>,
    /// How many rows the worksheet has [default: 13]
    #[arg(
        long,
        value_name = "N",
        requires = "worksheet",
        conflicts_with = "row",
        help_heading = "The report"
    )]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=1000))]
    rows: Option<u64>,
    #[command(flatten)]
    arithmetic: Arithmetic,
}

/// Prints a result in the format that was asked for.
macro_rules! print_as_asked {
    ($session:expr, $result:expr, $table:expr) => {
        $session.print(&match $session.format() {
            Format::Table => $table,
            Format::Json => $result.json(),
            Format::Csv => $result.csv(),
        })
    };
}

pub fn run(flags: &Flags, session: &Session) -> Result<(), Failure> {
    let (mode, full) = (flags.arithmetic.mode(Mode::Auto), flags.arithmetic.exact);
    let asked = options(mode, session);
    if let Some(power) = flags.matrix {
        let matrix = Matrix::new(flags.pips, power, &asked)?;
        session.plot(|| matrix.svg())?;
        return print_as_asked!(session, matrix, matrix.table());
    } else if flags.row.is_some() || flags.worksheet.is_some() {
        return draw(flags, session);
    } else if flags.arithmetic.seed.is_some() && flags.arithmetic.simulate.is_none() {
        return Err(Failure::Usage("--seed goes with --simulate, --row or --worksheet".into()));
    }
    let count = flags.count()?;
    if flags.table || session.common.plot.is_some() {
        let meetings = count.meetings(&asked)?;
        session.plot(|| meetings.svg())?;
        if flags.table {
            return print_as_asked!(session, meetings, meetings.table(full));
        }
    }
    let answer = count.solve(&asked)?;
    print_as_asked!(session, answer, answer.table(full))?;
    if flags.arithmetic.simulate.is_some() && session.format() == Format::Table {
        // What can be simulated may be too large to solve.
        if let Ok(solved) = count.solve(&options(Mode::Auto, session)) {
            session.print(&format!("\n{}", solved.table(false)))?;
        }
    }
    Ok(())
}

fn draw(flags: &Flags, session: &Session) -> Result<(), Failure> {
    const MOST_ON_A_WORKSHEET: u64 = 100_000;
    let seed = flags.arithmetic.seed.unwrap_or(0);
    let rolled =
        |dice: u64, seed: u64| Row::random(dice.try_into().unwrap_or(usize::MAX), flags.pips, seed);
    let rows: Vec<Row> = match flags.row.as_deref() {
        Some([]) => vec![rolled(flags.dice.unwrap_or(50), seed)?],
        Some(_) if flags.dice.is_some() || flags.arithmetic.seed.is_some() => {
            return Err(Failure::Usage("a row that is given takes no --dice or --seed".into()));
        }
        Some(words) => vec![words.join(" ").parse()?],
        None => {
            let (rows, dice) = (flags.rows.unwrap_or(13), flags.dice.unwrap_or(42));
            if rows.saturating_mul(dice) > MOST_ON_A_WORKSHEET {
                return Err(Failure::Limit("a worksheet may have 100,000 dice".into()));
            }
            (0..rows).map(|row| rolled(dice, seed.wrapping_add(row))).collect::<Result<_, _>>()?
        }
    };
    let drawings = rows.iter().map(|row| flags.drawing(row)).collect::<Result<Vec<_>, _>>()?;
    session.plot(|| drawings[0].svg())?;
    match &flags.worksheet {
        Some(path) => session.write(path, kruskal::worksheet(&drawings)),
        None => print_as_asked!(session, drawings[0], drawings[0].render(session.colour())),
    }
}

impl Flags {
    fn count(&self) -> Result<Count, Failure> {
        let count = Count::new(self.dice.unwrap_or(50), self.pips);
        Ok(match (self.start_within, &self.starts[..]) {
            (Some(within), _) => count.start_within(within),
            (_, &[first, second]) => count.start_at(first, second),
            (_, []) if self.one_roll_apart => count.start_one_roll_apart(),
            (_, []) => count,
            _ => return Err(Failure::Usage("--starts takes two dice, as in --starts 1,4".into())),
        })
    }

    /// Without `--starts`, there is a player on every die that can be a start; on a worksheet, two.
    fn drawing(&self, row: &Row) -> Result<Drawing, Failure> {
        if self.starts.contains(&0) {
            return Err(Failure::Usage("the dice of a row are counted from 1".into()));
        }
        let index = |number: u64| usize::try_from(number - 1).unwrap_or(usize::MAX);
        let players = if self.worksheet.is_some() { 2 } else { 5 };
        let within = self.start_within.unwrap_or(row.dice().len().min(players) as u64);
        Ok(match self.starts.is_empty() {
            true => row.drawing((1..=within).map(index))?,
            false => row.drawing(self.starts.iter().copied().map(index))?,
        })
    }
}
