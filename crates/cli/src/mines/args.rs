//! The options of the `mines` commands.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::str::FromStr;

use clap::{Args, Subcommand};
use oddsmith::mines::{Board, FirstClick, Player};

use crate::args::{count, output_file};

#[derive(Subcommand)]
pub enum Command {
    /// Show every cell's chance of a mine
    #[command(
        alias = "analyse",
        after_help = "Examples:\n  oddsmith mines analyze game.mine\n  \
        printf '1HH\\nHHH' | oddsmith mines analyze - --mines 2 --exact"
    )]
    Analyze(Analyze),
    /// Name every safe cell, or the best guess and why
    #[command(after_help = "With - for FILE it answers position after position, a line each.\n\n\
        Example:\n  oddsmith mines advise game.mine")]
    Advise(Advise),
    /// Go through a replay: each guess, what it cost, and whether the game was lost to luck
    #[command(after_help = "Examples:\n  oddsmith mines review game.avf\n  \
        oddsmith mines review game.avf --guess 2\n  oddsmith mines review replays/")]
    Review(Review),
    /// Deal boards, or boards that can be won without a guess
    #[command(
        after_help = "Example:\n  oddsmith mines generate --no-guess --seed 7 --mbf board.mbf"
    )]
    Generate(Generate),
    /// Measure a player's win rate, or watch one game
    #[command(after_help = "Examples:\n  oddsmith mines play --board expert --games 10000\n  \
        oddsmith mines play --board beginner --watch")]
    Play(Play),
    /// Measure the win rate for each number of mines
    #[command(
        after_help = "Example:\n  oddsmith mines sweep --size 9x9 --mines 1..79 --fit --plot curve.svg"
    )]
    #[command(name = "sweep")]
    Curve(Curve),
    /// Find the exact best win rate of a small or nearly full board
    #[command(after_help = "Example:\n  oddsmith mines optimal --board 4x4x4")]
    Optimal {
        /// WIDTHxHEIGHTxMINES
        #[arg(long, value_parser = parsed::<Board>)]
        board: Board,
        #[command(flatten)]
        rule: Rule,
    },
}

#[derive(Args)]
pub struct Source {
    /// A .mine file, a typed grid, or a PNG or JPEG of the game; - is standard input
    pub file: PathBuf,
    /// The total of mines, flagged ones included, for a grid with no header
    #[arg(long, value_name = "N")]
    pub mines: Option<usize>,
    /// Settle what a grid's symbols mean: 'x=H,.=0,space=0'
    #[arg(
        long,
        value_name = "LIST",
        default_value = "",
        hide_default_value = true,
        allow_hyphen_values = true
    )]
    pub symbols: String,
    /// Treat flags as covered cells instead of trusting them
    #[arg(long)]
    pub ignore_flags: bool,
}

#[derive(Args)]
pub struct Analyze {
    #[command(flatten)]
    pub source: Source,
    /// Count in whole numbers: the number of layouts, and fractions
    #[arg(long, conflicts_with = "sample")]
    pub exact: bool,
    /// Estimate from N random layouts instead of counting
    #[arg(long, value_name = "N", value_parser = count)]
    pub sample: Option<u64>,
    /// The seed for --sample
    #[arg(long, default_value_t = 0, requires = "sample")]
    pub seed: u64,
    /// Show a few clues that prove this cell safe or a mine; 0,0 is the top left
    #[arg(long, value_name = "X,Y", value_parser = cell)]
    pub explain: Option<(usize, usize)>,
}

#[derive(Args)]
pub struct Advise {
    #[command(flatten)]
    pub source: Source,
    /// greedy, fast or strong
    #[arg(long, default_value = "strong", value_parser = parsed::<Player>)]
    pub player: Player,
    #[command(flatten)]
    pub rule: Rule,
}

#[derive(Args)]
pub struct Review {
    /// An AVF, RMV, EVF or RAWVF file; a folder or several files give totals; - is standard input
    #[arg(required = true, value_name = "REPLAY")]
    pub paths: Vec<PathBuf>,
    /// Draw the board as this guess found it, from 1
    #[arg(long, value_name = "N")]
    pub guess: Option<usize>,
    /// Play out this many times as many games; 4 halves the intervals, and 0 gives only bounds
    #[arg(long, value_name = "X", default_value_t = 1.0)]
    pub effort: f64,
}

