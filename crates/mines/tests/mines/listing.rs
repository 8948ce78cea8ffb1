//! A deliberately naive reference, and seeded positions to try it on.

use oddsmith_core::Control;
use oddsmith_mines::analysis::{Analysis, Method, Question};
use oddsmith_mines::random::Random;
use oddsmith_mines::{Cell, Fault, Layout, Point, Position, Shape};

pub fn analyse(position: &Position, method: Method) -> Result<Analysis, Fault> {
    Analysis::new(position, Question { method, ..Question::default() }, &Control::default())
}

pub fn parse(text: &str) -> Position {
    Position::parse(text, None, &Default::default()).unwrap().0
}

/// A set of cells has a bit for each, in reading order.
pub fn bit(shape: Shape, (x, y): Point) -> u64 {
    1 << (y * shape.width + x)
}

pub fn around(shape: Shape, (x, y): Point) -> u64 {
    let near = |at: usize, size: usize| at.saturating_sub(1)..size.min(at + 2);
    let cells = near(y, shape.height).flat_map(|y| near(x, shape.width).map(move |x| (x, y)));
    cells.filter(|&cell| cell != (x, y)).map(|cell| bit(shape, cell)).sum()
}

/// Every set of mines, of any size, that fits the flags and the chosen numbers.
pub fn arrangements(position: &Position, heeded: impl Fn(Point) -> bool) -> Vec<u64> {
    let shape = position.shape;
    let all = |wanted: Cell| -> u64 {
        position.points().filter(|point| point.1 == wanted).map(|point| bit(shape, point.0)).sum()
    };
    let (covered, flags) = (all(Cell::Covered), all(Cell::Flagged));
    let clue = |(point, cell)| match cell {
        Cell::Opened(number) if heeded(point) => Some((around(shape, point), u32::from(number))),
        _ => None,
    };
    let clues: Vec<(u64, u32)> = position.points().filter_map(clue).collect();
    let subsets =
        std::iter::successors(Some(covered), |&set| (set != 0).then(|| (set - 1) & covered));
    let fits =
        |mines: &u64| clues.iter().all(|&(cells, number)| (mines & cells).count_ones() == number);
    subsets.map(|set| set | flags).filter(fits).collect()
}

pub fn layouts(position: &Position) -> Vec<u64> {
    let mut all = arrangements(position, |_| true);
    all.retain(|mines| mines.count_ones() as usize == position.shape.mines);
    all
}

/// A random layout with the chosen safe cells opened.
pub fn revealed(
    shape: Shape,
    random: &mut Random,
    mut opened: impl FnMut(Point) -> bool,
) -> Position {
    let (layout, mut position) = (Layout::deal(shape, &[], random), Position::untouched(shape));
    for cell in shape.cells().filter(|&cell| !layout.mines[cell] && opened(shape.point(cell))) {
        position.set(shape.point(cell), Cell::Opened(layout.number(cell)));
    }
    position
}

/// A possible position with at most 15 covered cells.
pub fn small_position(random: &mut Random) -> Position {
    loop {
        let (width, height) = (1 + random.below(7), 1 + random.below(5));
        let shape = Shape { width, height, mines: random.below(width * height * 2 / 3 + 1) };
        let (mut coin, share) = (Random::new(random.bits(), 0), 0.7 * random.unit());
        let position = revealed(shape, random, |_| coin.unit() < share);
        if position.cells.iter().filter(|&&cell| cell == Cell::Covered).count() <= 15 {
            return position;
        }
    }
}

/// Clues on every other cell of every other row: the widest frontier there is.
pub fn lattice(shape: Shape, seed: u64) -> Position {
    let is_clue = |(x, y): Point| x % 2 == 1 && y % 2 == 1;
    let mut free: Vec<usize> = shape.cells().filter(|&cell| !is_clue(shape.point(cell))).collect();
    let (mut layout, mut position) = (Layout::blank(shape), Position::untouched(shape));
    Random::new(seed, 0)
        .choose(&mut free, shape.mines)
        .iter()
        .for_each(|&cell| layout.mines[cell] = true);
    for cell in shape.cells().filter(|&cell| is_clue(shape.point(cell))) {
        position.set(shape.point(cell), Cell::Opened(layout.number(cell)));
    }
    position
}

/// The most of `layouts` that can be won, by trying every click. `first` forces the first.
pub fn most_wins(shape: Shape, layouts: &[u64], opened: u64, first: Option<Point>) -> usize {
    if layouts.len() < 2 {
        return layouts.len();
    }
    let cells =
        shape.cells().map(|cell| shape.point(cell)).filter(|&cell| opened & bit(shape, cell) == 0);
    let is_safe = |cell: &Point| layouts.iter().all(|mines| mines & bit(shape, *cell) == 0);
    let wins = |cell: Point| {
        let showing = |number: u32| {
            let shows = |mines: &u64| {
                mines & bit(shape, cell) == 0
                    && (mines & around(shape, cell)).count_ones() == number
            };
            let left: Vec<u64> = layouts.iter().copied().filter(shows).collect();
            most_wins(shape, &left, opened | bit(shape, cell), None)
        };
        (0..=8).map(showing).sum::<usize>()
    };
    first
        .or(cells.clone().find(is_safe))
        .map_or_else(|| cells.clone().map(wins).max().unwrap(), wins)
}
