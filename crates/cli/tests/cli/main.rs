//! The binary, as users and scripts meet it.

mod anydice;
mod classics;
mod editor;
mod files;
mod limits;
#[cfg(unix)]
mod manual;
mod mines;
mod models;
mod questions;
mod released;
mod replays;
mod reports;
mod screenshots;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const BINARY: &str = env!("CARGO_BIN_EXE_oddsmith");

struct Ran {
    status: i32,
    out: String,
    err: String,
}

fn oddsmith(arguments: &[&str]) -> Ran {
    fed(arguments, b"")
}

/// Runs the binary with this on its standard input.
fn fed(arguments: &[&str], input: &[u8]) -> Ran {
    let mut command = Command::new(BINARY);
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    // A refusal may come before all is read.
    let _ = child.stdin.take().unwrap().write_all(input);
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran {
        status: output.status.code().unwrap(),
        out: text(output.stdout),
        err: text(output.stderr),
    }
}

/// The output of a run that must succeed.
#[track_caller]
fn printed(arguments: &[&str]) -> String {
    let ran = oddsmith(arguments);
    assert_eq!(ran.status, 0, "{}", ran.err);
    ran.out
}

#[track_caller]
fn json(arguments: &[&str]) -> serde_json::Value {
    serde_json::from_str(&printed(&[arguments, &["--format", "json"]].concat())).unwrap()
}

impl Ran {
    #[track_caller]
    fn refused(&self, status: i32, words: &str) {
        assert_eq!((self.status, self.out.as_str()), (status, ""), "{}", self.err);
        assert!(self.err.contains(words), "no `{words}` in:\n{}", self.err);
    }
}

/// An empty folder of the test's own.
fn scratch(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let _ = std::fs::remove_dir_all(&folder);
    std::fs::create_dir_all(&folder).unwrap();
    folder
}
