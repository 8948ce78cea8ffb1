//! The bundled models.

use std::fs;
use std::path::{Path, PathBuf};

/// Every `.odds` file under `examples/`, by name.
fn models() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");
    let themes = fs::read_dir(root).unwrap().map(|theme| theme.unwrap().path());
    let files =
        themes.filter(|theme| theme.is_dir()).flat_map(|theme| fs::read_dir(theme).unwrap());
    let mut models: Vec<PathBuf> = files.map(|file| file.unwrap().path()).collect();
    models.retain(|path| path.extension().is_some_and(|extension| extension == "odds"));
    models.sort();
    assert!(models.len() >= 30);
    models
}

#[test]
fn every_example_checks_without_a_warning() {
    for path in models() {
        let source = fs::read_to_string(&path).unwrap();
        let said =
            oddsmith_lang::check(&source, &[]).map_or_else(|errors| errors, |ok| ok.warnings);
        if let Some(first) = said.first() {
            panic!("{}", first.render(&source, &path.to_string_lossy(), false));
        }
    }
}
