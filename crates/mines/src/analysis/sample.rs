//! Estimates chances from sampled layouts. Independent runs give the error by their disagreement.

use std::sync::atomic::{AtomicU64, Ordering};

use oddsmith_core::{Control, Stop};
use rayon::prelude::*;

use super::gibbs::{Walk, WideRegion};
use super::{Analysis, Chance, Dealer, MINE, SAFE, SEA, class_of, unproved};
use crate::board::Board;
use crate::count::frontier::Frontier;
use crate::count::graph::{Builder, Failure, Graph};
use crate::count::order::Order;
use crate::count::weight::{Weight, Wide};
use crate::count::{Count, Survey};
use crate::random::Random;

const RUNS: u64 = 16;
/// The 97.5% point of Student's t for that many runs.
const STUDENT: f64 = 2.131;
/// By default, as many layouts as make about this many cells, within these bounds.
const DEFAULT_CELLS: u64 = 6_000_000;
const DEFAULT_SAMPLES: (u64, u64) = (160, 16_000);
/// Past this spread of totals, joining the narrow components for every run costs more than sampling them.
const JOINED_SPREAD: usize = 3_000;

/// One run's estimate for each class of cell, and how many layouts it rests on.
type Run = (Vec<f64>, u64);

pub fn analyse(
    board: &Board,
    mut survey: Survey,
    samples: Option<u64>,
    seed: u64,
    control: &Control,
) -> Result<Option<Analysis>, Stop> {
    if !survey.wide.is_empty() && survey.spread() > JOINED_SPREAD {
        let layers = survey.graphs.drain(..).flat_map(|graph| graph.layers);
        survey.wide.extend(layers.map(|layer| layer.group));
    }
    let mut analysis = Analysis::blank(board, &survey);
    let wide_cells = survey.wide_cells().count();
    let by_default =
        (DEFAULT_CELLS / wide_cells.max(1) as u64).clamp(DEFAULT_SAMPLES.0, DEFAULT_SAMPLES.1);
    let each = samples.unwrap_or(by_default).div_ceil(RUNS).max(1);
    let done = AtomicU64::new(0);
    let tick = |layouts: u64| {
        control.tick(
            "layouts",
            done.fetch_add(layouts, Ordering::Relaxed),
            Some(each.saturating_mul(RUNS)),
        )
    };
    let streams = (0..RUNS).into_par_iter().map(|run| Random::new(seed, run));
    let runs: Result<Vec<Run>, Stop> = if survey.wide.is_empty() {
        let Some(dealer) = Dealer::of_survey(board.clone(), survey, control)? else {
            return Ok(None);
        };
        find_proofs(&mut analysis, &dealer.count, control)?;
        streams.map(|random| draw_run(&dealer, &analysis, each, random, &tick)).collect()
    } else {
        let mines = board.mines_left() as usize;
        let totals = (mines.saturating_sub(wide_cells), mines);
        let Some(rest) = Count::new(survey.take_parts(), survey.sea, totals, false, control)?
        else {
            return Ok(None);
        };
        for &group in &survey.wide {
            analysis.chances[class_of(Some(group as usize))].value = 0.5;
        }
        find_proofs(&mut analysis, &rest, control)?;
        if !find_local_proofs(&mut analysis, board, control)? {
            return Ok(None);
        }
        let region = WideRegion::new(board, &survey, rest.join.root(), mines);
        streams.map(|random| walk_run(&region, &rest, &analysis, each, random, &tick)).collect()
    };
    combine(&mut analysis, &runs?);
    Ok(Some(analysis))
}

/// Gives the counted cells chances that are right as to what is proved.
fn find_proofs(
    analysis: &mut Analysis,
    count: &Count<Wide>,
    control: &Control,
) -> Result<(), Stop> {
    let any_total = vec![Wide::ONE; count.join.root().weights.len()];
    count.shares(any_total, control, |group, share| {
        analysis.chances[class_of(group)] = Chance::of(&share)
    })
}

