//! The players, and what they would click.

use std::fmt;
use std::str::FromStr;

use oddsmith_mines::player as engine;
use serde_json::json;

use super::grid::{self, cell_list};
use super::{Analysis, FORMAT, FirstClick, Position, fault, json_line, named, picture};
use crate::text::{csv, grouped};
use crate::{Control, Error};

/// Who chooses the guesses. It reads and displays as `greedy`, `fast` or `strong`. A player sees only
/// the position, and always makes the same move in it; a later release may play better.
///
/// ```
/// # use oddsmith::mines::Player;
/// assert_eq!("fast".parse::<Player>()?, Player::Fast);
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Player {
    /// Clicks the safest cell.
    Greedy,
    /// Looks one click ahead, and solves small endgames.
    Fast,
    /// Looks further, and solves larger endgames.
    #[default]
    Strong,
}

impl Player {
    pub(super) fn engine(self) -> engine::Player {
        match self {
            Player::Greedy => engine::Player::Greedy,
            Player::Fast => engine::Player::Fast,
            Player::Strong => engine::Player::Strong,
        }
    }
}

impl fmt::Display for Player {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Player::Greedy => "greedy",
            Player::Fast => "fast",
            Player::Strong => "strong",
        })
    }
}

impl FromStr for Player {
    type Err = Error;

    fn from_str(text: &str) -> Result<Player, Error> {
        named(text, "player", [Player::Greedy, Player::Fast, Player::Strong])
    }
}

/// The ground for some advice. It displays as its name in JSON, such as `first_click`.
///
/// ```
/// # use oddsmith::mines::{Player, Position, Reason};
/// assert_eq!("3x1x1\n0HH".parse::<Position>()?.advise(Player::Strong)?.reason(), Reason::Safe);
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// Only mines are left.
    Won,
    /// The cells are proved safe.
    Safe,
    /// It is the best place to start on such a board.
    FirstClick,
    /// No cell is safer.
    Safest,
    /// The cell is safe or in a 50/50 that nothing can resolve.
    Unavoidable,
    /// It is best in an exact search of all the layouts left.
    Endgame,
    /// It is best in an exact search of a region that nothing outside can tell about.
    Sealed,
    /// It has the best estimated chance of winning.
    Lookahead,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Reason::Won => "won",
            Reason::Safe => "safe",
            Reason::FirstClick => "first_click",
            Reason::Safest => "safest",
            Reason::Unavoidable => "unavoidable",
            Reason::Endgame => "endgame",
            Reason::Sealed => "sealed",
            Reason::Lookahead => "lookahead",
        })
    }
}

/// What to click, and why. It displays in words.
///
/// ```
/// # use oddsmith::mines::{Player, Position};
/// let advice = "3x1x1\n0HH".parse::<Position>()?.advise(Player::Strong)?;
/// assert_eq!(advice.to_string(), "Click 1,0: it is safe.");
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Advice {
    clicks: Vec<(usize, usize)>,
    reason: Option<engine::Reason>,
    prospect: Option<oddsmith_mines::Prospect>,
    analysis: Analysis,
}

impl Position {
    /// Every safe cell, or else the player's one best guess.
    ///
    /// ```
    /// # use oddsmith::mines::{Player, Position};
    /// assert_eq!("3x1x1\n0HH".parse::<Position>()?.advise(Player::Fast)?.clicks(), [(1, 0)]);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn advise(&self, player: Player) -> Result<Advice, Error> {
        self.advise_with(player, FirstClick::Safe, &Control::new())
    }

    /// As [`Position::advise`], under a control. The rule matters only while nothing is opened.
    ///
    /// ```
    /// # use oddsmith::{Control, mines::{Board, FirstClick, Game, Player}};
    /// let game = Game::new(Board::EXPERT, FirstClick::Opening, 1, 0)?;
    /// let advice = game.position().advise_with(Player::Strong, FirstClick::Opening, &Control::new())?;
    /// assert_eq!(advice.clicks(), [(3, 3)]);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn advise_with(
        &self,
        player: Player,
        rule: FirstClick,
        control: &Control,
    ) -> Result<Advice, Error> {
        let advice =
            oddsmith_mines::Advice::new(&self.0, player.engine(), rule.engine(), &control.0)
                .map_err(fault)?;
        let analysis = Analysis { position: self.clone(), found: advice.analysis };
        Ok(Advice {
            clicks: advice.clicks,
            reason: advice.reason,
            prospect: advice.prospect,
            analysis,
        })
    }
}

