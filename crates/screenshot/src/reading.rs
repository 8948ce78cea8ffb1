//! From the looks of the cells to a position that the rules allow.

use oddsmith_mines::{Cell, Point, Position, Shape};

use crate::glyphs::{self, Bitmap, Glyph, likeness};
use crate::grid::Grid;
use crate::picture::{length, minus, quantile};
use crate::tiles::Tile;

/// How like its shape a digit is, at least, and how near a second shape comes to be a rival.
const LEGIBLE: f32 = 0.5;
const RIVAL: f32 = 0.07;
const MOST_READINGS: usize = 256;

/// What is in doubt, or nothing if this is no board at all.
type Doubt = Option<String>;

/// Marks that look alike.
struct Kind {
    cells: Vec<usize>,
    ranked: Vec<(Glyph, f32)>,
    is_digit: bool,
}

struct Board<'a> {
    tiles: &'a [Tile],
    size: [usize; 2],
}

/// The cells, and where the flags are.
pub fn read(tiles: &[Tile], grid: &Grid) -> Result<(Vec<Cell>, Vec<Point>), Doubt> {
    let (board, mut kinds) = (Board { tiles, size: grid.size }, kinds(tiles));
    let regions = board.blank_regions();
    let digits = |kinds: &[Kind]| -> Vec<usize> {
        kinds.iter().filter(|kind| kind.is_digit).flat_map(|kind| kind.cells.clone()).collect()
    };
    let numbers = board.with_numbers(&kinds, &vec![0; kinds.len()]);
    if digits(&kinds).is_empty() || kinds.len() > 12 + tiles.len() / 20 {
        return Err(None);
    }
    // A region is surely covered if the numbers beside it have nowhere else for their mines.
    let is_needed = |region: &&Vec<usize>| {
        let mut inside = vec![false; tiles.len()];
        region.iter().for_each(|&cell| inside[cell] = true);
        let starved = |&cell: &usize| matches!(numbers[cell], Cell::Opened(number) if board.around(cell).filter(|&other| !inside[other] && numbers[other] == Cell::Covered).count() < number.into());
        region.iter().any(|&cell| board.around(cell).any(|other| starved(&other)))
    };
    let mut covered: Vec<usize> = regions.iter().filter(is_needed).flatten().copied().collect();
    if covered.is_empty() {
        covered = kinds
            .iter()
            .filter(|kind| kind.is_flag(tiles))
            .flat_map(|kind| kind.cells.clone())
            .collect();
    }
    let opened = digits(&kinds);
    let gap = quantile(sample(&covered).map(|cell| board.distance(cell, &opened)), 0.5);
    if covered.is_empty() || gap < 4.0 {
        return Err(Some("covered and opened cells look alike in this picture".into()));
    }
    let looks_covered = |cell: usize| {
        let (to_covered, to_opened) =
            (board.distance(cell, &covered), board.distance(cell, &opened));
        (to_covered < 0.6 * to_opened)
            .then_some(true)
            .or((to_opened < 0.8 * to_covered).then_some(false))
    };
    let verdict = |cells: &[usize]| {
        let votes: Vec<bool> = cells.iter().filter_map(|&cell| looks_covered(cell)).collect();
        [true, false]
            .into_iter()
            .find(|&side| 4 * votes.iter().filter(|&&vote| vote == side).count() > 3 * votes.len())
    };
    let (mut flags, mut hidden) = (Vec::new(), Vec::<usize>::new());
    for kind in &mut kinds {
        let is_mine = kind.ranked[0].0 == Glyph::Other && kind.ranked[0].1 >= 0.65;
        match verdict(&kind.cells) {
            Some(true) if kind.is_digit && kind.ranked[0].1 > 0.8 => {
                return Err(board.doubt("whether these are numbers or flags", &kind.cells));
            }
            Some(true) => kind.is_digit = false,
            _ if kind.is_digit || is_mine => continue,
            None if kind.is_flag(tiles) => {}
            _ => hidden.extend(&kind.cells),
        }
        flags.extend(
            kind.cells
                .iter()
                .filter(|cell| kind.is_flag(tiles) && !hidden.contains(cell))
                .map(|&cell| board.point(cell)),
        );
    }
    // A game opens all around a 0, so the blank cells of one region are all of one sort.
    let mut zeros = Vec::new();
    for region in &regions {
        match verdict(region) {
            Some(false) => zeros.extend(region),
            None if !is_needed(&region) => {
                return Err(board.doubt("whether these are covered", region));
            }
            _ => {}
        }
    }
    // Under a pointer or the like, a cell with only opened ones around it is a 0.
    let is_open = |cell: usize| {
        zeros.contains(&cell)
            || kinds.iter().any(|kind| kind.is_digit && kind.cells.contains(&cell))
    };
    if !hidden.iter().all(|&cell| {
        board.around(cell).all(is_open) && board.around(cell).any(|other| zeros.contains(&other))
    }) {
        return Err(board.doubt("what the marks on these are", &hidden));
    }
    zeros.extend(hidden);
    flags.sort_by_key(|&(x, y)| (y, x));
    Ok((board.only_fit(&kinds, &zeros)?, flags))
}

