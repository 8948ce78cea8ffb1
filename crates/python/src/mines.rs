//! Minesweeper. A result comes back as the fields of its Python class.

use oddsmith::Error;
use oddsmith::mines::{self, Analysis, Board, Curve, Method, Reader, Reading, Run};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple, PyType};

use crate::convert::{self, Object, UsageError, error};
use crate::picture::Picture;
use crate::work::{self, Limits};

type Fields<'py> = Bound<'py, PyDict>;

/// A position's text or else its picture, with the total of mines and the meanings of symbols.
#[derive(FromPyObject)]
pub struct Typed(String, Vec<u8>, Option<usize>, String);

impl Typed {
    fn read(&self) -> Result<Reading, Error> {
        let Typed(text, picture, mines, symbols) = self;
        let reader = Reader::new().mines(*mines).symbols(symbols)?;
        if picture.is_empty() { reader.text(text) } else { reader.picture(picture) }
    }
}

#[pyfunction]
pub fn is_binary(data: &[u8]) -> bool {
    Reader::is_binary(data)
}

#[pyfunction]
pub fn analyze(
    py: Python<'_>,
    position: Typed,
    exact: bool,
    sample: Option<u64>,
    seed: u64,
    limits: Limits,
) -> PyResult<Fields<'_>> {
    let method = match sample {
        Some(layouts) => Method::Sample { layouts, seed },
        None if exact => Method::Exact,
        None => Method::Auto,
    };
    let (found, reading) = work::run(py, limits, move |control| {
        let reading = position.read()?;
        Ok((reading.position.analyze_with(method, &control)?, reading))
    })?;
    analysis_fields(py, found, &reading)
}

#[pyfunction]
pub fn advise(
    py: Python<'_>,
    position: Typed,
    player: String,
    first_click: String,
    limits: Limits,
) -> PyResult<Fields<'_>> {
    let (advice, reading) = work::run(py, limits, move |control| {
        let reading = position.read()?;
        Ok((
            reading.position.advise_with(player.parse()?, first_click.parse()?, &control)?,
            reading,
        ))
    })?;
    let fields = PyDict::new(py);
    fields.set_item("clicks", advice.clicks())?;
    fields.set_item("guess", advice.is_guess())?;
    fields.set_item("reason", advice.reason().to_string())?;
    fields.set_item("analysis", analysis_fields(py, advice.analysis().clone(), &reading)?)?;
    let draw = move || {
        (advice.render(false) + &reading.notes(advice.analysis()).join("\n"), Some(advice.svg()))
    };
    fields.set_item("_picture", Picture::lazy(draw))?;
    Ok(fields)
}

fn analysis_fields<'py>(
    py: Python<'py>,
    found: Analysis,
    reading: &Reading,
) -> PyResult<Fields<'py>> {
    let (fields, board) = (PyDict::new(py), found.position().board());
    let risks = grid(board, |cell| found.mine_probability(cell).unwrap_or(f64::NAN));
    let errors = |_| grid(board, |cell| found.mine_error(cell).unwrap_or(f64::NAN));
    let exact = |number: Option<_>| number.map(|one| convert::fraction(py, &one)).transpose();
    let fractions = found.layouts().map(|_| {
        let rows = grid(board, |cell| exact(found.mine_fraction(cell))).into_iter();
        rows.map(|row| row.into_iter().collect()).collect::<PyResult<Vec<Vec<_>>>>()
    });
    let layouts = exact(found.layouts())?.map(|whole| whole.getattr("numerator"));
    fields.set_item("mine_probability", risks)?;
    fields.set_item("mine_error", found.samples().map(errors))?;
    fields.set_item("mine_fraction", fractions.transpose()?)?;
    fields.set_item("layouts", layouts.transpose()?)?;
    fields.set_item("safe", found.safe())?;
    fields.set_item("mines", found.mines())?;
    fields.set_item("position", reading.position.to_string())?;
    fields.set_item("refuted_flags", PyTuple::new(py, reading.refuted_flags(&found))?)?;
    let notes = reading.notes(&found).join("\n");
    let draw = move || (found.render(false) + &notes, Some(found.svg()));
    fields.set_item("_picture", Picture::lazy(draw))?;
    Ok(fields)
}