impl Advice {
    /// Every safe cell, or the one guess, or none if the game is won.
    ///
    /// ```
    /// # use oddsmith::mines::{Player, Position};
    /// assert!("2x1x1\n1H".parse::<Position>()?.advise(Player::Strong)?.clicks().is_empty());
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn clicks(&self) -> &[(usize, usize)] {
        &self.clicks
    }

    /// Whether the position leaves the click in doubt.
    ///
    /// ```
    /// # use oddsmith::mines::{Player, Position};
    /// assert!("3x1x1\nH1H".parse::<Position>()?.advise(Player::Strong)?.is_guess());
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn is_guess(&self) -> bool {
        self.reason.is_some()
    }

    /// The ground for it.
    ///
    /// ```
    /// # use oddsmith::mines::{Player, Position, Reason};
    /// assert_eq!("3x1x1\nH1H".parse::<Position>()?.advise(Player::Greedy)?.reason(), Reason::Safest);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn reason(&self) -> Reason {
        match self.reason {
            None if self.clicks.is_empty() => Reason::Won,
            None => Reason::Safe,
            Some(engine::Reason::FirstClick) => Reason::FirstClick,
            Some(engine::Reason::Safest) => Reason::Safest,
            Some(engine::Reason::Unavoidable) => Reason::Unavoidable,
            Some(engine::Reason::Endgame { .. }) => Reason::Endgame,
            Some(engine::Reason::Sealed { .. }) => Reason::Sealed,
            Some(engine::Reason::Lookahead { .. }) => Reason::Lookahead,
        }
    }

    /// The chances that it rests on.
    ///
    /// ```
    /// # use oddsmith::mines::{Player, Position};
    /// let advice = "3x1x1\nH1H".parse::<Position>()?.advise(Player::Strong)?;
    /// assert_eq!(advice.analysis().mine_probability(advice.clicks()[0]), Some(0.5));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn analysis(&self) -> &Analysis {
        &self.analysis
    }

    /// One line of JSON, as `oddsmith mines advise --format json` prints it.
    ///
    /// ```
    /// # use oddsmith::mines::{Player, Position};
    /// let json = "3x1x1\n0HH".parse::<Position>()?.advise(Player::Strong)?.json();
    /// assert!(json.starts_with(r#"{"format":1,"click":[[1,0]],"guess":false"#));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn json(&self) -> String {
        json_line(&json!({
            "format": FORMAT,
            "click": self.clicks,
            "guess": self.is_guess(),
            "mine_probability": self.risk(),
            "method": if self.analysis.samples().is_some() { "sampled" } else { "exact" },
            "reason": self.reason().to_string(),
            "why": self.to_string(),
            "mines": self.analysis.mines(),
        }))
    }

    /// A row for each click.
    ///
    /// ```
    /// # use oddsmith::mines::{Player, Position};
    /// let csv = "3x1x1\n0HH".parse::<Position>()?.advise(Player::Strong)?.csv();
    /// assert_eq!(csv, "x,y,mine_probability,reason\n1,0,0.0,safe\n");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn csv(&self) -> String {
        let row = |(x, y): &(usize, usize)| {
            [x.to_string(), y.to_string(), format!("{:?}", self.risk()), self.reason().to_string()]
        };
        csv([["x", "y", "mine_probability", "reason"].map(String::from)]
            .into_iter()
            .chain(self.clicks.iter().map(row)))
    }

    /// A heat map of the board, with a ring around the guess.
    ///
    /// ```
    /// # use oddsmith::mines::{Player, Position};
    /// assert!("3x1x1\nH1H".parse::<Position>()?.advise(Player::Strong)?.svg().contains("<circle"));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn svg(&self) -> String {
        picture::heat_map(&self.analysis, self.reason.map(|_| self.clicks[0]))
    }

    /// The board with the guess marked, and the advice in words, with ANSI colours if asked.
    ///
    /// ```
    /// # use oddsmith::mines::{Player, Position};
    /// assert!("3x1x1\nH1H".parse::<Position>()?.advise(Player::Strong)?.render(false).contains("▶50%"));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn render(&self, colour: bool) -> String {
        let marked = if self.is_guess() { &self.clicks[..] } else { &[] };
        let board = grid::draw(&self.analysis.position, Some(&self.analysis), marked, colour);
        format!("{}\n\n{board}\n{self}\n", self.analysis.heading())
    }

    fn risk(&self) -> f64 {
        self.clicks.first().and_then(|&cell| self.analysis.mine_probability(cell)).unwrap_or(0.0)
    }
}

