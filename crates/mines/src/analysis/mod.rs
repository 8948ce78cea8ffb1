//! Every cell's chance of a mine: counted where that can be done, and sampled elsewhere.

mod gibbs;
mod proof;
mod sample;

use dashu_int::UBig;
use oddsmith_core::{Control, Stop};

pub use proof::{Proof, explain};

use crate::board::{Board, Tile};
use crate::count::frontier::NONE;
use crate::count::part::{Part, Share};
use crate::count::weight::{FLOAT_CELLS, Weight, Wide};
use crate::count::{BUDGET, Count, Survey};
use crate::random::Random;
use crate::{Fault, Layout, Point, Position, Shape};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Count in floats, and sample whatever is too wide to count.
    Auto,
    /// Count in whole numbers.
    Exact,
    /// Sample this many layouts.
    Sample(u64),
}

#[derive(Clone, Copy, Debug)]
pub struct Question {
    pub method: Method,
    pub seed: u64,
    /// The largest graph that a component may have.
    pub budget: usize,
}

impl Default for Question {
    fn default() -> Question {
        Question { method: Method::Auto, seed: 0, budget: BUDGET }
    }
}

#[derive(Clone, Debug)]
pub struct Analysis {
    pub shape: Shape,
    /// For each cell, an index into `chances`, or [`NONE`] if it is opened.
    pub classes: Vec<u32>,
    pub chances: Vec<Chance>,
    /// With [`Method::Exact`], the number of layouts.
    pub layouts: Option<UBig>,
    /// Unless sampled, its logarithm.
    pub log10_layouts: Option<f64>,
    /// How many layouts were sampled, if any were.
    pub samples: Option<u64>,
}

#[derive(Clone, Debug, Default)]
pub struct Chance {
    /// Exactly 0 or 1 if that is proved, and never otherwise.
    pub value: f64,
    /// Half the width of a 95% interval, if sampled.
    pub error: f64,
    /// With [`Method::Exact`], the layouts with a mine here.
    pub layouts: Option<UBig>,
}

/// The first chances of an analysis. Those of the groups follow.
const SAFE: usize = 0;
const MINE: usize = 1;
const SEA: usize = 2;

/// Where the totals vary by more than this, floats drop the negligible ones.
const TRIMMED_SPREAD: usize = 1_000;
/// Whole numbers are refused past this many operations on words, roughly.
const EXACT_WORK: f64 = 2e11;

impl Analysis {
    pub fn new(
        position: &Position,
        question: Question,
        control: &Control,
    ) -> Result<Analysis, Fault> {
        let mut board = position.board();
        let found = match survey(&mut board, question.budget, control)? {
            Some(survey) => Analysis::of_survey(&board, survey, question, control)?,
            None => None,
        };
        found.ok_or_else(|| proof::impossible(position, control))
    }

    fn of_survey(
        board: &Board,
        survey: Survey,
        question: Question,
        control: &Control,
    ) -> Result<Option<Analysis>, Stop> {
        let (spread, words) = (survey.spread() as f64, board.unknown as f64 / 64.0);
        let work = words
            * (spread * spread * words.sqrt() + 64.0 * survey.frontier.groups.len() as f64 * words);
        match (question.method, survey.wide.is_empty()) {
            (Method::Exact, true) if work < EXACT_WORK => {
                counted::<UBig>(board, survey, false, control)
            }
            (Method::Exact, _) => Err(Stop::limit(
                "this position is too large to count in whole numbers",
                "count it in floats, which samples what is too wide",
            )),
            (Method::Auto, true) if board.unknown <= FLOAT_CELLS => {
                counted::<f64>(board, survey, false, control)
            }
            (Method::Auto, true) => {
                let trim = survey.spread() > TRIMMED_SPREAD;
                counted::<Wide>(board, survey, trim, control)
            }
            (Method::Auto, false) => sample::analyse(board, survey, None, question.seed, control),
            (Method::Sample(count), _) => {
                sample::analyse(board, survey, Some(count), question.seed, control)
            }
        }
    }

    /// An analysis whose sea and groups have yet to get their chances.
    fn blank(board: &Board, survey: &Survey) -> Analysis {
        let class = |(tile, &group): (&Tile, &u32)| match tile {
            Tile::Open | Tile::Wall => NONE,
            Tile::Safe => SAFE as u32,
            Tile::Mine => MINE as u32,
            Tile::Unknown => class_of((group != NONE).then_some(group as usize)) as u32,
        };
        let classes = board.tiles.iter().zip(&survey.frontier.group_of).map(class).collect();
        let mut chances = vec![Chance::default(); SEA + 1 + survey.frontier.groups.len()];
        chances[MINE].value = 1.0;
        Analysis {
            shape: board.shape,
            classes,
            chances,
            layouts: None,
            log10_layouts: None,
            samples: None,
        }
    }

