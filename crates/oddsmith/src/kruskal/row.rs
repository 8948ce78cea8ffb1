//! One row of dice, and the paths along it.

use std::str::FromStr;

use oddsmith_core::Random;

use super::{Drawing, MOST_PIPS, check_pips};
use crate::Error;
use crate::text::{for_terminal, shortened};

const MOST_DICE: usize = 1_000_000;

/// A row of dice, indexed from 0. It parses from `"2 5 3"`, `"2, 5, 3"` or `"253"`.
///
/// ```
/// let row: oddsmith::kruskal::Row = "2 5 3 1 1 4".parse()?;
/// assert_eq!(row.path(0), [0, 2, 5, 9]);
/// assert_eq!(row.meeting(0, 3), Some(5));
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Row {
    dice: Vec<u32>,
}

impl Row {
    /// A row of 1 to a million dice, each showing 1 to 1000.
    ///
    /// ```
    /// use oddsmith::kruskal::Row;
    ///
    /// assert!(Row::new([2, 5, 3]).is_ok() && Row::new([2, 0, 3]).is_err());
    /// ```
    pub fn new(dice: impl IntoIterator<Item = u32>) -> Result<Row, Error> {
        let dice: Vec<u32> = dice.into_iter().take(MOST_DICE + 1).collect();
        if dice.is_empty() {
            return Err(Error::usage("a row needs at least 1 die"));
        } else if dice.len() > MOST_DICE {
            return Err(Error::limit("a row that is laid out may have 1,000,000 dice", ""));
        }
        match dice.iter().position(|die| !(1..=MOST_PIPS).contains(die)) {
            Some(index) => Err(bad_die(index, &dice[index].to_string())),
            None => Ok(Row { dice }),
        }
    }

    /// Rolls a row. A seed gives the same row everywhere, and a longer row goes on from a shorter.
    ///
    /// ```
    /// use oddsmith::kruskal::Row;
    ///
    /// assert_eq!(Row::random(50, 6, 7)?.dice()[..20], *Row::random(20, 6, 7)?.dice());
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn random(dice: usize, pips: u32, seed: u64) -> Result<Row, Error> {
        check_pips(pips, MOST_PIPS)?;
        let mut random = Random::for_play(seed, 0);
        Row::new((0..dice).map(|_| 1 + random.below(pips.into()) as u32))
    }

    /// What each die shows.
    ///
    /// ```
    /// assert_eq!("253".parse::<oddsmith::kruskal::Row>()?.dice(), [2, 5, 3]);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn dice(&self) -> &[u32] {
        &self.dice
    }

    /// The positions that a player visits from `start`, including the first one off the row.
    ///
    /// ```
    /// assert_eq!("253114".parse::<oddsmith::kruskal::Row>()?.path(3), [3, 4, 5, 9]);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn path(&self, start: usize) -> Vec<usize> {
        let hop = |&at: &usize| self.dice.get(at).map(|&die| at + die as usize);
        std::iter::successors(Some(start), hop).collect()
    }

    /// The row from `start`, cut into pieces as long as their first dice. The last may be short.
    ///
    /// ```
    /// let row: oddsmith::kruskal::Row = "2 5 3 1 1 4".parse()?;
    /// assert_eq!(row.hops(0), [&[2, 5][..], &[3, 1, 1], &[4]]);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn hops(&self, start: usize) -> Vec<&[u32]> {
        let path = self.path(start);
        path.windows(2).map(|hop| &self.dice[hop[0]..hop[1].min(self.dice.len())]).collect()
    }

    /// The first die that the paths from two starts share. Off the row there is no meeting.
    ///
    /// ```
    /// let row: oddsmith::kruskal::Row = "2 1".parse()?;
    /// assert_eq!((row.path(0), row.path(1)), (vec![0, 2], vec![1, 2]));
    /// assert_eq!(row.meeting(0, 1), None);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn meeting(&self, first: usize, second: usize) -> Option<usize> {
        let (mut behind, mut ahead) = (first.min(second), first.max(second));
        while ahead < self.dice.len() && behind != ahead {
            let next = behind + self.dice[behind] as usize;
            (behind, ahead) = (next.min(ahead), next.max(ahead));
        }
        (ahead < self.dice.len()).then_some(ahead)
    }

    /// The row with a player on each of these dice: 1 to 26 of them.
    ///
    /// ```
    /// let row = oddsmith::kruskal::Row::random(50, 6, 1)?;
    /// let svg = row.drawing(0..5)?.svg();
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn drawing(&self, starts: impl IntoIterator<Item = usize>) -> Result<Drawing, Error> {
        Drawing::new(self, starts)
    }
}

impl FromStr for Row {
    type Err = Error;

    fn from_str(text: &str) -> Result<Row, Error> {
        let separates = |c: char| c.is_whitespace() || ",;[]()\u{feff}".contains(c);
        let mut words: Vec<&str> = text.split(separates).filter(|word| !word.is_empty()).collect();
        // One run of digits is a die for each, since a row of one die is no use.
        if let [digits] = words[..]
            && digits.bytes().all(|byte| byte.is_ascii_digit())
        {
            words = (0..digits.len()).map(|at| &digits[at..=at]).collect();
        }
        let die = |(index, word): (usize, &&str)| word.parse().map_err(|_| bad_die(index, word));
        Row::new(words.iter().enumerate().map(die).collect::<Result<Vec<u32>, Error>>()?)
    }
}

fn bad_die(index: usize, shows: &str) -> Error {
    let shows = shortened(shows, 20);
    Error::usage(format!("die {} of the row shows `{}`", index + 1, for_terminal(&shows)))
        .with_help("write whole numbers from 1 to 1000, as in `2 5 3 1 1 4`")
}
