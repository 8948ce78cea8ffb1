//! The exact best win rate of a small or nearly full board.

use oddsmith_core::{Control, Stop};

use crate::player::endgame::{Endgame, MAX_CELLS, for_each_subset};
use crate::{Fault, FirstClick, Point, Shape};

const MAX_LAYOUTS: u64 = 2_000_000;

/// Best play from `first_click` wins `wins` of the `layouts` that can be dealt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Optimum {
    pub wins: u64,
    pub layouts: u64,
    pub first_click: Point,
}

pub fn optimal(shape: Shape, rule: FirstClick, control: &Control) -> Result<Optimum, Fault> {
    rule.spared(shape, shape.cell((0, 0)))?;
    let too_large = |what: String| {
        Stop::limit(
            format!("{shape} is too large to solve exactly: {what}"),
            "estimate it with `mines play`",
        )
    };
    if shape.area() > MAX_CELLS {
        return Err(too_large(format!("the limit is {MAX_CELLS} cells")).into());
    }
    let mut best =
        Optimum { wins: u64::from(shape.mines == shape.area()), layouts: 1, first_click: (0, 0) };
    let (cells, starts) = (shape.cells().collect::<Vec<usize>>(), distinct_starts(shape));
    let mut endgame = Endgame::default();
    for (done, &point) in starts.iter().enumerate() {
        let Ok(spared) = rule.spared(shape, shape.cell(point)) else { continue };
        let free = cells.len() - spared.len();
        let count = choose(free, shape.mines)
            .ok_or_else(|| too_large("the limit is 2,000,000 layouts".into()))?;
        control.allow(count * (2 * cells.len() as u64 + 64))?;
        let mut layouts = Vec::with_capacity(count as usize);
        let gaps: Vec<usize> =
            (0..cells.len()).filter(|&index| spared.contains(&cells[index])).collect();
        for_each_subset(free, shape.mines, &mut |mines| {
            layouts.push(gaps.iter().fold(mines, |mines, gap| mines + (mines >> gap << gap)));
        });
        endgame.load(shape, &cells, &layouts);
        let (index, floor) =
            (point.1 * shape.width + point.0, (best.wins * count / best.layouts) as u32);
        let mut work = 3_000_000 + 20 * count as i64;
        let wins = loop {
            control.tick("first clicks", done as u64, Some(starts.len() as u64))?;
            control.allow(endgame.memory())?;
            match endgame.wins_from(index, floor, work) {
                Ok(wins) => break wins,
                Err(_) => work += work / 64,
            }
        };
        if let Some(wins) = wins {
            best = Optimum { wins: wins.into(), layouts: count, first_click: point };
        }
    }
    Ok(best)
}

/// One cell of each set of mirror images, the likely best first, since it cuts the other searches short.
fn distinct_starts(shape: Shape) -> Vec<Point> {
    let row = |y: usize| (0..shape.width.div_ceil(2)).map(move |x| (x, y));
    let quarter = (0..shape.height.div_ceil(2)).flat_map(row);
    let mut starts: Vec<Point> =
        quarter.filter(|(x, y)| shape.width != shape.height || y <= x).collect();
    if shape.density() > 0.75 {
        starts.reverse();
    }
    starts
}

/// The binomial coefficient, unless it is past the limit.
fn choose(n: usize, k: usize) -> Option<u64> {
    (0..k.min(n - k) as u64).try_fold(1, |ways, taken| {
        Some(ways * (n as u64 - taken) / (taken + 1)).filter(|&w| w <= MAX_LAYOUTS)
    })
}
