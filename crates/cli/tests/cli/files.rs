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
    oddsmith(&["run", model, "--plot", model]).refused(2, "is the model");
    assert_eq!([plot, model].map(|path| fs::read_to_string(path).unwrap()), ["old", "d6"]);
    assert_eq!(oddsmith(&["run", model, "--plot", plot]).status, 0);
    assert!(fs::read_to_string(plot).unwrap().ends_with("</svg>\n"));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);

    let ran = oddsmith(&["eval", "d6", "--plot", folder.join("no/such.svg").to_str().unwrap()]);
    assert!(ran.status == 2 && ran.out.contains("16.67%") && ran.err.contains("cannot write"));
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