impl fmt::Display for Advice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cells = cell_list(&self.clicks);
        let out_of = |wins: u32, layouts: u32| {
            format!("{} of the {}", grouped(wins.into()), grouped(layouts.into()))
        };
        let safer = self.analysis.safest().filter(|(least, _)| *least < self.risk() * (1.0 - 1e-6));
        let [proved, trusted] =
            self.analysis.apart_from_flags(if self.is_guess() { &[] } else { &self.clicks });
        if !trusted.is_empty() {
            let first = if proved.is_empty() {
                String::new()
            } else {
                format!("Click {}: safe by the numbers alone. ", cell_list(&proved))
            };
            return write!(
                f,
                "{first}If the flags are right, click {}; the numbers alone do not prove that.",
                cell_list(&trusted)
            );
        }
        let why = match (self.reason, self.clicks.len()) {
            (None, 0) => return f.write_str("The game is won: only mines are left."),
            (None, 1) => return write!(f, "Click {cells}: it is safe."),
            (None, _) => return write!(f, "Click {cells}: they are safe."),
            (Some(engine::Reason::FirstClick), _) => return write!(f, "Start at {cells}."),
            (Some(engine::Reason::Unavoidable), _) => {
                "it is safe or in a 50/50 that nothing can resolve, so waiting cannot help"
                    .to_owned()
            }
            (Some(engine::Reason::Endgame { wins, layouts }), _) => {
                format!(
                    "best play from it wins {} layouts left, and no click wins more",
                    out_of(wins, layouts)
                )
            }
            (Some(engine::Reason::Sealed { wins, layouts }), _) => format!(
                "nothing outside its region can help, and best play from it wins {} layouts there",
                out_of(wins, layouts)
            ),
            (Some(engine::Reason::Lookahead { .. }), _) if safer.is_some() => {
                "looking ahead, it gives the better chance of winning".to_owned()
            }
            (Some(_), _) => "no cell is safer".to_owned(),
        };
        write!(
            f,
            "Guess {cells}, a mine {} of the time",
            self.analysis.risk_in_words(self.clicks[0])
        )?;
        let Some((_, safest)) = safer else { return write!(f, ": {why}.") };
        write!(
            f,
            ". {} is safer, at {}, but {cells} is chosen: {why}.",
            cell_list(&safest[..1]),
            self.analysis.risk_in_words(safest[0])
        )?;
        match self.prospect {
            Some(prospect) if prospect.safest_is_dead => {
                f.write_str(" The safer cell's number is known already.")
            }
            Some(prospect) if prospect.chosen > prospect.safest + 0.005 => {
                let [chosen, safest] = [prospect.chosen, prospect.safest].map(grid::short_percent);
                write!(f, " It leads to a safe cell {chosen} of the time, against {safest}.")
            }
            _ => Ok(()),
        }
    }
}
