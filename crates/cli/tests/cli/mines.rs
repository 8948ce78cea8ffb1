//! The `mines` commands.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::{BINARY, fed, json, oddsmith, printed, scratch};

fn words(line: &str) -> Vec<&str> {
    ["mines"].into_iter().chain(line.split(' ')).collect()
}

fn answer(line: &str, input: &str) -> Value {
    let ran = fed(&words(&format!("{line} --format json")), input.as_bytes());
    assert_eq!(ran.status, 0, "{}", ran.err);
    serde_json::from_str(&ran.out).unwrap()
}

/// The answers beside the positions come from a separate program.
#[test]
fn stored_positions_have_their_known_answers() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../mines/positions");
    let mut answers: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    answers.retain(|path| path.extension() == Some("json".as_ref()));
    assert!(answers.len() > 40);
    for path in answers {
        let wanted: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        let position = path.with_extension("mine");
        let command = ["mines", "analyze", position.to_str().unwrap(), "--exact"];
        if wanted.get("contradiction").is_some() {
            oddsmith(&command).refused(1, "no layout");
            continue;
        }
        let cells = |answer: &Value| -> Vec<Option<f64>> {
            let rows = answer["mine_probability"].as_array().unwrap();
            rows.iter().flat_map(|row| row.as_array().unwrap()).map(Value::as_f64).collect()
        };
        let (float, exact) = (json(&command[..3]), json(&command));
        assert_eq!(exact["layouts"], wanted["layouts"]);
        for found in [float, exact] {
            assert_eq!(cells(&found).len(), cells(&wanted).len());
            for pair in cells(&found).into_iter().zip(cells(&wanted)) {
                match pair {
                    (Some(found), Some(wanted)) if wanted.fract() > 0.0 => {
                        assert!((found - wanted).abs() < 1e-11)
                    }
                    (found, wanted) => assert_eq!(found, wanted, "{path:?}"),
                }
            }
        }
    }
}

#[test]
fn flags_are_trusted_unless_doubted() {
    let trusted = answer("analyze - --mines 1 --exact", "F1H");
    assert_eq!((&trusted["mines"], &trusted["safe"]), (&json!([[0, 0]]), &json!([[2, 0]])));
    let doubted = answer("analyze - --mines 1 --exact --ignore-flags", "F1H");
    assert_eq!(doubted["mine_fraction"], json!([["1/2", null, "1/2"]]));
}

#[test]
fn a_near_certainty_never_shows_as_one() {
    let board = format!("21x21x440\n{}", format!("{}\n", "H".repeat(21)).repeat(21));
    let shown = fed(&words("analyze -"), board.as_bytes()).out;
    assert!(
        shown.contains(">99") && shown.contains("99.77%") && !shown.contains("100%"),
        "{shown}"
    );
}

#[test]
fn a_sample_says_so_and_is_the_same_on_any_threads() {
    let [one, two] = [1, 2]
        .map(|n| answer(&format!("analyze - --sample 800 --threads {n}"), "4x2x2\n1HH1\nHHHH"));
    assert_eq!((&one, &one["method"]), (&two, &json!("sampled")));
    let [value, error] =
        ["mine_probability", "mine_error"].map(|grid| one[grid][0][1].as_f64().unwrap());
    assert!((value - 1.0 / 3.0).abs() < error && error < 0.06);
}

