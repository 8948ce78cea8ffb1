//! The commands that solve models.

mod diagnosis;
mod examples;
mod flags;
mod watch;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use oddsmith::{Answer, Diagnostic, ErrorKind, Language, Model, Report, Sweep};

pub use examples::examples;
pub use flags::Flags;
pub use watch::watch;

use crate::args::Style;
use crate::failure::Failure;
use crate::session::Session;
use crate::terminal::takes_colour;
use crate::{files, memory};

pub fn run(paths: &[PathBuf], flags: &Flags, session: &Session) -> Result<(), Failure> {
    let load = |path: &PathBuf| {
        let name = files::name(path);
        let language = flags.language.unwrap_or(Language::of_file(&name));
        let mut text = read(path)?;
        if language == Language::Odds && path != Path::new("-") {
            text = Model::with_imports(path, &text, |path| {
                files::read_text(path).map_err(|failure| failure.message())
            })?;
        }
        Ok(Model::in_language(language, &name, &text)?)
    };
    answer(paths.iter().map(load).collect::<Result<_, Failure>>()?, flags, session)
}

pub fn eval(texts: &[String], flags: &Flags, session: &Session) -> Result<(), Failure> {
    let mut names = BTreeSet::new();
    let load = |(index, text): (usize, &String)| {
        if (text.ends_with(".odds") || text.ends_with(".anydice")) && Path::new(text).is_file() {
            return Err(Failure::Usage(format!(
                "`eval` takes a model's text; for a file, use `oddsmith run {text}`"
            )));
        }
        let mut name = shortened(&text.split_whitespace().collect::<Vec<_>>().join(" "));
        if !names.insert(name.clone()) {
            name += &format!(" ({})", index + 1);
        }
        Ok(Model::in_language(flags.language.unwrap_or_default(), &name, text)?)
    };
    answer(texts.iter().enumerate().map(load).collect::<Result<_, _>>()?, flags, session)
}

/// Keeps both ends, since models to be compared often start alike.
fn shortened(name: &str) -> String {
    let letters: Vec<char> = name.chars().collect();
    match letters.len() {
        ..=48 => name.into(),
        length => letters[..20].iter().chain(&['…']).chain(&letters[length - 27..]).collect(),
    }
}

fn read(path: &Path) -> Result<String, Failure> {
    files::read_text(path).map_err(|failure| match (failure, path.to_str()) {
        (Failure::Usage(message), Some(name)) if name != "-" && !path.exists() => {
            let help = match examples::find(name) {
                Some(example) => format!(
                    "to run the example: oddsmith examples {} | oddsmith run -",
                    example.name
                ),
                None if Model::new(name).is_ok() => {
                    format!("to solve that text: oddsmith eval '{name}'")
                }
                None => return Failure::Usage(message),
            };
            Failure::Usage(format!("{message}\n  = help: {help}"))
        }
        (failure, _) => failure,
    })
}

