//! Seeded runs of games.

use std::ops::Range;

use oddsmith_core::Stop;
use oddsmith_mines::play::{self, Setup};

use super::{Board, Comparison, Curve, FirstClick, Player, WinRate, misuse};
use crate::{Control, Error};

/// Which games to play, and who plays them. Game `k` of a seed is the same on any number of threads and in
/// any run, so a long run can be played in slices and [merged](WinRate::merge).
///
/// ```
/// # use oddsmith::{Control, mines::{Board, Player, Run}};
/// let result = Run::new(Board::BEGINNER, 200).player(Player::Fast).seed(7).play(&Control::new())?;
/// assert!(result.wins() > 160);
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    pub(super) rules: Rules,
    first_game: u64,
    games: u64,
}

/// All that slices of one run have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Rules {
    pub board: Board,
    pub first_click: FirstClick,
    pub player: Player,
    pub seed: u64,
    pub weighted: bool,
}

impl Run {
    /// So many plain games by the strong player, with a safe first click, from game 0 of seed 0.
    ///
    /// ```
    /// # use oddsmith::{Control, mines::{Board, Run}};
    /// assert_eq!(Run::new(Board::BEGINNER, 10).play(&Control::new())?.games(), 10);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn new(board: Board, games: u64) -> Run {
        let (first_click, player) = Default::default();
        Run {
            rules: Rules { board, first_click, player, seed: 0, weighted: false },
            first_game: 0,
            games,
        }
    }

    /// Sets the player.
    ///
    /// ```
    /// # use oddsmith::mines::{Board, Player, Run};
    /// let run = Run::new(Board::EXPERT, 1000).player(Player::Greedy);
    /// ```
    #[must_use]
    pub fn player(mut self, player: Player) -> Run {
        self.rules.player = player;
        self
    }

    /// Sets the rule for the first click.
    ///
    /// ```
    /// # use oddsmith::mines::{Board, FirstClick, Run};
    /// let run = Run::new(Board::EXPERT, 1000).first_click(FirstClick::Opening);
    /// ```
    #[must_use]
    pub fn first_click(mut self, rule: FirstClick) -> Run {
        self.rules.first_click = rule;
        self
    }

    /// Sets the seed.
    ///
    /// ```
    /// # use oddsmith::mines::{Board, Run};
    /// let run = Run::new(Board::EXPERT, 1000).seed(42);
    /// ```
    #[must_use]
    pub fn seed(mut self, seed: u64) -> Run {
        self.rules.seed = seed;
        self
    }

    /// Starts at this game of the seed.
    ///
    /// ```
    /// # use oddsmith::mines::{Board, Run};
    /// let second_thousand = Run::new(Board::EXPERT, 1000).first_game(1000);
    /// ```
    #[must_use]
    pub fn first_game(mut self, number: u64) -> Run {
        self.first_game = number;
        self
    }

    /// Estimates the rate from each game's exact chances of surviving its guesses, rather than from wins
    /// and losses. That narrows the interval, and reaches rates too small for plain games to show.
    ///
    /// ```
    /// # use oddsmith::{Control, mines::{Board, Run}};
    /// let result = Run::new(Board::new(9, 9, 70)?, 20).weighted(true).play(&Control::new())?;
    /// assert!(result.wins() == 0 && result.win_rate().to_f64() > 0.0);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    #[must_use]
    pub fn weighted(mut self, weighted: bool) -> Run {
        self.rules.weighted = weighted;
        self
    }

    /// Plays the games on all threads. If the control stops them, the result is of the games played so
    /// far, and there is an error only if there are none.
    ///
    /// ```
    /// # use oddsmith::{Control, mines::{Board, Run}};
    /// assert_eq!(Run::new(Board::new(5, 5, 0)?, 3).play(&Control::new())?.wins(), 3);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn play(&self, control: &Control) -> Result<WinRate, Error> {
        let (score, stop) =
            play::play(self.setup(), self.numbers()?, &control.0).map_err(misuse)?;
        so_far(stop, score.games)?;
        Ok(WinRate::new(self.rules, self.first_game, score))
    }

    /// Has a rival play the same boards, which shows a difference far sooner than separate runs do.
    ///
    /// ```
    /// # use oddsmith::{Control, mines::{Board, Player, Run}};
    /// let comparison = Run::new(Board::BEGINNER, 50).compare(Player::Greedy, &Control::new())?;
    /// assert_eq!(comparison.rival().games(), 50);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn compare(&self, rival: Player, control: &Control) -> Result<Comparison, Error> {
        let (paired, stop) =
            play::compare(self.setup(), rival.engine(), self.numbers()?, &control.0)
                .map_err(misuse)?;
        so_far(stop, paired.first.games)?;
        Ok(Comparison::new(self.rules, rival, self.first_game, &paired))
    }

    /// Plays the run once for each number of mines, in place of the board's own. If the control stops it,
    /// the curve has the rows so far.
    ///
    /// ```
    /// # use oddsmith::{Control, mines::{Board, Run}};
    /// let curve = Run::new(Board::new(4, 4, 0)?, 20).weighted(true).sweep(1..=3, &Control::new())?;
    /// assert_eq!(curve.rows()[2].board().mines(), 3);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn sweep(
        &self,
        mines: impl IntoIterator<Item = usize>,
        control: &Control,
    ) -> Result<Curve, Error> {
        let with_mines = |mines: usize| {
            let board = Board::new(self.rules.board.width(), self.rules.board.height(), mines)?;
            self.rules
                .first_click
                .engine()
                .spared(board.0, board.0.cell((0, 0)))
                .map_err(misuse)?;
            Ok(Run { rules: Rules { board, ..self.rules }, ..*self })
        };
        let runs = mines.into_iter().map(with_mines).collect::<Result<Vec<Run>, Error>>()?;
        if runs.is_empty() {
            return Err(Error::usage("a curve needs at least one number of mines"));
        }
        let (mut rows, total) = (Vec::new(), self.games.saturating_mul(runs.len() as u64));
        for run in runs {
            let (outer, before) = (control.0.clone(), self.games * rows.len() as u64);
            let whole = control.0.clone().watched_by(move |progress| match progress.unit {
                "games" => outer.tick("games", before + progress.done, Some(total)),
                unit => outer.tick(unit, progress.done, progress.total),
            });
            let (score, stop) = play::play(run.setup(), run.numbers()?, &whole).map_err(misuse)?;
            rows.extend((score.games > 0).then(|| WinRate::new(run.rules, run.first_game, score)));
            if stop.is_some() {
                so_far(stop, rows.len() as u64)?;
                break;
            }
        }
        Ok(Curve::new(rows))
    }

    fn setup(&self) -> Setup {
        let Rules { board, first_click, player, seed, weighted } = self.rules;
        Setup {
            shape: board.0,
            rule: first_click.engine(),
            player: player.engine(),
            seed,
            weighted,
        }
    }

    fn numbers(&self) -> Result<Range<u64>, Error> {
        match self.first_game.checked_add(self.games) {
            _ if self.games == 0 => Err(Error::usage("play at least one game")),
            None => Err(Error::usage("the games' numbers pass 2^64")),
            Some(end) => Ok(self.first_game..end),
        }
    }
}

/// A run that was cancelled stands if anything was played. One that met a limit does not.
fn so_far(stop: Option<Stop>, played: u64) -> Result<(), Error> {
    stop.filter(|stop| *stop != Stop::Cancelled || played == 0)
        .map_or(Ok(()), |stop| Err(Error::stopped(stop)))
}