fn kinds(tiles: &[Tile]) -> Vec<Kind> {
    let mark = |cell: usize| tiles[cell].mark.as_ref();
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for (cell, own) in (0..tiles.len()).filter_map(|cell| Some((cell, mark(cell)?))) {
        let fit = |group: &Vec<usize>| {
            let alike = group.iter().take(4).filter_map(|&other| mark(other)).filter(|other| {
                length(minus(own.ink, other.ink)) < 60.0 && (own.aspect - other.aspect).abs() < 0.2
            });
            alike
                .map(
                    |other| {
                        if own.aspect < 0.36 { 1.0 } else { likeness(&own.bitmap, &other.bitmap) }
                    },
                )
                .fold(0.0, f32::max)
        };
        match groups.iter_mut().map(|group| (fit(group), group)).max_by(|a, b| a.0.total_cmp(&b.0))
        {
            Some((0.84.., group)) => group.push(cell),
            _ => groups.push(vec![cell]),
        }
    }
    let kind = |cells: Vec<usize>| {
        let marks = || cells.iter().filter_map(|&cell| mark(cell));
        let bitmap: Bitmap = std::array::from_fn(|at| marks().map(|mark| mark.bitmap[at]).sum());
        let ranked = glyphs::ranked(&bitmap, quantile(marks().map(|mark| mark.aspect), 0.5));
        let is_digit = matches!(ranked[0], (Glyph::Digit(_), LEGIBLE..))
            && 2 * marks().filter(|mark| mark.is_motley).count() < cells.len();
        Kind { cells, ranked, is_digit }
    };
    groups.into_iter().map(kind).collect()
}

impl Kind {
    fn is_flag(&self, tiles: &[Tile]) -> bool {
        self.ranked[0].0 == Glyph::Flag
            || tiles[self.cells[0]].mark.as_ref().is_some_and(|mark| mark.is_motley)
    }

    /// The numbers that it may be, likeliest first.
    fn numbers(&self) -> Vec<u8> {
        let rivals =
            self.ranked.iter().filter(|score| self.is_digit && score.1 >= self.ranked[0].1 - RIVAL);
        rivals
            .filter_map(
                |score| if let Glyph::Digit(number) = score.0 { Some(number) } else { None },
            )
            .collect()
    }
}

/// Enough of the cells to stand for all.
fn sample(cells: &[usize]) -> impl Iterator<Item = usize> {
    cells.iter().copied().step_by(1 + cells.len() / 100)
}

