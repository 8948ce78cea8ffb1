use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use crate::{BINARY, fed, json, oddsmith, printed, scratch};

const JUDGED: &str = "0.500000000\n0.658730159\n0.000000000\n";

#[test]
fn the_judge_is_answered_however_the_input_was_saved() {
    let wide = "\u{feff}1 3\r\n5 5\r\n0 0\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        "1 3\n5 5\n0 0\n",
        "\u{feff}1\t3\r\n\r\n 5, 5\r\n0;0",
        "1\n3\n5,5\n0\n\n0\n",
        "1 3\r5 5\r0 0\r",
    ];
    for input in texts.map(Vec::from).into_iter().chain([wide]) {
        let ran = fed(&["mice"], &input);
        assert_eq!((ran.status, ran.out.as_str()), (0, JUDGED), "{}", ran.err);
    }
    assert_eq!(fed(&["mice"], b"1,000 0\n1e9 1e9\n").out, "1.000000000\n0.666666667\n");
    assert_eq!(
        (fed(&["mice"], b"").status, printed(&["mice", "5", "5", "--exact"])),
        (0, "83/126\n".into())
    );
}

#[test]
fn a_bad_line_is_named_and_the_answers_before_it_are_kept() {
    for line in ["-1 3", "five 5", "1 2 3", "7", "7\n1 1", "1.5 2", "1.000 2", "1,000", "1e30 1"] {
        let ran = fed(&["mice"], format!("1 3\n\n{line}\n").as_bytes());
        assert_eq!((ran.status, ran.out.as_str()), (1, "0.500000000\n"), "{line}");
        assert!(ran.err.contains("line 3"), "{}", ran.err);
    }
    oddsmith(&["mice", "-1", "3"]).refused(2, "negative");
    fed(&["mice", "--exact"], b"1e9 1e9").refused(3, "line 1");
}

#[test]
fn each_pair_is_answered_before_the_next_is_awaited() {
    let mut command = Command::new(BINARY);
    let mut child = command
        .args(["mice", "--timeout", "60"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    for (pair, answer) in ["1 3\n", "5 5\n", "0 0\n"].into_iter().zip(JUDGED.lines()) {
        child.stdin.as_mut().unwrap().write_all(pair.as_bytes()).unwrap();
        assert_eq!(answers.next().unwrap().unwrap(), answer);
    }
    assert!(child.wait().unwrap().success());
}

#[test]
fn json_has_a_figure_under_probability() {
    assert_eq!(json(&["mice", "5", "5", "--exact"])["probability"]["exact"], "83/126");
    assert_eq!(json(&["mice", "5", "5", "--table"])["table"][1][3]["exact"], "1/2");
    for view in [&[][..], &["--table"]] {
        let answer = json(&[&["kruskal", "--dice", "6", "--one-roll-apart"], view].concat());
        assert_eq!(answer["probability"]["exact"], "3367/8748");
    }
    let played = &json(&["kruskal", "--simulate", "1e5"])["probability"];
    assert!((played["low"].as_f64()..played["high"].as_f64()).contains(&Some(0.991540441334)));
    assert!(
        json(&["kruskal", "--dice", "1e12"])["miss"]["decimal"].as_str().unwrap().contains("e-")
    );
}

#[test]
fn rows_are_drawn_and_numbered_from_1() {
    let drawn = json(&["kruskal", "--row", "2", "5", "3", "1", "1", "4", "--starts", "1,4"]);
    assert_eq!(
        (drawn["paths"].to_string(), &drawn["meeting"]),
        ("[[1,3,6],[4,5,6]]".into(), &6.into())
    );
    let folder = scratch("classics");
    let [sheet, picture] =
        ["sheet.tex", "row.svg"].map(|name| folder.join(name).display().to_string());
    printed(&["kruskal", "--worksheet", &sheet, "--plot", &picture]);
    assert_eq!(std::fs::read_to_string(sheet).unwrap().matches("\\epsdice").count(), 13 * 42 * 3);
    assert_eq!(std::fs::read_to_string(picture).unwrap().matches("rx=").count(), 42);
    oddsmith(&["kruskal", "--row", "2 x"]).refused(2, "die 2");
    oddsmith(&["kruskal", "--row", "25", "--starts", "1,3"]).refused(2, "off the row");
    oddsmith(&["kruskal", "--dice", "1e12", "--exact"]).refused(3, "floats");
}
