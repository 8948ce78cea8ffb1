//! Reviews of Minesweeper replays, and boards to play on.

use oddsmith::Error;
use oddsmith::mines::{Generator, Guess, Replay, Review, Reviews, State, Verdict};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use rayon::prelude::*;

use crate::convert::{self, FaultError, error};
use crate::picture::Picture;
use crate::work::{self, Limits};

type Fields<'py> = Bound<'py, PyDict>;

#[pyfunction]
pub fn review<'py>(
    py: Python<'py>,
    file: &[u8],
    effort: f64,
    limits: Limits,
) -> PyResult<Fields<'py>> {
    let replay = Replay::read(file).map_err(error)?;
    review_fields(py, &work::run(py, limits, move |control| replay.review_with(effort, &control))?)
}

/// Reads every file before it reviews any, so that a bad one is named at once.
#[pyfunction]
pub fn review_all(
    py: Python<'_>,
    files: Vec<(String, Vec<u8>)>,
    effort: f64,
    limits: Limits,
) -> PyResult<Fields<'_>> {
    let read = |(name, file): (String, Vec<u8>)| match Replay::read(&file) {
        Ok(replay) => Ok((name, replay)),
        Err(fault) => Err(FaultError::new_err(format!("{name}: {}", fault.message()))),
    };
    let replays = files.into_iter().map(read).collect::<PyResult<Vec<_>>>()?;
    let games = work::run(py, limits, move |control| {
        let review =
            |(name, replay): (String, Replay)| Ok((name, replay.review_with(effort, &control)?));
        replays.into_par_iter().map(review).collect::<Result<Vec<_>, Error>>()
    })?;
    let reviews: Reviews = games.into_iter().collect();
    let (fields, games, totals) = (PyDict::new(py), PyDict::new(py), PyDict::new(py));
    for (name, review) in reviews.games() {
        games.set_item(name, review_fields(py, review)?)?;
    }
    for verdict in [Verdict::Won, Verdict::Luck, Verdict::Mistake, Verdict::Unfinished] {
        totals.set_item(verdict.to_string(), reviews.with_verdict(verdict))?;
    }
    fields.set_item("games", games)?;
    fields.set_item("totals", totals)?;
    fields.set_item("expected_losses", reviews.expected_losses())?;
    fields.set_item("_picture", Picture::new(reviews.to_string(), None))?;
    Ok(fields)
}

fn review_fields<'py>(py: Python<'py>, review: &Review) -> PyResult<Fields<'py>> {
    let (fields, replay, layout) = (PyDict::new(py), review.replay(), review.replay().layout());
    let guesses = review.guesses().iter().map(|guess| guess_fields(py, review, guess));
    fields.set_item("width", layout.board().width())?;
    fields.set_item("height", layout.board().height())?;
    fields.set_item("mines", layout.mines())?;
    fields.set_item("player", replay.player())?;
    fields.set_item("won", replay.state() == State::Won)?;
    fields.set_item("seconds", replay.seconds())?;
    fields.set_item("bbbv", layout.bbbv())?;
    fields.set_item("survival", review.survival())?;
    fields.set_item("verdict", review.verdict().to_string())?;
    fields.set_item("guesses", guesses.collect::<PyResult<Vec<_>>>()?)?;
    fields.set_item("_picture", Picture::new(review.to_string(), None))?;
    Ok(fields)
}

fn guess_fields<'py>(py: Python<'py>, review: &Review, guess: &Guess) -> PyResult<Fields<'py>> {
    let fields = PyDict::new(py);
    fields.set_item("cell", guess.cell)?;
    fields.set_item("seconds", guess.seconds)?;
    fields.set_item("mine_probability", guess.mine_probability)?;
    fields.set_item("needless", guess.needless)?;
    fields.set_item("best", guess.best)?;
    fields.set_item("clues", &guess.clues)?;
    fields.set_item("uses_total", guess.uses_total)?;
    fields.set_item("win_chance_lost", convert::figure(py, &guess.win_chance_lost)?)?;
    fields.set_item("mistake", guess.mistake)?;
    fields.set_item("comment", review.comment(guess))?;
    Ok(fields)
}

/// Which board to deal.
#[derive(FromPyObject)]
pub struct Deal {
    board: String,
    no_guess: bool,
    start: Option<(usize, usize)>,
    first_click: String,
    seed: u64,
    number: u64,
}

#[pyfunction]
pub fn generate(py: Python<'_>, deal: Deal, limits: Limits) -> PyResult<Fields<'_>> {
    let puzzle = work::run(py, limits, move |control| {
        let generator = Generator::new(deal.board.parse()?).no_guess(deal.no_guess).seed(deal.seed);
        let generator = generator.first_click(deal.first_click.parse()?);
        deal.start.map_or(generator, |cell| generator.start(cell)).generate(deal.number, &control)
    })?;
    let (fields, layout) = (PyDict::new(py), puzzle.layout());
    fields.set_item("width", layout.board().width())?;
    fields.set_item("height", layout.board().height())?;
    fields.set_item("mines", layout.mines())?;
    fields.set_item("start", puzzle.start())?;
    fields.set_item("uniform", puzzle.is_uniform())?;
    fields.set_item("bbbv", layout.bbbv())?;
    fields.set_item("_mbf", layout.to_mbf().ok())?;
    fields.set_item("_picture", Picture::new(puzzle.to_string(), None))?;
    Ok(fields)
}
