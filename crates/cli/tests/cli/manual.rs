//! Runs every model and transcript in README.md and docs/*.md.
//!
//! An `odds` block must be answered. In a `console` block each `$ ` line is run by `sh`, in a
//! folder that the page has to itself and that holds `examples/`; the lines after it are what it
//! must print, where a line of `...` stands for any lines. Comments just above a block:
//!
//! - `<!-- file: NAME -->` saves the block under that name, for the transcripts below it.
//! - `<!-- not run -->` leaves out a block that takes too long or is wrong on purpose.
//!
//! `UPDATE_MANUAL=1 cargo test -p oddsmith-cli manual` rewrites the transcripts that differ.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::{BINARY, fed, scratch};

#[test]
fn every_model_and_transcript_runs_as_shown() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let docs = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.chain([root.join("README.md")]);
    let (mut problems, mut ran) = (Vec::new(), 0);
    for path in pages.filter(|path| path.extension() == Some("md".as_ref()) && path.exists()) {
        let name = path.file_name().unwrap().to_str().unwrap();
        let folder = scratch(&format!("manual/{name}"));
        std::os::unix::fs::symlink(root.join("examples"), folder.join("examples")).unwrap();
        let mut page = Page { folder: &folder, problems: Vec::new(), ran: 0 };
        let text = fs::read_to_string(&path).unwrap();
        let updated = page.run(&text);
        if std::env::var_os("UPDATE_MANUAL").is_some() && updated != text {
            fs::write(&path, updated).unwrap();
        }
        problems.extend(page.problems.iter().map(|problem| format!("{name}: {problem}")));
        ran += page.ran;
    }
    assert!(problems.is_empty(), "{}", problems.join("\n\n"));
    assert!(ran > 20, "only {ran} blocks were found");
}

#[test]
fn dots_stand_for_any_lines() {
    assert!(fits(&["a", "...", "d"], &["a", "b", "c", "d"]) && fits(&["a", "..."], &["a"]));
    assert!(!fits(&["a", "...", "c"], &["a", "c", "d"]) && !fits(&["a"], &["a", "b"]));
}

struct Page<'a> {
    folder: &'a Path,
    problems: Vec<String>,
    ran: usize,
}

impl Page<'_> {
    /// Gives the page as it should read.
    fn run(&mut self, text: &str) -> String {
        let (mut updated, mut marks) = (String::new(), Vec::new());
        let mut lines = text.lines();
        while let Some(line) = lines.next() {
            updated += &format!("{line}\n");
            if let Some(language) = line.strip_prefix("```") {
                let block: Vec<&str> = lines.by_ref().take_while(|line| *line != "```").collect();
                updated += &(self.block(language, &block, &std::mem::take(&mut marks)) + "```\n");
            } else if let Some(mark) =
                line.strip_prefix("<!--").and_then(|mark| mark.strip_suffix("-->"))
            {
                marks.push(mark.trim());
            } else if !line.is_empty() {
                marks.clear();
            }
        }
        updated
    }

    fn block(&mut self, language: &str, lines: &[&str], marks: &[&str]) -> String {
        let text = joined(lines);
        if let Some(name) = marks.iter().find_map(|mark| mark.strip_prefix("file: ")) {
            fs::write(self.folder.join(name), &text).unwrap();
        }
        match language {
            _ if marks.iter().any(|mark| mark.starts_with("not run")) => {}
            "odds" => {
                self.ran += 1;
                let ran = fed(&["run", "-", "--timeout", "120"], text.as_bytes());
                self.problems.extend((ran.status != 0).then(|| format!("\n{text}{}", ran.err)));
            }
            "console" => {
                let commands = lines.chunk_by(|_, next| !next.starts_with("$ "));
                return commands.map(|lines| self.command(lines)).collect();
            }
            _ => {}
        }
        text
    }

    fn command(&mut self, lines: &[&str]) -> String {
        self.ran += 1;
        let command = lines[0].strip_prefix("$ ").expect("a transcript starts with `$ `");
        let path = format!(
            "{}:{}",
            Path::new(BINARY).parent().unwrap().display(),
            std::env::var("PATH").unwrap()
        );
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("exec 2>&1; {command}")]).current_dir(self.folder);
        let output = shell.env("PATH", path).stdin(Stdio::null()).output().unwrap();
        let output = String::from_utf8(output.stdout).unwrap();
        let found: Vec<&str> = output.trim_end().lines().map(str::trim_end).collect();
        let shown = joined(&lines[1..]);
        if fits(&shown.trim_end().lines().map(str::trim_end).collect::<Vec<_>>(), &found) {
            return joined(lines);
        }
        self.problems.push(format!("$ {command}\nshows\n{shown}but prints\n{output}"));
        format!("$ {command}\n{}", joined(&found))
    }
}

fn joined(lines: &[&str]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}

fn fits(shown: &[&str], found: &[&str]) -> bool {
    match shown.split_first() {
        None => found.is_empty(),
        Some((line, later)) if line.trim() == "..." => {
            (0..=found.len()).any(|skip| fits(later, &found[skip..]))
        }
        Some((line, later)) => found.first() == Some(line) && fits(later, &found[1..]),
    }
}
