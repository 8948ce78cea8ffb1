//! Layouts, and games to click through.

use oddsmith_mines as engine;
use oddsmith_mines::analysis::Dealer;
use oddsmith_mines::random::Random;

use super::{Board, FirstClick, Position, fault, grid, misuse};
use crate::{Control, Error};

/// Where the mines are.
///
/// ```
/// # use oddsmith::mines::{Board, Layout};
/// assert_eq!(Layout::new(3, 3, &[(1, 1)])?.board(), Board::new(3, 3, 1)?);
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout(pub(super) engine::Layout);

impl Layout {
    /// A board with mines on these cells.
    ///
    /// ```
    /// # use oddsmith::mines::Layout;
    /// assert!(Layout::new(3, 3, &[(3, 0)]).is_err());
    /// ```
    pub fn new(width: usize, height: usize, mines: &[(usize, usize)]) -> Result<Layout, Error> {
        engine::Layout::from_mines(width, height, mines).map(Layout).map_err(fault)
    }

    /// Reads an MBF file: a byte each for width and height, a big-endian count, and each mine's x and y.
    ///
    /// ```
    /// # use oddsmith::mines::Layout;
    /// assert_eq!(Layout::from_mbf(&[3, 2, 0, 1, 2, 1])?, Layout::new(3, 2, &[(2, 1)])?);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn from_mbf(bytes: &[u8]) -> Result<Layout, Error> {
        engine::Layout::from_mbf(bytes).map(Layout).map_err(fault)
    }

    /// Writes an MBF file, which holds boards of up to 255x255.
    ///
    /// ```
    /// # use oddsmith::mines::Layout;
    /// assert_eq!(Layout::new(3, 2, &[(2, 1)])?.to_mbf()?, [3, 2, 0, 1, 2, 1]);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn to_mbf(&self) -> Result<Vec<u8>, Error> {
        self.0.to_mbf().map_err(misuse)
    }

    /// The 3BV: the fewest left clicks that win.
    ///
    /// ```
    /// # use oddsmith::mines::Layout;
    /// assert_eq!(Layout::new(5, 1, &[(1, 0)])?.bbbv(), 2);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn bbbv(&self) -> usize {
        self.0.bbbv()
    }

    /// Its size and number of mines.
    ///
    /// ```
    /// # use oddsmith::mines::Layout;
    /// assert_eq!(Layout::new(4, 2, &[])?.board().width(), 4);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn board(&self) -> Board {
        Board(self.0.shape)
    }

    /// The mines, in reading order.
    ///
    /// ```
    /// # use oddsmith::mines::Layout;
    /// assert_eq!(Layout::new(2, 2, &[(0, 1), (1, 0)])?.mines(), [(1, 0), (0, 1)]);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn mines(&self) -> Vec<(usize, usize)> {
        self.0.points().collect()
    }

    /// The cell nearest to `wanted` at which a first click would keep the rule's promise, if there is one.
    ///
    /// ```
    /// # use oddsmith::mines::{FirstClick, Layout};
    /// let layout = Layout::new(4, 1, &[(0, 0)])?;
    /// assert_eq!(layout.start_near((0, 0), FirstClick::Opening), Some((2, 0)));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn start_near(&self, wanted: (usize, usize), rule: FirstClick) -> Option<(usize, usize)> {
        let (layout, shape) = (&self.0, self.0.shape);
        let keeps_promise = |&cell: &usize| match rule {
            FirstClick::Safe => !layout.mines[cell],
            FirstClick::Opening => !layout.mines[cell] && layout.number(cell) == 0,
            FirstClick::Any => true,
        };
        let starts = shape.cells().filter(keeps_promise).map(|cell| shape.point(cell));
        starts.min_by_key(|&(x, y)| x.abs_diff(wanted.0).saturating_add(y.abs_diff(wanted.1)))
    }
}

impl Position {
    /// An endless supply of layouts that fit, each as likely as any other.
    ///
    /// ```
    /// # use oddsmith::{Control, mines::Position};
    /// let position: Position = "3x1x1\nH1H".parse()?;
    /// let mut layouts = position.random_layouts(7, &Control::new())?.take(20);
    /// assert!(layouts.all(|layout| layout.mines() == [(0, 0)] || layout.mines() == [(2, 0)]));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn random_layouts(
        &self,
        seed: u64,
        control: &Control,
    ) -> Result<impl Iterator<Item = Layout> + use<>, Error> {
        let dealer = Dealer::new(&self.0, &control.0).map_err(fault)?;
        Ok((0..).map(move |number| Layout(dealer.draw(&mut Random::new(seed, number)))))
    }
}

