//! Bringing in the files that a model imports.

use std::path::{Component, Path, PathBuf};

use oddsmith_lang::Diagnostic;

use super::{Model, refusal};
use crate::Error;
use crate::diagnostic::{NEXT_FILE, Source};

const MOST_FILES: usize = 100;

impl Model {
    /// A model's text with the files that it imports joined on, so that it needs no other file.
    /// `read` gives the text of each, or says why it cannot. Paths start from the model's own.
    ///
    /// ```
    /// use oddsmith::{Model, Options};
    ///
    /// let read = |_: &std::path::Path| Ok("fn attack() { d20 + 5 }".to_string());
    /// let text = Model::with_imports("duel.odds", "import \"rules.odds\"\nattack()", read)?;
    /// let answer = Model::named("duel.odds", &text)?.solve(&Options::new())?;
    /// assert_eq!(answer.first().mean().unwrap().to_string(), "31/2");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn with_imports(
        path: impl AsRef<Path>,
        text: &str,
        mut read: impl FnMut(&Path) -> Result<String, String>,
    ) -> Result<String, Error> {
        if !text.contains("import")
            || super::Language::of_file(&path.as_ref().to_string_lossy()) != super::Language::Odds
        {
            return Ok(text.into());
        }
        let mut joiner =
            Joiner { read: &mut read, open: Vec::new(), done: Vec::new(), imported: String::new() };
        let own = joiner.take_in(plain(path.as_ref()), text)?;
        Ok(own + &joiner.imported)
    }
}

struct Joiner<'a> {
    read: &'a mut dyn FnMut(&Path) -> Result<String, String>,
    /// The files that are being taken in, each imported by the one before.
    open: Vec<PathBuf>,
    done: Vec<PathBuf>,
    imported: String,
}

impl Joiner<'_> {
    /// Takes in all that a file imports, and gives its text with blanks in place of those statements.
    fn take_in(&mut self, path: PathBuf, text: &str) -> Result<String, Error> {
        let source = Source::new(&path.to_string_lossy(), text);
        let outline = oddsmith_lang::outline(text).map_err(|found| refusal(found, &source))?;
        let refuse = |message: String, span, help: &str| {
            refusal(vec![Diagnostic::error(message, span).with_help(help)], &source)
        };
        if let Some(span) = outline.other.filter(|_| !self.open.is_empty()) {
            return Err(refuse(
                "an imported file holds only functions and consts".into(),
                span,
                "move this to the model that imports it",
            ));
        }
        let (mut blanked, folder) =
            (text.to_string(), path.parent().unwrap_or(Path::new("")).to_path_buf());
        self.open.push(path);
        for (name, span) in outline.imports {
            blanked.replace_range(
                span.start as usize..span.end as usize,
                &" ".repeat((span.end - span.start) as usize),
            );
            let path = plain(&folder.join(name.replace('\\', "/")));
            if self.open.contains(&path) {
                return Err(refuse(
                    "this import goes round in a circle".into(),
                    span,
                    "put what both files need in a third",
                ));
            } else if self.done.len() + self.open.len() > MOST_FILES {
                return Err(Error::limit(
                    format!("a model may import {MOST_FILES} files"),
                    "join some of them",
                ));
            } else if !self.done.contains(&path) {
                let help = "the path starts from the folder of the file that imports it";
                let text = (self.read)(&path).map_err(|cause| refuse(cause, span, help))?;
                let name = path.to_string_lossy().replace(oddsmith_lang::is_line_break, " ");
                let text = self.take_in(path, text.trim_start_matches('\u{feff}'))?;
                self.imported += &format!("{NEXT_FILE}{name}\n{text}");
            }
        }
        self.done.extend(self.open.pop());
        Ok(blanked)
    }
}

/// The path without `.`, and without the `..` that can be taken out, so that a file has one name.
fn plain(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components().filter(|part| *part != Component::CurDir) {
        match (part, plain.file_name()) {
            (Component::ParentDir, Some(_)) => _ = plain.pop(),
            _ => plain.push(part),
        }
    }
    plain
}