    /// There is none for an opened cell.
    pub fn chance(&self, point: Point) -> Option<&Chance> {
        self.chances.get(self.classes[self.shape.cell(point)] as usize)
    }

    /// The covered cells in reading order, with their chances of a mine.
    pub fn risks(&self) -> impl Iterator<Item = (Point, f64)> {
        let points =
            (0..self.shape.height).flat_map(|y| (0..self.shape.width).map(move |x| (x, y)));
        points.filter_map(|point| Some((point, self.chance(point)?.value)))
    }

    /// The cells proved to be mines, or proved to be safe.
    pub fn proved(&self, mine: bool) -> impl Iterator<Item = Point> {
        self.risks()
            .filter(move |&(_, risk)| risk == f64::from(u8::from(mine)))
            .map(|(point, _)| point)
    }
}

fn class_of(group: Option<usize>) -> usize {
    group.map_or(SEA, |group| SEA + 1 + group)
}

/// Settles a board and surveys it, unless that shows it to be impossible.
fn survey(board: &mut Board, budget: usize, control: &Control) -> Result<Option<Survey>, Stop> {
    if board.settle().is_err() || board.mines_left() < 0 {
        return Ok(None);
    }
    Survey::new(board, budget, control)
}

fn counted<W: Weight>(
    board: &Board,
    mut survey: Survey,
    trim: bool,
    control: &Control,
) -> Result<Option<Analysis>, Stop> {
    let mines = board.mines_left() as usize;
    let Some(count) =
        Count::<W>::new(survey.take_parts(), survey.sea, (mines, mines), trim, control)?
    else {
        return Ok(None);
    };
    let mut analysis = Analysis::blank(board, &survey);
    count.shares(vec![W::ONE], control, |group, share| {
        analysis.chances[class_of(group)] = Chance::of(&share)
    })?;
    let layouts = &count.join.root().weights[0];
    analysis.log10_layouts = Some(layouts.to_wide().log2() * std::f64::consts::LOG10_2);
    analysis.layouts = layouts.exact();
    analysis.chances[SAFE].layouts = W::ZERO.exact();
    analysis.chances[MINE].layouts = layouts.exact();
    Ok(Some(analysis))
}

impl Chance {
    fn of<W: Weight>(share: &Share<W>) -> Chance {
        let (mine, mut all) = (share.mine.to_wide(), share.safe.to_wide());
        all.add_scaled(&mine, 1);
        let value = match (share.mine.is_zero(), share.safe.is_zero()) {
            (true, _) => 0.0,
            (_, true) => 1.0,
            _ => unproved(mine.over(all).to_f64()),
        };
        Chance {
            value,
            error: 0.0,
            layouts: share.mine.exact().map(|mine| mine / share.cells.max(1)),
        }
    }

    fn is_proved(&self) -> bool {
        self.value == 0.0 || self.value == 1.0
    }
}

/// Keeps a chance from rounding to a certainty.
fn unproved(chance: f64) -> f64 {
    chance.clamp(f64::MIN_POSITIVE, 1.0f64.next_down())
}

/// Draws exactly uniform layouts that fit a position.
#[derive(Clone, Debug)]
pub struct Dealer {
    board: Board,
    survey: Survey,
    count: Count<Wide>,
}

impl Dealer {
    pub fn new(position: &Position, control: &Control) -> Result<Dealer, Fault> {
        let mut board = position.board();
        let survey = survey(&mut board, BUDGET, control)?;
        if survey.as_ref().is_some_and(|survey| !survey.wide.is_empty()) {
            return Err(Stop::limit(
                "this position is too wide to count its layouts",
                "analyse it instead",
            )
            .into());
        }
        let dealer = survey.map(|survey| Dealer::of_survey(board, survey, control)).transpose()?;
        dealer.flatten().ok_or_else(|| proof::impossible(position, control))
    }

    fn of_survey(
        board: Board,
        mut survey: Survey,
        control: &Control,
    ) -> Result<Option<Dealer>, Stop> {
        let (mines, trim) = (board.mines_left() as usize, survey.spread() > TRIMMED_SPREAD);
        let mut parts = survey.take_parts();
        parts.iter_mut().for_each(Part::prepare_draws);
        let count = Count::new(parts, survey.sea, (mines, mines), trim, control)?;
        Ok(count.map(|count| Dealer { board, survey, count }))
    }

    pub fn draw(&self, random: &mut Random) -> Layout {
        let mut layout = Layout::blank(self.board.shape);
        layout.keep_known(&self.board);
        let left = self.count.draw(&self.survey.frontier, random, |cell| layout.mines[cell] = true);
        let mut sea: Vec<usize> = self.survey.frontier.sea(&self.board).collect();
        random.choose(&mut sea, left).iter().for_each(|&cell| layout.mines[cell] = true);
        layout
    }
}
