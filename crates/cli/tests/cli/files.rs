//! Files as people save them, and files that are written whole or not at all.

use std::fs;
use std::process::{Command, Stdio};

use crate::{BINARY, fed, oddsmith, scratch};

#[test]
fn every_usual_way_to_save_a_model_gives_one_answer() {
    let clean = "# Épée\nlet x = d6\nif x > 4 { \"touché\" } else { \"miss\" }\n";
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let wanted = fed(&["run", "-"], clean.as_bytes()).out;
    assert!(wanted.contains("touché"));
    for bytes in [windows.as_bytes(), &utf16, clean.trim_end().as_bytes()] {
        assert_eq!(fed(&["run", "-"], bytes).out, wanted);
    }
}

#[test]
fn an_unreadable_file_is_status_2_with_its_cause() {
    fed(&["run", "-"], b"d6\n# \xe9p\xe9e\n").refused(2, "line 2 of <stdin> is not UTF-8");
    oddsmith(&["run", "missing.odds"]).refused(2, "cannot read missing.odds");
    oddsmith(&["run", "3d6"]).refused(2, "oddsmith eval '3d6'");
    oddsmith(&["run", "craps"]).refused(2, "oddsmith examples craps");
}

#[test]
fn a_failed_run_loses_no_file() {
    let folder = scratch("kept");
    let (plot, model) = (folder.join("old.svg"), folder.join("model.odds"));
    let (plot, model) = (plot.to_str().unwrap(), model.to_str().unwrap());
    fs::write(plot, "old").unwrap();
    fs::write(model, "d6").unwrap();
    assert_eq!(oddsmith(&["eval", "1 / (d6 - 1)", "--plot", plot]).status, 1);
    oddsmith(&["run", model, "--plot", model]).refused(2, "must end in .svg");
    assert_eq!([plot, model].map(|path| fs::read_to_string(path).unwrap()), ["old", "d6"]);
    assert_eq!(oddsmith(&["run", model, "--plot", plot]).status, 0);
    assert!(fs::read_to_string(plot).unwrap().ends_with("</svg>\n"));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);

    let ran = oddsmith(&["eval", "d6", "--plot", folder.join("no/such.svg").to_str().unwrap()]);
    assert!(ran.status == 2 && ran.out.contains("16.67%") && ran.err.contains("cannot write"));
}

#[test]
fn an_output_never_replaces_an_input_or_another_output() {
    let folder = scratch("overwritten");
    let saved = [
        ("a.odds", "maximize; choose([1, 2])"),
        ("b.odds", "d6"),
        ("f.mine", "2x1x1\nHH\n"),
        ("model.svg", "d6"),
        ("position.svg", "2x1x1\nHH\n"),
        ("old.csv", "old"),
    ];
    saved.iter().for_each(|(name, text)| fs::write(folder.join(name), text).unwrap());
    fs::hard_link(folder.join("old.csv"), folder.join("old.svg")).unwrap();
    for (line, words) in [
        ("run --plot a.odds b.odds", "must end in .svg"),
        ("run --strategy b.odds a.odds", "must end in .csv"),
        ("mines analyze f.mine --plot f.mine", "must end in .svg"),
        ("kruskal --worksheet a.odds", "must end in .tex"),
        ("run a.odds --plot old.csv --strategy old.csv", "must end in .svg"),
        ("run a.odds --plot old.svg --strategy old.csv", "two outputs"),
        ("run a.odds --plot - --strategy -", "two outputs"),
        ("run model.svg --plot ./model.svg", "is an input"),
        ("run - --plot model.svg", "is an input"),
        ("mines advise position.svg --plot position.svg", "is an input"),
    ] {
        let mut command = Command::new(BINARY);
        let input = fs::File::open(folder.join("model.svg")).unwrap();
        let ran = command.args(line.split(' ')).current_dir(&folder).stdin(input).output().unwrap();
        let message = String::from_utf8(ran.stderr).unwrap();
        assert!(ran.status.code() == Some(2) && message.contains(words), "{line}: {message}");
        for (name, text) in saved {
            assert_eq!(fs::read_to_string(folder.join(name)).unwrap(), text, "{line}");
        }
    }
}

#[test]
fn a_stopped_curve_keeps_the_old_chart_and_fails() {
    let plot = scratch("stopped").join("curve.svg");
    fs::write(&plot, "whole").unwrap();
    let line = "mines sweep --mines 1..79 --games 1e9 --player greedy --timeout 0.5 --plot";
    let ran = oddsmith(&line.split(' ').chain(plot.to_str()).collect::<Vec<_>>());
    assert_eq!((ran.status, fs::read_to_string(plot).unwrap().as_str()), (3, "whole"));
}

#[test]
fn a_plot_on_standard_output_stands_alone() {
    for line in [
        "eval d6",
        "mines analyze -",
        "mines sweep --size 3x3 --mines 1..2 --games 5",
        "mice 3 3",
        "mice 3 3 --table",
        "kruskal",
        "kruskal --row",
        "kruskal --matrix",
    ] {
        let arguments: Vec<&str> = line.split(' ').chain(["--plot", "-"]).collect();
        let out = fed(&arguments, b"2x1x1\nHH\n").out;
        assert!(out.starts_with("<svg") && out.ends_with("</svg>\n"), "{line}: {out}");
    }
}

#[test]
fn a_closed_pipe_is_quiet() {
    let mut command = Command::new(BINARY);
    command
        .args(["eval", "d(20000)", "--format", "json"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn the_manual_page_has_every_command() {
    let page = crate::printed(&["man"]);
    for words in [".TH oddsmith 1", "\"ODDSMITH RUN\"", "\"ODDSMITH MINES ANALYZE\"", "\\-\\-pips"]
    {
        assert!(page.contains(words), "no {words} in {page}");
    }
    assert_eq!(page.matches("\\-\\-threads").count(), 2, "in the synopsis and the options");
}
