//! The bundled models.

use std::fs;
use std::path::{Path, PathBuf};

use dashu_ratio::RBig;
use oddsmith_core::{Control, Figure, Value};
use oddsmith_lang::solution::{Mode, Output, Question};
use serde_json::Value as Json;

use crate::agreement::figures;

/// Every `.odds` file under `examples/`, by name.
fn models() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");
    let themes = fs::read_dir(root).unwrap().map(|theme| theme.unwrap().path());
    let files =
        themes.filter(|theme| theme.is_dir()).flat_map(|theme| fs::read_dir(theme).unwrap());
    let mut models: Vec<PathBuf> = files.map(|file| file.unwrap().path()).collect();
    models.retain(|path| path.extension().is_some_and(|extension| extension == "odds"));
    models.sort();
    assert!(models.len() >= 30);
    models
}

#[test]
fn every_example_checks_without_a_warning() {
    for path in models() {
        let source = fs::read_to_string(&path).unwrap();
        let said =
            oddsmith_lang::check(&source, &[]).map_or_else(|errors| errors, |ok| ok.warnings);
        if let Some(first) = said.first() {
            panic!("{}", first.render(&source, &path.to_string_lossy(), false));
        }
    }
}

/// Holds each example to the figures in `answers/`, which were worked out by other means.
fn check_answers(small: bool) {
    let answers = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/lang/answers");
    let mut runs = 0;
    for path in models() {
        let file = answers.join(path.file_name().unwrap()).with_extension("json");
        let Ok(known) = fs::read_to_string(file) else { continue };
        let known: Json = serde_json::from_str(&known).unwrap();
        for run in known["runs"].as_array().unwrap().iter().filter(|run| run["small"] == small) {
            println!("{} with {}", path.display(), run["set"]);
            check_run(&fs::read_to_string(&path).unwrap(), run);
            runs += 1;
        }
    }
    assert!(runs >= 20);
}

fn check_run(source: &str, run: &Json) {
    let settings = run["set"].as_object().unwrap().iter();
    let settings: Vec<_> =
        settings.map(|(name, value)| (name.clone(), value.to_string())).collect();
    let program = crate::checked(source, &settings);
    let mode = if run["mode"] == "exact" { Mode::Exact } else { Mode::Float };
    for (index, name) in program.outputs.iter().enumerate() {
        let expected = run["expect"].as_array().unwrap().iter();
        let expected: Vec<&Json> = expected.filter(|each| each["output"] == **name).collect();
        if expected.is_empty() {
            continue;
        }
        let summary = run["small"] == false && expected.iter().all(|each| each["stat"].is_string());
        let question = Question { mode, output: Some(index), summary, ..Question::default() };
        let solution = oddsmith_lang::solve(&program, &question, &Control::default()).unwrap();
        expected.iter().for_each(|expected| check_figure(&solution.outputs[0], expected));
    }
}

fn check_figure(output: &Output, expected: &Json) {
    let impossible = Figure::Exact(RBig::ZERO);
    let figure = match expected["stat"].as_str() {
        Some("mean") => output.mean.as_ref().unwrap(),
        Some("variance") => output.variance.as_ref().unwrap(),
        Some(_) => &output.endless,
        None => {
            let listed =
                output.outcomes.iter().find(|(value, _)| json(value) == expected["outcome"]);
            listed.map_or(&impossible, |(_, chance)| chance)
        }
    };
    if let Some(exact) = expected["exact"].as_str() {
        assert_eq!(*figure, Figure::Exact(exact.parse().unwrap()), "{expected}");
    } else {
        let [value, slack] = ["value", "tolerance"].map(|key| expected[key].as_f64().unwrap());
        let (low, high) = figures::bounds(figure);
        let near = (figures::value(figure) - value).abs() <= slack;
        assert!(near && low - slack <= value && value <= high + slack, "{figure:?} for {expected}");
    }
}

fn json(value: &Value) -> Json {
    match value {
        Value::Number(number) => number.as_whole().into(),
        Value::Bool(truth) => (*truth).into(),
        Value::Label(text) => text.as_str().into(),
        Value::Tuple(items) | Value::List(items) | Value::Bag(items) => {
            items.iter().map(json).collect()
        }
        other => other.to_string().into(),
    }
}

#[test]
fn small_runs_give_the_known_answers() {
    check_answers(true);
}

#[test]
fn full_runs_give_the_known_answers() {
    check_answers(false);
}

#[test]
fn every_model_in_the_reference_runs() {
    let page = include_str!("../../../../docs/language.md");
    let models: Vec<&str> =
        page.split("```odds").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(models.len() >= 10);
    for source in models {
        let checked = oddsmith_lang::check(source, &[]).unwrap();
        assert_eq!(checked.warnings, []);
        let solution =
            oddsmith_lang::solve(&checked.program, &Question::default(), &Control::default());
        assert_eq!(solution.unwrap().mode, Mode::Exact, "{source}");
    }
}
