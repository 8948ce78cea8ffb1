//! Every cell's chance of a mine.

use dashu_int::UBig;
use dashu_ratio::RBig;
use oddsmith_mines::analysis::{self as engine, Question};

use super::{Position, fault};
use crate::{Control, Error, Fraction};

/// How to work out the chances. In each, a cell is called safe or a mine only with a proof.
///
/// ```
/// # use oddsmith::{Control, mines::{Method, Position}};
/// let position: Position = "4x2x2\n1HH1\nHHHH".parse()?;
/// let sampled = position.analyze_with(Method::Sample { layouts: 1600, seed: 1 }, &Control::new())?;
/// assert!(sampled.mine_error((1, 0)).unwrap() < 0.05);
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// Counts in floats, to some twelve digits, and samples whatever is too wide to count.
    #[default]
    Auto,
    /// Counts in whole numbers, which gives fractions and the number of layouts.
    Exact,
    /// Samples.
    Sample {
        /// About how many layouts to draw.
        layouts: u64,
        /// The same seed gives the same answer.
        seed: u64,
    },
}

/// The chances of a position. It displays as a board for a terminal.
///
/// ```
/// # use oddsmith::mines::Position;
/// let analysis = "3x1x1\n1HH".parse::<Position>()?.analyze()?;
/// assert_eq!((analysis.mines(), analysis.safe()), (vec![(1, 0)], vec![(2, 0)]));
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Analysis {
    pub(super) position: Position,
    pub(super) found: engine::Analysis,
}

impl Position {
    /// Works out every cell's chance of a mine. If no layout fits, the error says why, and
    /// [`Position::conflict`] gives the same as data.
    ///
    /// ```
    /// # use oddsmith::mines::Position;
    /// let position: Position = "3x1x1\nH1H".parse()?;
    /// assert_eq!(position.analyze()?.mine_probability((0, 0)), Some(0.5));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn analyze(&self) -> Result<Analysis, Error> {
        self.analyze_with(Method::Auto, &Control::new())
    }

    /// As [`Position::analyze`], by a chosen method and under a control.
    ///
    /// ```
    /// # use oddsmith::{Control, mines::{Method, Position}};
    /// let position: Position = "3x1x1\nH1H".parse()?;
    /// assert_eq!(position.analyze_with(Method::Exact, &Control::new())?.layouts(), Some(2.into()));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn analyze_with(&self, method: Method, control: &Control) -> Result<Analysis, Error> {
        let (method, seed) = match method {
            Method::Auto => (engine::Method::Auto, 0),
            Method::Exact => (engine::Method::Exact, 0),
            Method::Sample { layouts: 0, .. } => {
                return Err(Error::usage("sample at least one layout"));
            }
            Method::Sample { layouts, seed } => (engine::Method::Sample(layouts), seed),
        };
        let question = Question { method, seed, ..Question::default() };
        let found = engine::Analysis::new(&self.0, question, &control.0).map_err(fault)?;
        Ok(Analysis { position: self.clone(), found })
    }
}