#[derive(Args)]
pub struct Generate {
    /// beginner, intermediate, expert or WIDTHxHEIGHTxMINES
    #[arg(long, default_value = "expert", value_parser = parsed::<Board>)]
    pub board: Board,
    /// Only boards that proofs alone win from the start
    #[arg(long)]
    pub no_guess: bool,
    /// The first click; 0,0 is the top left [default: where greedy starts]
    #[arg(long, value_name = "X,Y", value_parser = cell)]
    pub start: Option<(usize, usize)>,
    #[command(flatten)]
    pub rule: Rule,
    /// How many boards to deal
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = count)]
    pub count: u64,
    /// The same seed deals the same boards
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
    /// Start at board K of the seed
    #[arg(long, value_name = "K", default_value_t = 0, value_parser = count)]
    pub first_game: u64,
    /// Also write the board to this file, which other programs and `play --layout` open
    #[arg(long, value_name = "FILE.mbf", value_parser = output_file("mbf"))]
    pub mbf: Option<PathBuf>,
}

#[derive(Args)]
pub struct Rule {
    /// The first click is safe, an opening (it shows 0), or any cell
    #[arg(long, value_name = "safe|opening|any", default_value = "safe", value_parser = parsed::<FirstClick>)]
    pub first_click: FirstClick,
}

#[derive(Args)]
pub struct Games {
    /// greedy, fast or strong
    #[arg(long, default_value = "strong", value_parser = parsed::<Player>)]
    pub player: Player,
    #[command(flatten)]
    pub rule: Rule,
    /// The same seed deals the same boards
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
    /// Start at game K of the seed, to split a run or to go on with one
    #[arg(long, value_name = "K", default_value_t = 0, value_parser = count)]
    pub first_game: u64,
}

#[derive(Args)]
pub struct Play {
    /// beginner, intermediate, expert or WIDTHxHEIGHTxMINES
    #[arg(long, default_value = "expert", value_parser = parsed::<Board>)]
    pub board: Board,
    /// How many games to play
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = count)]
    pub games: u64,
    #[command(flatten)]
    pub common: Games,
    /// Weigh each game by its exact chance of survival, for a narrower interval
    #[arg(long)]
    pub weighted: bool,
    /// Have this player play the same boards too, and show the difference
    #[arg(long, value_name = "PLAYER", value_parser = parsed::<Player>)]
    pub against: Option<Player>,
    /// Show one game, move by move
    #[arg(long, conflicts_with_all = ["games", "weighted", "against"])]
    pub watch: bool,
    /// Play one game on the mines in this file
    #[arg(long, value_name = "FILE.mbf", conflicts_with_all = ["board", "weighted", "against", "first_game"])]
    pub layout: Option<PathBuf>,
    /// The first click on that layout [default: the player's own]
    #[arg(long, value_name = "X,Y", value_parser = cell, requires = "layout")]
    pub start: Option<(usize, usize)>,
}

#[derive(Args)]
pub struct Curve {
    /// WIDTHxHEIGHT
    #[arg(long, default_value = "9x9", value_parser = size)]
    pub size: Board,
    /// The numbers of mines: 1..79, or 10,20,64..70
    #[arg(long, value_name = "LIST", required = true, value_delimiter = ',', value_parser = range)]
    pub mines: Vec<RangeInclusive<usize>>,
    /// How many games to play for each
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = count)]
    pub games: u64,
    #[command(flatten)]
    pub common: Games,
    /// Count wins and losses instead of weighing the games
    #[arg(long)]
    pub plain: bool,
    /// Also give a short formula for the curve
    #[arg(long)]
    pub fit: bool,
}

fn parsed<T: FromStr<Err = oddsmith::Error>>(text: &str) -> Result<T, String> {
    text.parse().map_err(|error: oddsmith::Error| error.message().to_owned())
}

fn pair(text: &str, separators: &[char]) -> Option<(usize, usize)> {
    let (first, second) = text.trim_matches(['(', ')', '[', ']', ' ']).split_once(separators)?;
    first.trim().parse().ok().zip(second.trim().parse().ok())
}

fn cell(text: &str) -> Result<(usize, usize), String> {
    pair(text, &[','])
        .ok_or_else(|| "expected a column and a row, from 0 at the top left, such as 3,4".into())
}

fn size(text: &str) -> Result<Board, String> {
    let (width, height) =
        pair(text, &['x', 'X', '×']).ok_or("expected WIDTHxHEIGHT, such as 9x9")?;
    Board::new(width, height, 0).map_err(|error| error.message().to_owned())
}

fn range(text: &str) -> Result<RangeInclusive<usize>, String> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let ends = first.trim().parse().ok().zip(last.trim_start_matches('=').trim().parse().ok());
    let range = ends.map(|(first, last)| first..=last).filter(|range| !range.is_empty());
    range.ok_or_else(|| "expected a number or a rising range, such as 10 or 1..79".into())
}
