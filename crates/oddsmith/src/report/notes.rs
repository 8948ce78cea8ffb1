//! What is said under a table or chart about how far its figures can be trusted.

use super::{Report, occurs, shows_mean};
use crate::{Figure, Mode, Output, text};

impl Report<'_> {
    /// How the figures were worked out.
    pub(super) fn method(&self) -> String {
        let modes = || self.answers.iter().map(|answer| answer.mode());
        let outputs = || self.answers.iter().flat_map(|answer| answer.outputs());
        let unlisted = outputs().any(|output| occurs(output.rest(), output));
        let bounded =
            outputs().flat_map(Output::outcomes).any(|(_, chance)| chance.exact().is_none());
        match modes().find(|mode| *mode != Mode::Exact) {
            None if unlisted && bounded => "Within bounds, since the rest is not explored.".into(),
            None if unlisted => "Exact, but for the rest, which is not listed.".to_string(),
            None => "Exact.".into(),
            Some(Mode::Modulo(prime)) => format!("Modulo {prime}."),
            Some(Mode::Simulate { plays, seed }) => {
                let mut text = format!(
                    "Simulated: {} plays, seed {seed}; ± is a 95% interval.",
                    text::grouped(plays)
                );
                if let [answer] = self.answers[..]
                    && let Some(counts) = &answer.first().counts
                    && counts.discarded > 0
                {
                    text += &format!(" `observe` discarded {}.", text::grouped(counts.discarded));
                }
                text + if unlisted { " The rest were cut short." } else { "" }
            }
            Some(_) => {
                "In floats with guaranteed bounds: ± marks any that reach the digits shown.".into()
            }
        }
    }

    /// What could make the figures answer another question than the one meant.
    pub(super) fn cautions(&self) -> impl Iterator<Item = String> {
        let outputs = || self.answers.iter().flat_map(|answer| answer.outputs());
        let partial = |simulated: bool| {
            outputs().any(|output| {
                output.counts.is_some() == simulated
                    && shows_mean(output)
                    && output.mean().is_some_and(Figure::is_partial)
            })
        };
        let all = [
            (
                partial(false),
                "A partial figure covers only the listed outcomes; the true one may be far off.",
            ),
            (
                partial(true),
                "A partial figure has no interval, since a rare large outcome may not have come up.",
            ),
            (
                self.answers.iter().any(|answer| answer.has_opponent()),
                "Both players see every roll and every earlier choice: nothing is hidden or simultaneous.",
            ),
        ];
        all.into_iter().filter(|(applies, _)| *applies).map(|(_, caution)| caution.into())
    }
}