/// How a game stands.
///
/// ```
/// # use oddsmith::mines::{Game, Layout, State};
/// assert_eq!(Game::on(Layout::new(2, 1, &[(0, 0)])?).click((0, 0))?, State::Lost);
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum State {
    /// Safe cells are left to open.
    Playing,
    /// Every safe cell is opened.
    Won,
    /// A mine was clicked.
    Lost,
}

impl State {
    pub(super) fn of(state: engine::State) -> State {
        match state {
            engine::State::Playing => State::Playing,
            engine::State::Won => State::Won,
            engine::State::Lost(_) => State::Lost,
        }
    }
}

/// One game, to be clicked through.
///
/// ```
/// # use oddsmith::mines::{Board, FirstClick, Game, Player, State};
/// let mut game = Game::new(Board::BEGINNER, FirstClick::Safe, 1, 0)?;
/// while game.state() == State::Playing {
///     for &cell in game.position().advise(Player::Fast)?.clicks() {
///         game.click(cell)?;
///     }
/// }
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Game(engine::Game);

impl Game {
    /// Game `number` of `seed`: the one that a [`Run`](super::Run) plays there. The mines are dealt at the
    /// first click.
    ///
    /// ```
    /// # use oddsmith::mines::{Board, Cell, FirstClick, Game};
    /// let mut game = Game::new(Board::EXPERT, FirstClick::Opening, 5, 0)?;
    /// game.click((10, 10))?;
    /// assert_eq!(game.position().cell((10, 10)), Some(Cell::Opened(0)));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn new(board: Board, rule: FirstClick, seed: u64, number: u64) -> Result<Game, Error> {
        engine::Game::new(board.0, rule.engine(), seed, number).map(Game).map_err(misuse)
    }

    /// A game on given mines.
    ///
    /// ```
    /// # use oddsmith::mines::{Game, Layout, State};
    /// assert_eq!(Game::on(Layout::new(3, 1, &[(0, 0)])?).click((2, 0))?, State::Won);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn on(layout: Layout) -> Game {
        Game(engine::Game::on(layout.0))
    }

    /// Opens a cell, and all around any 0. Nothing happens on a flag, or once the game is over.
    ///
    /// ```
    /// # use oddsmith::mines::{Game, Layout, State};
    /// assert_eq!(Game::on(Layout::new(3, 1, &[(0, 0)])?).click((1, 0))?, State::Playing);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn click(&mut self, cell: (usize, usize)) -> Result<State, Error> {
        self.0.click(cell).map_err(misuse).map(|_| self.state())
    }

    /// Puts a flag on a covered cell, or takes it off.
    ///
    /// ```
    /// # use oddsmith::mines::{Game, Layout, State};
    /// let mut game = Game::on(Layout::new(2, 1, &[(0, 0)])?);
    /// game.toggle_flag((0, 0))?;
    /// assert_eq!(game.click((0, 0))?, State::Playing);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn toggle_flag(&mut self, cell: (usize, usize)) -> Result<(), Error> {
        self.0.toggle_flag(cell).map_err(misuse)
    }

    /// How it stands.
    ///
    /// ```
    /// # use oddsmith::mines::{Board, FirstClick, Game, State};
    /// assert_eq!(Game::new(Board::EXPERT, FirstClick::Safe, 1, 0)?.state(), State::Playing);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn state(&self) -> State {
        State::of(self.0.state)
    }

    /// What its player sees.
    ///
    /// ```
    /// # use oddsmith::mines::{Game, Layout};
    /// assert_eq!(Game::on(Layout::new(2, 1, &[(0, 0)])?).position().to_string(), "2x1x1\nHH\n");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn position(&self) -> Position {
        Position(self.0.position.clone())
    }

    /// The mines, once they are dealt.
    ///
    /// ```
    /// # use oddsmith::mines::{Board, FirstClick, Game};
    /// assert_eq!(Game::new(Board::EXPERT, FirstClick::Safe, 1, 0)?.layout(), None);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn layout(&self) -> Option<Layout> {
        self.0.layout.clone().map(Layout)
    }

    /// The board for a terminal, with ANSI colours if asked. A mine that was clicked is marked.
    ///
    /// ```
    /// # use oddsmith::mines::{Game, Layout};
    /// assert!(Game::on(Layout::new(2, 1, &[(0, 0)])?).render(false).contains("#   #"));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn render(&self, colour: bool) -> String {
        let hit =
            if let engine::State::Lost(cell) = self.0.state { vec![cell] } else { Vec::new() };
        grid::draw(&self.position(), None, &hit, colour)
    }
}