impl Board<'_> {
    fn point(&self, cell: usize) -> Point {
        (cell % self.size[0], cell / self.size[0])
    }

    fn around(&self, cell: usize) -> impl Iterator<Item = usize> {
        let near = |at: usize, size: usize| at.saturating_sub(1)..size.min(at + 2);
        let ((x, y), [width, height]) = (self.point(cell), self.size);
        near(y, height)
            .flat_map(move |y| near(x, width).map(move |x| y * width + x))
            .filter(move |&other| other != cell)
    }

    /// How far a cell's look is from those of the nearer of some others.
    fn distance(&self, cell: usize, others: &[usize]) -> f32 {
        quantile(sample(others).map(|other| self.tiles[cell].distance(&self.tiles[other])), 0.2)
    }

    /// The cells without marks, in sets that touch.
    fn blank_regions(&self) -> Vec<Vec<usize>> {
        let mut waiting: Vec<bool> = self.tiles.iter().map(|tile| tile.mark.is_none()).collect();
        let mut regions = Vec::new();
        for first in 0..waiting.len() {
            let (mut region, mut next) =
                (Vec::from_iter(std::mem::take(&mut waiting[first]).then_some(first)), 0);
            while let Some(&cell) = region.get(next) {
                next += 1;
                region
                    .extend(self.around(cell).filter(|&other| std::mem::take(&mut waiting[other])));
            }
            regions.extend((!region.is_empty()).then_some(region));
        }
        regions
    }

    /// Every cell but the digits is covered. Each kind is the number of this rank among those it may be.
    fn with_numbers(&self, kinds: &[Kind], ranks: &[usize]) -> Vec<Cell> {
        let mut cells = vec![Cell::Covered; self.tiles.len()];
        for (kind, number) in kinds
            .iter()
            .zip(ranks)
            .filter_map(|(kind, &rank)| Some((kind, *kind.numbers().get(rank)?)))
        {
            kind.cells.iter().for_each(|&cell| cells[cell] = Cell::Opened(number));
        }
        cells
    }

    /// The one way to read the digits that the rules allow.
    fn only_fit(&self, kinds: &[Kind], zeros: &[usize]) -> Result<Vec<Cell>, Doubt> {
        let counts: Vec<usize> = kinds.iter().map(|kind| kind.numbers().len().max(1)).collect();
        let unsure: Vec<usize> = kinds
            .iter()
            .zip(&counts)
            .filter(|pair| *pair.1 > 1)
            .flat_map(|pair| pair.0.cells.clone())
            .collect();
        let readings = counts.iter().try_fold(1, |product, count| {
            Some(product * count).filter(|&product| product <= MOST_READINGS)
        });
        let shape = Shape::new(self.size[0], self.size[1], 0).map_err(|_| None)?;
        let reading = |mut index: usize| {
            let ranks: Vec<usize> =
                counts.iter().map(|count| (index % count, index /= count).0).collect();
            let mut position = Position { shape, cells: self.with_numbers(kinds, &ranks) };
            zeros.iter().for_each(|&cell| position.cells[cell] = Cell::Opened(0));
            position.with_any_total().is_ok_and(|padded| padded.fits()).then_some(position.cells)
        };
        let mut fits = (0..readings
            .ok_or_else(|| self.doubt("which numbers these are", &unsure))?)
            .filter_map(reading);
        match (fits.next(), fits.next()) {
            (Some(cells), None) => Ok(cells),
            (Some(first), Some(second)) => Err(self.doubt(
                "which numbers these are",
                &(0..first.len()).filter(|&cell| first[cell] != second[cell]).collect::<Vec<_>>(),
            )),
            _ => Err(Some(format!(
                "the picture seems to hold a {}x{} board, but no layout fits what was read of it",
                self.size[0], self.size[1]
            ))),
        }
    }

    fn doubt(&self, what: &str, cells: &[usize]) -> Doubt {
        let named: Vec<String> = cells
            .iter()
            .take(8)
            .map(|&cell| self.point(cell))
            .map(|(x, y)| format!("{x},{y}"))
            .collect();
        let more = if cells.len() > named.len() { " and more" } else { "" };
        Some(format!(
            "on the {}x{} board in this picture, some cells are in doubt; it is not clear {what}: {}{more}",
            self.size[0],
            self.size[1],
            named.join(" ")
        ))
    }
}
