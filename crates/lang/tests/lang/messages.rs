//! What is said about the models in `mistakes/`, and about damaged ones.

use std::fs;
use std::path::Path;

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use crate::generator;

fn said(source: &str) -> String {
    let said = oddsmith_lang::check(source, &[]).map_or_else(|errors| errors, |ok| ok.warnings);
    said.iter().map(|each| each.render(source, "model.odds", false) + "\n\n").collect()
}

fn mistakes() -> Vec<(String, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/lang/mistakes");
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut models: Vec<(String, String)> = paths
        .filter(|path| path.extension().is_some_and(|extension| extension == "odds"))
        .map(|path| {
            let name = path.file_stem().unwrap().to_string_lossy().into_owned();
            (name, fs::read_to_string(path).unwrap().replace("\r\n", "\n"))
        })
        .collect();
    models.sort();
    models
}

/// To accept new messages: `INSTA_UPDATE=always cargo test -p oddsmith-lang messages`.
#[test]
fn mistakes_get_their_messages() {
    insta::with_settings!(
        { snapshot_path => "mistakes", prepend_module_to_snapshot => false, omit_expression => true },
        {
            for (name, source) in mistakes() {
                insta::assert_snapshot!(name, said(&source));
            }
        }
    );
}

#[test]
fn a_byte_order_mark_and_other_line_ends_change_no_message() {
    for (name, source) in mistakes() {
        for line_end in ["\r\n", "\r"] {
            let saved = format!("\u{feff}{}", source.replace('\n', line_end));
            assert_eq!(said(&saved), said(&source), "{name}");
        }
    }
}

#[test]
fn a_huge_line_is_cut() {
    let source = format!("[{}{}]", "1, ".repeat(50_000), "x".repeat(50_000));
    let said = said(&source);
    assert!(said.contains("no variable called") && said.len() < 1_000, "{said}");
}

#[test]
fn damaged_models_get_harmless_messages() {
    const PIECES: &str = "( ) [ ] { } [] bag() , : ; . .. = == => ! % // \" ' \\ # _ d d6 0 1e9 é 世 \
                          \u{1b} \u{9b} \u{202e} \u{301} \t \r \n if else match fn let return break \
                          loop for in not const param observe choose roll draw true a xs t";
    let pieces: Vec<&str> = PIECES.split(' ').collect();
    let mistakes = mistakes();
    for seed in crate::seeds(3_000) {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut below = |bound: usize| random.next_u64() as usize % bound;
        let mut source = match below(4) {
            0 => mistakes[below(mistakes.len())].1.clone(),
            _ => generator::model(seed),
        };
        for _ in 0..=below(3) {
            let words: Vec<&str> = source.split(' ').collect();
            if below(2) == 0 {
                let (old, new) = (words[below(words.len())], words[below(words.len())]);
                source = source.replacen(old, new, 1);
                continue;
            }
            let start = source.floor_char_boundary(below(source.len() + 1));
            let end = source.floor_char_boundary(start + below(4));
            source.replace_range(start..end, pieces[below(pieces.len())]);
        }
        let said =
            std::panic::catch_unwind(|| said(&source)).unwrap_or_else(|_| panic!("{source:?}"));
        assert!(
            !said.contains(|c: char| c.is_control() && c != '\n' || c == '\u{202e}'),
            "{source:?}"
        );
    }
}