fn grid<T>(board: Board, at: impl Fn((usize, usize)) -> T) -> Vec<Vec<T>> {
    (0..board.height()).map(|y| (0..board.width()).map(|x| at((x, y))).collect()).collect()
}

#[pyfunction]
pub fn optimal(
    py: Python<'_>,
    board: String,
    first_click: String,
    limits: Limits,
) -> PyResult<Fields<'_>> {
    let best = work::run(py, limits, move |control| {
        board.parse::<Board>()?.optimal(first_click.parse()?, &control)
    })?;
    let fields = PyDict::new(py);
    fields.set_item("win_rate", convert::fraction(py, &best.win_rate())?)?;
    fields.set_item("first_click", best.first_click())?;
    fields.set_item("_picture", Picture::new(best.to_string(), None))?;
    Ok(fields)
}

/// A board's width, height and mines.
#[pyfunction]
pub fn parse_board(text: &str) -> PyResult<(usize, usize, usize)> {
    let board: Board = text.parse().map_err(error)?;
    Ok((board.width(), board.height(), board.mines()))
}

/// Which games to play.
#[derive(FromPyObject)]
pub struct Games {
    width: usize,
    height: usize,
    mines: Vec<usize>,
    games: u64,
    first_game: u64,
    seed: u64,
    player: String,
    first_click: String,
    weighted: bool,
}

/// A win rate for each number of mines.
#[pyfunction]
pub fn play(py: Python<'_>, games: Games, limits: Limits) -> PyResult<Vec<WinRate>> {
    let curve = work::run(py, limits, move |control| {
        let run = Run::new(Board::new(games.width, games.height, 0)?, games.games);
        let run = run.player(games.player.parse()?).first_click(games.first_click.parse()?);
        let run = run.seed(games.seed).first_game(games.first_game).weighted(games.weighted);
        run.sweep(games.mines, &control)
    })?;
    Ok(curve.rows().iter().cloned().map(WinRate).collect())
}

/// The picture of these rows, and their formula if one is asked for and can be fitted.
#[pyfunction]
pub fn curve(rows: Vec<PyRef<'_, WinRate>>, fit: bool) -> PyResult<(Picture, Option<String>)> {
    let mut rows = rows.iter().map(|row| Curve::from(row.0.clone()));
    let mut curve = rows.next().ok_or_else(|| UsageError::new_err("a curve needs a row"))?;
    rows.try_for_each(|row| curve.merge(&row)).map_err(error)?;
    let formula = fit.then(|| curve.fit().map(ToString::to_string)).flatten();
    Ok((Picture::lazy(move || (curve.to_string(), Some(curve.svg()))), formula))
}

#[pyclass(frozen, module = "oddsmith._engine")]
pub struct WinRate(mines::WinRate);

#[pymethods]
impl WinRate {
    #[new]
    fn new(saved: &str) -> PyResult<WinRate> {
        mines::WinRate::load(saved).map(WinRate).map_err(error)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (String,)) {
        (py.get_type::<WinRate>(), (self.0.save(),))
    }

    fn merged(&self, other: &WinRate) -> PyResult<WinRate> {
        let mut both = self.0.clone();
        both.merge(&other.0).map_err(error)?;
        Ok(WinRate(both))
    }

    /// Its mines, games, wins, rate and picture.
    fn fields<'py>(&self, py: Python<'py>) -> PyResult<(usize, u64, u64, Object<'py>, Picture)> {
        let WinRate(rate) = self;
        let figure = convert::figure(py, &rate.win_rate())?;
        let picture = Picture::new(rate.to_string(), None);
        Ok((rate.board().mines(), rate.games(), rate.wins(), figure, picture))
    }
}
