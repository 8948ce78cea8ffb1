//! Bars and lines.

use super::axis::Axis;
use super::canvas::{Canvas, Chart, colour, dashes};
use super::{Frame, Gaps};
use crate::Figure;

/// Past this many points, dots would hide the line.
const MOST_DOTS: usize = 60;

pub(crate) struct Line {
    pub(crate) name: String,
    /// In order of x.
    pub(crate) points: Vec<Point>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Point {
    pub(crate) x: f64,
    pub(crate) y: f64,
    /// The bounds of y, drawn as a band.
    pub(crate) band: Option<(f64, f64)>,
    /// The true y may be far off, so it is drawn hollow.
    pub(crate) partial: bool,
}

impl Point {
    pub(crate) fn new(x: f64, y: f64) -> Point {
        Point { x, y, band: None, partial: false }
    }

    /// A figure with its bounds, if they are wide enough to see.
    pub(crate) fn of(x: f64, figure: &Figure) -> Point {
        let y = figure.to_f64();
        let bounds = figure.exact().is_none().then(|| figure.bounds()).flatten();
        let band = bounds.filter(|(low, high)| high - low > 1e-6 * y.abs());
        Point { x, y, band, partial: figure.is_partial() }
    }

    /// The heights that an axis must have room for.
    fn reach(&self) -> [f64; 3] {
        self.band.map_or([self.y; 3], |(low, high)| [self.y, low, high])
    }
}

/// A bar from each series for each category, whose index is a point's x. Bounds are whiskers.
pub(crate) fn bars(frame: &Frame, categories: &[String], series: &[Line]) -> Chart {
    let values = series.iter().flat_map(|one| &one.points).flat_map(Point::reach).chain([0.0]);
    let names: Vec<&str> = series.iter().map(|one| one.name.as_str()).collect();
    let (x, y) = (Axis::named(categories), Axis::around(values, frame.percent));
    let mut canvas = Canvas::new(frame, &names, x, y, 28.0);
    let slot = (canvas.right - canvas.left) / categories.len().max(1) as f64;
    let width = (slot * 0.82 / series.len() as f64).min(90.0);
    for (index, one) in series.iter().enumerate() {
        for point in &one.points {
            let x = canvas.x(point.x) + width * (index as f64 - series.len() as f64 / 2.0);
            if point.y.is_normal() {
                let (end, base) = (canvas.y(point.y), canvas.y(0.0));
                let paint = paint(point, colour(frame.style(index)));
                canvas.rect((x, end.min(base)), (width, (end - base).abs()), &paint);
            }
            let ends = point.band.map(|(low, high)| (canvas.y(low), canvas.y(high)));
            if let Some((bottom, top)) = ends.filter(|(bottom, top)| bottom - top >= 1.0) {
                let middle = x + width / 2.0;
                canvas.element(format!(
                    "<path d=\"M{middle:.1} {bottom:.1}V{top:.1}\" stroke=\"#24292f\"/>"
                ));
            }
        }
    }
    canvas.chart
}

/// Lines through points, each with the band of its bounds.
pub(crate) fn lines(frame: &Frame, lines: &[Line]) -> Chart {
    let drawn = |point: &&Point| point.y.is_finite() && (!frame.log || point.y > 0.0);
    let points = lines.iter().flat_map(|line| &line.points).filter(drawn);
    let ys = points.clone().flat_map(Point::reach);
    let y = match frame.log {
        true => Axis::logarithmic(ys, frame.percent),
        false => Axis::around(ys, frame.percent),
    };
    let x = match frame.x_names.is_empty() {
        true => Axis::across(points.map(|point| point.x)),
        false => Axis::named(&frame.x_names),
    };
    let names: Vec<&str> = lines.iter().map(|line| line.name.as_str()).collect();
    let mut canvas = Canvas::new(frame, &names, x, y, 28.0);
    for (index, line) in lines.iter().enumerate() {
        let points: Vec<&Point> = line.points.iter().filter(drawn).collect();
        draw_line(&mut canvas, frame.style(index), &points, frame.gaps);
    }
    canvas.chart
}

fn draw_line(canvas: &mut Canvas, style: usize, points: &[&Point], gaps: Gaps) {
    let widest = if gaps == Gaps::Slope { f64::INFINITY } else { widest_step(points) };
    let stretches: Vec<_> = points.chunk_by(|a, b| b.x - a.x <= widest).collect();
    for stretch in &stretches {
        draw_stretch(canvas, style, stretch, points.len() <= MOST_DOTS || stretch.len() == 1);
    }
    for pair in stretches.windows(2) {
        let (from, to) = (pair[0][pair[0].len() - 1], pair[1][0]);
        let corner = match gaps {
            Gaps::AsNext => (from.x, to.y),
            Gaps::AsLast => (to.x, from.y),
            Gaps::Slope | Gaps::Break => continue,
        };
        draw_path(canvas, style, [(from.x, from.y), corner, (to.x, to.y)].into_iter());
    }
}

/// The widest step between neighbours that is not a gap. The page's charts follow the same rule.
fn widest_step(points: &[&Point]) -> f64 {
    let mut steps: Vec<f64> = points.windows(2).map(|pair| pair[1].x - pair[0].x).collect();
    steps.sort_unstable_by(f64::total_cmp);
    match steps.len() {
        0 => 0.0,
        1..MOST_DOTS => 1.5 * steps[0],
        many => 3.0 * steps[many / 2],
    }
}

fn draw_path(canvas: &mut Canvas, style: usize, through: impl Iterator<Item = (f64, f64)>) {
    let (path, colour, dashes) = (corners(canvas, through), colour(style), dashes(style));
    canvas.element(format!(
        "<polyline points=\"{path}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"2\" \
         stroke-linejoin=\"round\" stroke-dasharray=\"{dashes}\"/>"
    ));
}

fn draw_stretch(canvas: &mut Canvas, style: usize, points: &[&Point], dotted: bool) {
    let colour = colour(style);
    if points.iter().any(|point| point.band.is_some()) {
        let upper = points.iter().map(|p| (p.x, p.band.map_or(p.y, |band| band.1)));
        let lower = points.iter().rev().map(|p| (p.x, p.band.map_or(p.y, |band| band.0)));
        let outline = corners(canvas, upper.chain(lower));
        canvas
            .element(format!("<polygon points=\"{outline}\" fill=\"{colour}\" opacity=\"0.2\"/>"));
    }
    draw_path(canvas, style, points.iter().map(|point| (point.x, point.y)));
    for point in points.iter().filter(|_| dotted) {
        let (x, y) = (canvas.x(point.x), canvas.y(point.y));
        let paint = paint(point, colour);
        canvas.element(format!("<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"3\" {paint}/>"));
    }
}

fn paint(point: &Point, colour: &str) -> String {
    match point.partial {
        true => format!("fill=\"#fff\" stroke=\"{colour}\""),
        false => format!("fill=\"{colour}\""),
    }
}

fn corners(canvas: &Canvas, points: impl Iterator<Item = (f64, f64)>) -> String {
    let mut corners: Vec<String> =
        points.map(|(x, y)| format!("{:.1},{:.1}", canvas.x(x), canvas.y(y))).collect();
    corners.dedup();
    corners.join(" ")
}
