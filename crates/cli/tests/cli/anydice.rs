//! AnyDice programs on the command line.

use crate::{fed, json, oddsmith, printed};

#[test]
fn a_file_is_run_by_its_ending_however_it_was_saved() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("Stats.AnyDice");
    std::fs::write(&path, "\u{feff}\\ a title \\\r\n\r\noutput [highest 3 of 4d6]\r\n").unwrap();
    let output = &json(&["run", path.to_str().unwrap()])["outputs"][0];
    assert_eq!(output["name"], "output 1");
    assert_eq!(output["mean"]["exact"], "15869/1296");
}

#[test]
fn outputs_of_one_name_are_all_kept() {
    let run = ["eval", "--language", "anydice", r#"loop N over {2, 4} { output dN named "a" }"#];
    let outputs = &json(&run)["outputs"];
    assert_eq!([&outputs[0]["name"], &outputs[1]["name"]], ["a", "a"]);
    assert!(printed(&run).contains("a (2)"));
    let second = json(&[&run[..], &["--output", "a (2)"]].concat());
    assert_eq!(second["outputs"][0]["mean"]["exact"], "5/2");
}

#[test]
fn a_program_given_as_a_model_is_told_how_to_run() {
    let ran = fed(&["run", "-"], b"output 3d6");
    assert!(ran.status == 1 && ran.err.contains("`.anydice`"), "{}", ran.err);
}

#[test]
fn what_a_program_cannot_do_is_refused() {
    let run =
        |more: &[&str], text| oddsmith(&[&["eval", "--language", "anydice", text], more].concat());
    assert_eq!(run(&["--set", "N=1"], "output 1").status, 2);
    assert_eq!(run(&["--simulate", "9"], "output 1").status, 2);
    assert!(run(&[], "N: 1").err.contains("no `output`"));
    let long = "function: f S:s { result: S = {1} } output [f 30d100]";
    assert_eq!(run(&["--timeout", "0.2"], long).status, 3);
}
