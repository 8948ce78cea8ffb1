//! Bundles the example models, so that an installed binary is enough to start.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    // A package holds a copy in `models`. In a checkout that is a link, which not every system makes.
    let folder = if Path::new("models").is_dir() { "models" } else { "../../examples" };
    println!("cargo::rerun-if-changed={folder}");
    let mut entries = String::new();
    for theme in sorted(&std::path::absolute(folder)?)?.iter().filter(|path| path.is_dir()) {
        for file in sorted(theme)?.iter().filter(|path| path.extension() == Some("odds".as_ref())) {
            let (theme, name) =
                (theme.file_name().unwrap_or_default(), file.file_stem().unwrap_or_default());
            entries += &format!(
                "Example {{ theme: {theme:?}, name: {name:?}, text: include_str!({file:?}) }},\n"
            );
        }
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("examples.rs"), format!("&[\n{entries}]"))
}

fn sorted(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}
