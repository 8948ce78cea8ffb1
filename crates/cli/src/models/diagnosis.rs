//! What is said of a model that was stopped, or ran into a limit.

use oddsmith::{Control, Error, ErrorKind, Model, Options, Output};

use crate::failure::in_flags;
use crate::session::Session;

/// Of the steps of play, how many are shown to tell how fast the states grow.
const STEPS_SHOWN: usize = 4;
/// With fewer states than this, they are not what makes the model slow.
const MANY: u64 = 1_000;

pub fn tell(
    model: &Model,
    settings: &[(String, String)],
    options: &Options,
    error: &Error,
    session: &Session,
) {
    let is_about_size = error.kind() == ErrorKind::Cancelled
        || !error.remedies().is_empty()
        || error.message().contains("state");
    let model =
        settings.iter().try_fold(model.clone(), |model, (name, value)| model.set(name, value));
    let (true, Ok(model)) = (is_about_size, model) else { return };
    let found = model.diagnose(&options.clone().control(
        Control::new().max_memory(session.common.max_memory).measured_by(crate::memory::soon_held),
    ));
    let mut lines = Vec::new();
    if let Some((place, text)) = found.busiest.filter(|_| {
        found.growth.iter().chain(found.variables.iter().map(|variable| &variable.1)).sum::<u64>()
            > MANY
            || !found.variables.is_empty()
    }) {
        lines.push(format!("most states arise at line {}: {text}", place.line));
        let variables: Vec<_> = found
            .variables
            .iter()
            .take(4)
            .map(|(name, values)| format!("`{name}` ({values} values so far)"))
            .collect();
        lines.extend(
            (!variables.is_empty()).then(|| format!("they differ in {}", variables.join(", "))),
        );
    }
    let steps = found.growth.len();
    if steps >= STEPS_SHOWN {
        let shown = (1..=STEPS_SHOWN).map(|part| steps * part / STEPS_SHOWN);
        let growth: Vec<_> = shown
            .map(|step| format!("{} after {step}", found.growth[..step].iter().sum::<u64>()))
            .collect();
        lines.push(format!("their number grows so: {} steps", growth.join(", ")));
    }
    if let Some(answer) = &found.estimate
        && let oddsmith::Mode::Simulate { plays, .. } = answer.mode()
    {
        let strategy = if answer.best_play().is_some() {
            ", with a rough strategy and not best play"
        } else {
            ""
        };
        lines.extend(answer.outputs().iter().take(4).filter_map(|output| {
            Some(format!("an estimate from {plays} plays{strategy}: {}", estimate(output)?))
        }));
    }
    let remedies: Vec<_> = found.remedies.into_iter().map(in_flags).collect();
    lines.extend(
        (!remedies.is_empty() && error.kind() == ErrorKind::Cancelled)
            .then(|| format!("to get an answer, {}", remedies.join("; or "))),
    );
    lines.iter().for_each(|line| {
        session.note(&format!("note: {}", line.replace(char::is_control, "\u{fffd}")))
    });
}

fn estimate(output: &Output) -> Option<String> {
    if let Some((mean, error)) = output.mean().zip(output.standard_error()) {
        return Some(format!(
            "`{}` has a mean of about {} (standard error {error:.2e})",
            output.name(),
            mean.decimal(4)
        ));
    }
    let (value, chance) =
        output.outcomes().iter().max_by(|a, b| a.1.to_f64().total_cmp(&b.1.to_f64()))?;
    Some(format!(
        "`{}` is most often {:.60}, in about {}",
        output.name(),
        value.to_string(),
        chance.percent(1)
    ))
}