pub fn answer(models: Vec<Model>, flags: &Flags, session: &Session) -> Result<(), Failure> {
    let start = Instant::now();
    let mut warned = BTreeSet::new();
    warn(models.iter().flat_map(Model::warnings), &mut warned, session);
    if flags.strategy.is_some() && !models.iter().any(Model::has_choices) {
        return Err(Failure::Usage("--strategy needs a model with a `choose` or `oppose`".into()));
    }
    let sweeps = flags.sweep.iter().map(|(name, values)| Sweep::parse(name, values));
    let sweeps = sweeps.collect::<Result<Vec<_>, _>>()?;
    let options = flags.options()?.control(session.control().measured_by(crate::memory::soon_held));
    let (models, mut answers, mut failed) =
        (with_settings(models, &flags.set)?, Vec::new(), Vec::new());
    if flags.emit.is_some() {
        return models.iter().try_for_each(|model| session.print(&model.optimised_ir(&options)?));
    }
    let is_last = !session.winds_down();
    session.wind_down_on_stop();
    for model in &models {
        for (settings, run) in model.sweep_each(&sweeps, &options)? {
            match run {
                Ok(answer) => answers.push(answer),
                Err(error) if error.kind() == ErrorKind::Usage => return Err(error.into()),
                Err(error) => failed.push((model, settings, error)),
            }
        }
    }
    let time = start.elapsed();
    let verdict = failed.first().map(|(model, settings, error)| {
        if is_last
            && matches!(error.kind(), ErrorKind::Limit | ErrorKind::Cancelled)
            && error.place().is_none()
        {
            diagnosis::tell(model, settings, &options, error, session);
        }
        error.clone()
    });
    if let Some(error) = verdict.as_ref().filter(|_| answers.is_empty() || sweeps.is_empty()) {
        return Err(error.clone().into());
    }

    let report = Report::new(&answers).across(sweeps.iter().map(|sweep| &sweep.param));
    let report = report.view(flags.view()).full(flags.full).log_scale(flags.log_scale);
    let report = report.hints(
        " --full lists every outcome.",
        "; --at NAME=VALUE finds one, and --strategy FILE.csv has them all",
    );
    let report =
        flags.digits.into_iter().fold(report, |report, digits| report.digits(digits.into()));
    let report =
        failed.iter().fold(report, |report, (_, settings, error)| report.failed(settings, error));
    // Files go first, as the reader of a pipe may leave early; if one fails, the answer still shows.
    let strategy = flags.strategy.as_ref().map(|path| session.write(path, report.strategy_csv()));
    let plot = session.plot(|| report.svg());
    warn(answers.iter().flat_map(Answer::warnings), &mut warned, session);
    session.print_as_is(&match session.common.format {
        Style::Table => report.colour(session.colour()).table(),
        Style::Markdown => report.markdown(),
        Style::Json => report.json(),
        Style::Csv => report.csv(),
    })?;
    if flags.stats {
        session.note(&stats(&answers, time));
    }
    let verdict = verdict.or_else(|| {
        answers
            .iter()
            .filter_map(|answer| answer.check().err())
            .min_by_key(|error| error.kind() == ErrorKind::Limit)
    });
    // Freeing a large answer takes time that the user would wait for.
    if is_last {
        std::mem::forget(answers);
    }
    strategy.unwrap_or(Ok(())).and(plot).and(verdict.map_or(Ok(()), |error| Err(error.into())))
}

/// Of several models, a setting goes to those that have its param.
fn with_settings(
    mut models: Vec<Model>,
    settings: &[(String, String)],
) -> Result<Vec<Model>, Failure> {
    for (name, value) in settings {
        let has = |model: &Model| model.params().iter().any(|param| param.name == *name);
        let unknown = !models.iter().any(has);
        for model in models.iter_mut().filter(|model| unknown || has(model)) {
            let table = value
                .strip_prefix('@')
                .and_then(|path| model.set_table(name, || files::read_text(Path::new(path))));
            *model = table.unwrap_or_else(|| Ok(model.set(name, value)?))?;
        }
    }
    Ok(models)
}

/// Says each thing once, however many runs find it.
fn warn<'a>(
    warnings: impl Iterator<Item = &'a Diagnostic>,
    said: &mut BTreeSet<String>,
    session: &Session,
) {
    for warning in warnings {
        let text = warning.render(takes_colour(&std::io::stderr()));
        if said.insert(text.clone()) {
            session.note(&text);
        }
    }
}

fn stats(answers: &[Answer], time: Duration) -> String {
    let all = || answers.iter().map(Answer::stats);
    let mut text = format!(
        "states       {}\ntransitions  {}\ntime         {:.3} s\nmemory       {:.1} MB\n",
        all().map(|stats| stats.states).sum::<u64>(),
        all().map(|stats| stats.transitions).sum::<u64>(),
        time.as_secs_f64(),
        memory::peak() as f64 / f64::from(1 << 20),
    );
    let mut passes: indexmap::IndexMap<&str, u64> = Default::default();
    all()
        .flat_map(|stats| &stats.passes)
        .for_each(|(name, count)| *passes.entry(name).or_default() += count);
    let passes: Vec<String> =
        passes.iter().map(|(name, count)| format!("{name} {count}")).collect();
    text += &format!(
        "passes       {}\n",
        if passes.is_empty() { "none".into() } else { passes.join(", ") }
    );
    let busiest = all().filter_map(|stats| Some((stats.busiest?, &stats.variables)));
    if let Some(((place, states), variables)) = busiest.max_by_key(|((_, states), _)| *states) {
        text += &format!("most states  {states}, at line {}\n", place.line);
        for (name, values) in variables {
            text += &format!("             `{name}` takes {values} values\n");
        }
    }
    text
}
