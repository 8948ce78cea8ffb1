//! The commands of each release still print what they did. See `released/README.md`.
//!
//! In a file of commands, a line `$ ARGUMENTS [< INPUT]` is followed by its output, or by
//! `status N` if it must fail.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value as Json;

use crate::BINARY;

#[test]
fn examples_have_their_answers() {
    check("0.1.0", "examples", 45);
}

#[test]
fn the_options_for_models_keep_their_output() {
    check("0.1.0", "models", 20);
}

#[test]
fn minesweeper_keeps_its_output() {
    check("0.1.0", "mines", 30);
}

#[test]
fn the_classics_keep_their_output() {
    check("0.1.0", "classics", 20);
}

#[test]
fn only_what_may_change_is_let_through() {
    let fits = |frozen: &str, found: &str| {
        compare(&frozen.parse().unwrap(), &found.parse().unwrap()).is_ok()
    };
    assert!(fits(r#"{"a": "*", "b": [1, "..."]}"#, r#"{"a": 0, "b": [1, 2], "new": 3}"#));
    assert!(fits("0.3", "0.30000000000000004") && !fits("0.3", "0.3000001"));
    assert!(!fits(r#"{"a": "*"}"#, "{}") && !fits("[1]", "[1, 2]") && !fits(r#"[1, "..."]"#, "[]"));
    assert!(!fits("4000000000000", "4000000000001") && !fits("1e-40", "0.0"));
}

fn check(release: &str, name: &str, fewest: usize) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../released").join(release);
    let text = fs::read_to_string(folder.join(format!("commands/{name}.txt"))).unwrap();
    let cases: Vec<_> = text.split("\n$ ").skip(1).filter_map(|one| one.split_once('\n')).collect();
    assert!(cases.len() >= fewest);
    let difference = |(command, frozen): (&str, &str)| {
        let read = if frozen.starts_with(['{', '[']) { json_lines } else { csv_rows };
        let compared = match run(&folder, command) {
            Ok(found) => compare(&read(frozen.trim_end()), &read(&found)),
            Err(failed) if failed.lines().next() == frozen.lines().next() => Ok(()),
            Err(failed) => Err(failed),
        };
        compared.err().map(|difference| format!("oddsmith {command}\n  {difference}"))
    };
    let differences: Vec<String> = cases.into_iter().filter_map(difference).collect();
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

/// The output, or else the status and the message.
fn run(folder: &Path, command: &str) -> Result<String, String> {
    let (arguments, input) = match command.split_once(" < ") {
        Some((arguments, file)) => (arguments, File::open(folder.join(file)).unwrap().into()),
        None => (command, Stdio::null()),
    };
    let mut command = Command::new(BINARY);
    let ran = command.args(arguments.split(' ')).current_dir(folder).stdin(input).output().unwrap();
    match ran.status.code().unwrap() {
        0 => Ok(String::from_utf8(ran.stdout).unwrap()),
        status => Err(format!("status {status}\n{}", String::from_utf8_lossy(&ran.stderr))),
    }
}

fn json_lines(text: &str) -> Json {
    text.lines().map(|line| line.parse::<Json>().unwrap()).collect()
}

/// The header, and then the other rows, as arrays that later columns may follow.
fn csv_rows(text: &str) -> Json {
    let mut reader = csv::ReaderBuilder::new();
    let reader = reader.has_headers(false).flexible(true).from_reader(text.as_bytes());
    let cell = |cell: &str| match cell.contains(['.', 'e']) {
        true => cell.parse::<f64>().map_or_else(|_| cell.into(), Json::from),
        false => cell.into(),
    };
    let row = |row: csv::StringRecord| match &row[0] {
        "..." => "...".into(),
        _ => row.iter().chain(["..."]).map(cell).collect::<Json>(),
    };
    reader.into_records().map(Result::unwrap).map(row).collect()
}

/// Says where `found` first departs from `frozen`.
fn compare(frozen: &Json, found: &Json) -> Result<(), String> {
    let same = match (frozen, found) {
        (Json::Object(fields), Json::Object(found)) => {
            return fields.iter().try_for_each(|(name, frozen)| {
                let found = found.get(name).ok_or_else(|| format!(".{name} is gone"))?;
                compare(frozen, found).map_err(|difference| format!(".{name}{difference}"))
            });
        }
        (Json::Array(items), Json::Array(found)) => {
            let is_open = items.last().is_some_and(|last| last == "...");
            let items = &items[..items.len() - usize::from(is_open)];
            for (index, (frozen, found)) in items.iter().zip(found).enumerate() {
                compare(frozen, found).map_err(|difference| format!("[{index}]{difference}"))?;
            }
            found.len() == items.len() || is_open && found.len() > items.len()
        }
        (Json::Number(old), Json::Number(new)) if old.is_f64() => {
            let (old, new) = (old.as_f64().unwrap(), new.as_f64().unwrap());
            (old - new).abs() <= 1e-9 * old.abs()
        }
        _ => frozen == "*" || frozen == found,
    };
    if same { Ok(()) } else { Err(format!(" was {frozen}, and is {found}")) }
}
