//! Plays games that are never lost, and turns each guess into lessons.
//!
//! A stuck position is worth what a look ahead finds. A position with safe cells is worth what the
//! network makes of the next stuck position, in a layout drawn at random.

use std::sync::Arc;

use oddsmith_mines::board::Board;
use oddsmith_mines::player::Mind;
use oddsmith_mines::player::exact::{self, Reach};
use oddsmith_mines::player::judge::Judge;
use oddsmith_mines::player::network::Network;
use oddsmith_mines::random::Random;
use oddsmith_mines::{FirstClick, Layout, Shape};

use crate::learner::Lesson;

const EXACT: Reach = Reach { layouts: 200, work: 20_000 };
const WIDTH: usize = 12;
/// How many of a position's guesses are played out.
const PLAYED_OUT: usize = 5;
/// A look ahead is far less noisy than one layout, and counts for more.
const STUCK_WEIGHT: f32 = 3.0;

pub struct SelfPlay {
    pub lessons: Vec<Lesson>,
    mind: Mind,
    scout: Mind,
    second: Judge,
}

impl SelfPlay {
    pub fn new(network: Arc<Network>) -> SelfPlay {
        let mind = Mind::with(None, network.clone());
        SelfPlay { lessons: Vec::new(), scout: mind.clone(), mind, second: Judge::new(network) }
    }

    /// Plays a game on a random board. For classic expert, returns its chance of having been won.
    pub fn game(&mut self, random: &mut Random) -> Option<f64> {
        let (shape, rule) = random_board(random);
        let first = shape.cell(if rule == FirstClick::Opening { (3, 3) } else { (0, 0) });
        let mut layout = Layout::deal(shape, &rule.spared(shape, first).ok()?, random);
        let mut board = Board::new(shape);
        board.mark(first, false);
        let mut survival = 1.0;
        while play_on(&mut self.mind, &mut board, &layout)? {
            let cell = self.learn_from(&board, random);
            let chain = self.mind.chain();
            survival *= 1.0 - chain.risk(cell).chance;
            while layout.mines[cell] {
                chain.redraw(&board, &mut layout, random);
            }
            board.mark(cell, false);
        }
        (shape.area() == 480 && shape.mines == 99 && rule == FirstClick::Safe).then_some(survival)
    }

    /// Records the lessons of a stuck position, and returns the guess to go on with.
    fn learn_from(&mut self, board: &Board, random: &mut Random) -> usize {
        let Mind { judges, exact, .. } = &mut self.mind;
        let judge = &mut judges[0];
        judge.prepare(board);
        let present = judge.features.clone();
        let solved = exact.endgame(board, &judge.chain, EXACT);
        let forced = exact::unavoidable(board, &judge.chain)
            .or_else(|| exact.sealed(board, &judge.chain, EXACT).map(|solved| solved.cell));
        let clicks = match forced {
            Some(cell) => vec![judge.value(board, cell)],
            None => judge.rank(board, if solved.is_some() { 3 } else { WIDTH }, 0.12),
        };
        let value =
            solved.map_or(clicks[0].value, |solved| solved.wins as f32 / solved.layouts as f32);
        self.lessons.push(Lesson::new(&present, 0, value, STUCK_WEIGHT));

        let mut layout = Layout::blank(board.shape);
        judge.chain.redraw(board, &mut layout, random);
        let mut others: Vec<usize> = clicks[1..].iter().map(|click| click.cell).collect();
        let count = others.len().min(PLAYED_OUT - 1);
        for &cell in [clicks[0].cell].iter().chain(random.choose(&mut others, count)) {
            if !layout.mines[cell] && (board.opened > 3 || random.below(3) == 0) {
                self.play_out(board, cell, &layout, random);
            }
        }
        let explore = solved.is_none() && random.below(8) == 0;
        let choice = clicks[if explore { random.below(clicks.len().min(4)) } else { 0 }].cell;
        solved.map_or(choice, |solved| solved.cell)
    }

    /// Records what comes of a guess in one layout, and of the first safe click after it.
    fn play_out(
        &mut self,
        board: &Board,
        cell: usize,
        layout: &Layout,
        random: &mut Random,
    ) -> Option<()> {
        let lane = |board: &Board, cell: usize| {
            Some((layout.number(cell) as i8 + board.need[cell]) as usize).filter(|&lane| lane < 8)
        };
        let mut next = board.clone();
        next.open(cell, layout.number(cell));
        let mut end = next.clone();
        let value = match play_on(&mut self.scout, &mut end, layout)? {
            false => 1.0,
            true if end.opened == next.opened => return None,
            true => {
                let judge = &mut self.scout.judges[0];
                judge.prepare(&end);
                judge.estimate()
            }
        };
        let judge = &mut self.mind.judges[0];
        judge.value(board, cell);
        self.lessons.push(Lesson::new(&judge.features, lane(board, cell)?, value, 1.0));

        if random.below(3) == 0 {
            let chain = &mut self.second.chain;
            chain.count(&next).ok()?;
            chain.link();
            let safe: Vec<usize> =
                next.unknown_cells().filter(|&c| chain.risk(c).proved == Some(false)).collect();
            let cell = *safe.get(random.below(safe.len()))?;
            self.second.features.prepare(&next, &self.second.chain);
            self.second.value(&next, cell);
            self.lessons.push(Lesson::new(&self.second.features, lane(&next, cell)?, value, 0.5));
        }
        Some(())
    }
}

/// Opens safe cells until there are none. Returns whether the game goes on.
fn play_on(mind: &mut Mind, board: &mut Board, layout: &Layout) -> Option<bool> {
    loop {
        layout.open_safe_cells(board);
        if board.is_won() {
            return Some(false);
        }
        mind.deduce(board).ok()?;
        if board.safe.is_empty() {
            return Some(true);
        }
    }
}

/// Mostly the standard boards, with enough others that the network is not lost on them.
fn random_board(random: &mut Random) -> (Shape, FirstClick) {
    let (width, height, mines) = match random.below(100) {
        0..60 => (30, 16, 99),
        60..75 => (16, 16, 40),
        75..88 => (9, 9, 10),
        _ => {
            let (width, height) = (6 + random.below(15), 6 + random.below(11));
            (width, height, ((width * height) as f64 * (0.12 + 0.18 * random.unit())) as usize)
        }
    };
    let rule = if random.below(4) == 0 { FirstClick::Opening } else { FirstClick::Safe };
    (Shape { width, height, mines }, rule)
}