#[test]
fn a_bot_gets_each_answer_before_it_sends_the_next_position() {
    let mut command = Command::new(BINARY);
    command.args(words("advise - --format json")).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let (mut input, mut output) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    for (position, clicks) in [("3x1x1\r\n0HH\r\n", json!([[1, 0]])), ("\n2x1x1\n1H\n", json!([]))]
    {
        input.write_all(position.as_bytes()).unwrap();
        let advice: Value = serde_json::from_str(&output.next().unwrap().unwrap()).unwrap();
        assert_eq!((&advice["click"], &advice["guess"]), (&clicks, &json!(false)));
    }
    drop(input);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_stream_of_positions_is_decoded_as_a_file_is() {
    let text = "\u{feff}3x1x1\r\n0HH\r\n";
    let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in [text.as_bytes(), &little, &big] {
        assert_eq!(fed(&words("advise -"), bytes).out, "Click 1,0: it is safe.\n");
    }
    for command in ["analyze -", "advise -"] {
        fed(&words(command), b"3x1x1\n0H\xe9\n").refused(2, "line 2 of <stdin> is not UTF-8");
    }
}

#[test]
fn slices_of_a_run_add_up_and_a_watched_game_is_one_of_them() {
    let wins = |flags: &str| {
        json(&words(&format!("play --board 9x9x18 --seed 3 {flags}")))["wins"].as_u64().unwrap()
    };
    assert_eq!(
        wins("--games 40 --threads 2"),
        wins("--games 15 --threads 1") + wins("--games 25 --first-game 15")
    );
    assert_eq!(
        wins("--games 6"),
        (0..6).map(|game| wins(&format!("--watch --first-game {game}"))).sum::<u64>()
    );
}

#[test]
fn a_run_out_of_time_gives_its_figures_so_far() {
    let result = json(&words("play --player greedy --board beginner --games 1e12 --timeout 0.5"));
    assert!((1..1_000_000_000).contains(&result["games"].as_u64().unwrap()));
}

#[test]
fn a_layout_is_started_where_the_rule_allows() {
    let path = scratch("mines-layout").join("corner.mbf");
    fs::write(&path, [6, 1, 0, 1, 0, 0]).unwrap();
    let play = |rule| {
        json(&[
            "mines",
            "play",
            "--layout",
            path.to_str().unwrap(),
            "--player",
            "greedy",
            "--first-click",
            rule,
        ])
    };
    assert_eq!((&play("opening")["start"], &play("opening")["wins"]), (&json!([2, 0]), &json!(1)));
    assert_eq!((&play("safe")["start"], &play("any")["wins"]), (&json!([1, 0]), &json!(0)));
}

#[test]
fn a_sweep_has_a_row_for_each_count_and_a_plot() {
    let plot = scratch("mines-sweep").join("curve.svg");
    let flags = words("sweep --size 4x4 --mines 2..4,15 --games 400 --fit --plot");
    let curve = json(&[&flags[..], &[plot.to_str().unwrap()]].concat());
    let rate = |row: usize| curve["rows"][row]["win_rate"]["value"].as_f64().unwrap();
    assert!((rate(0) - 102.0 / 105.0).abs() < 0.03 && rate(3) == 1.0);
    assert_eq!(curve["fit"]["mines"], json!([2, 4]));
    assert!(fs::read_to_string(plot).unwrap().contains("<polyline"));
    assert!(printed(&words("optimal --board 4x4x4")).contains("961/1365"));
}

#[test]
fn what_cannot_be_done_is_refused_with_its_status() {
    for (line, input, status, cause) in [
        ("analyze -", "1001x1001x5\n", 1, "the limit is 1000x1000"),
        ("analyze -", "3x1x2\nH1H", 1, "allow a total of 1"),
        ("analyze - --explain 0,0", "3x1x1\nH1H", 2, "its chance of a mine is 50.00%"),
        ("analyze - --explain 3,0", "3x1x1\nH1H", 2, "off the board"),
        ("analyze - --sample 0", "3x1x1\nH1H", 2, "at least one"),
        ("advise -", "3x2x1\nH1H", 1, "the header 3x2x1 says 2"),
        ("play --board 9x9x81", "", 2, "at most 80 mines"),
        ("play --board huge", "", 2, "is not a board"),
        ("play --games 0", "", 2, "at least one game"),
        ("play --layout -", "9x9x10", 1, "not an MBF layout"),
        ("sweep --mines 70..78 --first-click opening", "", 2, "at most 77 mines"),
        ("optimal --board beginner", "", 3, "too large to solve exactly"),
    ] {
        fed(&words(line), input.as_bytes()).refused(status, cause);
    }
}
