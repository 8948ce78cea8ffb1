//! The slips in `slips.txt`: their messages, the spellings that those suggest, and the sound models
//! that look like them.

use std::fmt::Write;

use oddsmith_lang::check;

use crate::naive::Plays;

/// A model, with `⏎` for a line end and any settings after ` --set `.
fn read(text: &str) -> (String, Vec<(String, String)>) {
    let mut parts = text.split(" --set ");
    let source = parts.next().unwrap().replace('⏎', "\n");
    let setting = |(name, value): (&str, &str)| (name.to_string(), value.to_string());
    (source, parts.map(|part| setting(part.split_once('=').unwrap())).collect())
}

/// Holds the model in `model ==> odds` to those odds, or gives what is wrong.
fn run(case: &str) -> Result<(), String> {
    let (text, odds) = case.split_once(" ==> ").unwrap();
    let (source, settings) = read(text);
    let checked =
        check(&source, &settings).map_err(|errors| errors[0].render(&source, "", false))?;
    let found = crate::listed(Plays::tree(&checked.program, 100_000).answer().distribution(0));
    if found == odds { Ok(()) } else { Err(format!("{text} gives {found}")) }
}

/// Whether a piece of code in `help` is in `fix` and is new.
fn suggests(help: &str, slip: &str, fix: &str) -> bool {
    let mut pieces = help.split('`').skip(1).step_by(2).flat_map(|code| code.split('…'));
    pieces.any(|piece| fix.matches(piece).count() > slip.matches(piece).count())
        || help.contains("leave out")
        || fix.len() <= slip.len()
}

/// To accept new messages: `INSTA_UPDATE=always cargo test --test lang slips`.
#[test]
fn each_slip_gets_its_message_and_each_spelling_its_value() {
    let mut problems = Vec::new();
    let mut snapshots = Vec::new();
    for section in include_str!("slips.txt").split("\n## ").skip(1) {
        let (kind, cases) = section.split_once('\n').unwrap();
        let (mut shown, mut slip, mut help) = (String::new(), "", String::new());
        for line in cases.lines().filter(|line| !line.is_empty()) {
            if let Some(text) = line.strip_prefix("! ") {
                let (source, settings) = read(text);
                let Err(errors) = check(&source, &settings) else {
                    problems.push(format!("{text} is not refused"));
                    continue;
                };
                (slip, help) = (text, errors[0].help.clone().unwrap());
                for error in errors {
                    writeln!(shown, "\n{}", error.render(&source, "model.odds", false)).unwrap();
                }
            } else if let Some(fix) = line.strip_prefix("  ") {
                let is_suggested = suggests(&help, slip, fix.split_once(" ==> ").unwrap().0);
                problems.extend((!is_suggested).then(|| format!("{fix} is not in: {help}")));
                problems.extend(run(fix).err());
                writeln!(shown, "{fix}").unwrap();
            } else {
                problems.extend(run(line).err());
            }
        }
        snapshots.push((kind, shown));
    }
    assert!(problems.is_empty(), "{}", problems.join("\n\n"));
    insta::with_settings!(
        { snapshot_path => "slips", prepend_module_to_snapshot => false, omit_expression => true },
        {
            for (kind, shown) in snapshots {
                insta::assert_snapshot!(kind, shown);
            }
        }
    );
}

#[test]
fn every_line_break_ends_a_comment() {
    for line_break in ['\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}'] {
        run(&format!("let x = 1 # one{line_break}x += 1{line_break}x ==> 2")).unwrap();
    }
}

#[test]
fn a_sweep_names_the_cause() {
    for (text, cause) in [
        ("[0,1, 0,2]", "a comma"),
        ("1..1,000", "a comma"),
        ("[10%, 20%]", "percentage"),
        ("−3..3", "U+2212"),
    ] {
        let message = oddsmith_lang::sweep_values(text).unwrap_err().message;
        assert!(message.contains(cause), "{message}");
    }
}