/// Proves what windows of the board prove of the wide components. Returns whether every window fits.
fn find_local_proofs(
    analysis: &mut Analysis,
    board: &Board,
    control: &Control,
) -> Result<bool, Stop> {
    const SIDE: usize = 9;
    const STEP: usize = 4;
    let shape = board.shape;
    let (mut frontier, mut order) = (Frontier::default(), Order::default());
    let (mut builder, mut graph) = (Builder::default(), Graph::default());
    for top in (0..shape.height).step_by(STEP) {
        control.tick("rows", top as u64, Some(shape.height as u64))?;
        for left in (0..shape.width).step_by(STEP) {
            let row = |y| shape.cell((left, y))..shape.cell((shape.width.min(left + SIDE), y));
            let window = (top..shape.height.min(top + SIDE)).flat_map(row);
            frontier.rebuild(board, window.filter(|&cell| board.is_clue(cell)));
            order.rebuild(&frontier);
            match builder.build(&mut graph, &frontier, &order.groups, 100_000) {
                Err(Failure::Impossible) => return Ok(false),
                Err(_) => continue,
                Ok(()) => {}
            }
            for layer in &graph.layers {
                let always = |mines: u8| {
                    graph.edges[layer.edges.clone()].iter().all(|edge| edge.mines == mines)
                };
                let proved =
                    [(0, SAFE), (layer.size, MINE)].into_iter().find(|&(mines, _)| always(mines));
                for cell in frontier.groups[layer.group as usize].cells() {
                    analysis.classes[cell] =
                        proved.map_or(analysis.classes[cell], |(_, class)| class as u32);
                }
            }
        }
    }
    Ok(true)
}

/// A run of independent, exactly uniform layouts.
fn draw_run(
    dealer: &Dealer,
    analysis: &Analysis,
    layouts: u64,
    mut random: Random,
    tick: &impl Fn(u64) -> Result<(), Stop>,
) -> Result<Run, Stop> {
    let Survey { frontier, sea, .. } = &dealer.survey;
    let mut mines = vec![0.0; analysis.chances.len()];
    for _ in 0..layouts {
        let place = |cell: usize| mines[analysis.classes[cell] as usize] += 1.0;
        let at_sea = dealer.count.draw(frontier, &mut random, place);
        mines[SEA] += at_sea as f64 / (*sea).max(1) as f64;
        tick(1)?;
    }
    for (group, cells) in frontier.groups.iter().enumerate() {
        mines[class_of(Some(group))] /= cells.size() as f64;
    }
    Ok((mines.into_iter().map(|sum| sum / layouts as f64).collect(), layouts))
}

/// A run that walks among the layouts of the wide components, and counts the rest for the totals it met.
fn walk_run(
    region: &WideRegion,
    rest: &Count<Wide>,
    analysis: &Analysis,
    scans: u64,
    random: Random,
    tick: &impl Fn(u64) -> Result<(), Stop>,
) -> Result<Run, Stop> {
    let mut walk = Walk::start(region, random, &|| tick(0))?;
    let (root, frontier) = (rest.join.root(), &region.survey.frontier);
    let (mut means, mut seen) = (vec![0.0; analysis.chances.len()], vec![0; root.weights.len()]);
    let (mut layouts, mut scanned) = (0, 0);
    while scanned < scans || layouts == 0 {
        if scanned > scans + 1_000 {
            return Err(WideRegion::not_found());
        }
        walk.scan(&|| tick(0))?;
        if let Some(left) = walk.left_for_the_rest() {
            seen[left - root.least] += 1;
            layouts += 1;
            for cell in walk.mines() {
                let group = frontier.group_of[cell] as usize;
                means[class_of(Some(group))] += 1.0 / frontier.groups[group].size() as f64;
            }
        }
        scanned += 1;
        tick(1)?;
    }
    means.iter_mut().for_each(|mean| *mean /= layouts as f64);
    let weigh = |(&seen, ways): (&usize, &Wide)| {
        if seen == 0 { Wide::ZERO } else { Wide::ONE.scaled(seen, 1).over(*ways) }
    };
    let top = seen.iter().zip(&root.weights).map(weigh).collect();
    rest.shares(top, &Control::default(), |group, share| {
        means[class_of(group)] = Chance::of(&share).value
    })?;
    Ok((means, layouts))
}

fn combine(analysis: &mut Analysis, runs: &[Run]) {
    let samples: u64 = runs.iter().map(|run| run.1).sum();
    analysis.samples = Some(samples);
    for (class, chance) in
        analysis.chances.iter_mut().enumerate().filter(|(_, chance)| !chance.is_proved())
    {
        let weighed =
            runs.iter().map(|(means, layouts)| (means[class], *layouts as f64 / samples as f64));
        let mean: f64 = weighed.clone().map(|(value, share)| value * share).sum();
        let squares: f64 =
            weighed.map(|(value, share)| (value - mean) * share).map(|gap| gap * gap).sum();
        let error = STUDENT * (squares * RUNS as f64 / (RUNS - 1) as f64).sqrt();
        // The runs also agree about an event too rare for any to have met. Three sightings allow for it.
        let unseen = 3.0 / samples as f64;
        chance.value = unproved(mean);
        chance.error = (error * error + unseen * unseen).sqrt().min(1.0);
    }
}
