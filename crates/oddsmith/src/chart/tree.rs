//! A probability tree, a line for each branch.

use super::Chart;
use crate::text::{for_markup, shortened};

pub(crate) struct Branch {
    pub(crate) depth: usize,
    /// What joins it to the others in a terminal.
    pub(crate) rails: String,
    pub(crate) text: String,
}

/// Each branch follows the one that it grows from.
pub(crate) fn tree(branches: &[Branch]) -> Chart {
    let (mut chart, mut trunks) = (Chart { body: String::new(), height: 8.0 }, Vec::new());
    for branch in branches {
        chart.height += 22.0;
        let (x, y, text) =
            (24 + 22 * branch.depth, chart.height, for_markup(&shortened(&branch.text, 100)));
        trunks.truncate(branch.depth);
        if let Some(top) = trunks.last() {
            chart.body += &format!(
                "<path d=\"M{} {top}V{}h12\" fill=\"none\" stroke=\"#0072b2\"/>\n",
                x - 16,
                y - 4.0
            );
        }
        chart.body += &format!("<text x=\"{x}\" y=\"{y}\">{text}</text>\n");
        trunks.push(y + 5.0);
    }
    chart.height += 16.0;
    chart
}