impl Analysis {
    /// The position that was analysed.
    ///
    /// ```
    /// # use oddsmith::mines::Position;
    /// let position: Position = "2x1x1\n1H".parse()?;
    /// assert_eq!(position.analyze()?.position(), &position);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn position(&self) -> &Position {
        &self.position
    }

    /// A cell's chance of a mine: 0 or 1 only if that is proved, and 1 under a flag. There is none for a
    /// cell that is opened or off the board.
    ///
    /// ```
    /// # use oddsmith::mines::Position;
    /// let analysis = "3x1x1\nH1H".parse::<Position>()?.analyze()?;
    /// assert_eq!([0, 1].map(|x| analysis.mine_probability((x, 0))), [Some(0.5), None]);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn mine_probability(&self, cell: (usize, usize)) -> Option<f64> {
        self.chance(cell).map(|chance| chance.value)
    }

    /// Half the width of a 95% interval around that chance: 0 unless it was sampled.
    ///
    /// ```
    /// # use oddsmith::mines::Position;
    /// assert_eq!("3x1x1\nH1H".parse::<Position>()?.analyze()?.mine_error((0, 0)), Some(0.0));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn mine_error(&self, cell: (usize, usize)) -> Option<f64> {
        self.chance(cell).map(|chance| chance.error)
    }

    /// That chance as a fraction, after [`Method::Exact`].
    ///
    /// ```
    /// # use oddsmith::{Control, mines::{Method, Position}};
    /// let analysis = "3x1x1\nHHH".parse::<Position>()?.analyze_with(Method::Exact, &Control::new())?;
    /// assert_eq!(analysis.mine_fraction((0, 0)).unwrap().to_string(), "1/3");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn mine_fraction(&self, cell: (usize, usize)) -> Option<Fraction> {
        self.share_of_layouts(self.chance(cell)?.layouts.as_ref()?)
    }

    /// The cells proved safe, in reading order.
    ///
    /// ```
    /// # use oddsmith::mines::Position;
    /// assert_eq!("3x1x1\n0HH".parse::<Position>()?.analyze()?.safe(), [(1, 0)]);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn safe(&self) -> Vec<(usize, usize)> {
        self.found.proved(false).collect()
    }

    /// The cells proved to be mines, and those flagged, in reading order.
    ///
    /// ```
    /// # use oddsmith::mines::Position;
    /// assert_eq!("3x1x1\n0HH".parse::<Position>()?.analyze()?.mines(), [(2, 0)]);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn mines(&self) -> Vec<(usize, usize)> {
        self.found.proved(true).collect()
    }

    /// How many layouts fit, after [`Method::Exact`].
    ///
    /// ```
    /// # use oddsmith::{Control, mines::{Method, Position}};
    /// let analysis = "5x1x2\nHHHHH".parse::<Position>()?.analyze_with(Method::Exact, &Control::new())?;
    /// assert_eq!(analysis.layouts(), Some(10.into()));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn layouts(&self) -> Option<Fraction> {
        self.found.layouts.clone().map(|layouts| Fraction(layouts.into()))
    }

    /// How many layouts were sampled. There is no such number if all were counted.
    ///
    /// ```
    /// # use oddsmith::mines::Position;
    /// assert_eq!("3x1x1\nH1H".parse::<Position>()?.analyze()?.samples(), None);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn samples(&self) -> Option<u64> {
        self.found.samples
    }

    /// Those of these safe cells that are so whatever the flags are worth, and the others.
    pub(super) fn apart_from_flags(&self, safe: &[(usize, usize)]) -> [Vec<(usize, usize)>; 2] {
        let doubted = self.position.without_flags();
        if safe.is_empty() || doubted == self.position {
            return [safe.to_vec(), Vec::new()];
        }
        let found = doubted.analyze().ok();
        <[_; 2]>::from(safe.iter().partition::<Vec<_>, _>(|&&cell| {
            found.as_ref().is_some_and(|found| found.mine_probability(cell) == Some(0.0))
        }))
    }

    pub(super) fn chance(&self, cell: (usize, usize)) -> Option<&engine::Chance> {
        self.found.shape.contains(cell).then(|| self.found.chance(cell)).flatten()
    }

    pub(super) fn share_of_layouts(&self, part: &UBig) -> Option<Fraction> {
        Some(Fraction(RBig::from_parts(part.clone().into(), self.found.layouts.clone()?)))
    }

    /// The least chance of a mine that is not 0 or 1, and the cells that have it.
    pub(super) fn safest(&self) -> Option<(f64, Vec<(usize, usize)>)> {
        let doubtful = || self.found.risks().filter(|&(_, risk)| risk > 0.0 && risk < 1.0);
        let least = doubtful().map(|(_, risk)| risk).min_by(f64::total_cmp)?;
        let cells = doubtful().filter(|&(_, risk)| risk <= least * (1.0 + 1e-9));
        Some((least, cells.map(|(cell, _)| cell).collect()))
    }
}
