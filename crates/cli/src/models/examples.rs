//! The bundled models.

use serde_json::json;

use crate::args::Format;
use crate::failure::Failure;
use crate::session::Session;

pub struct Example {
    theme: &'static str,
    pub name: &'static str,
    text: &'static str,
}

const EXAMPLES: &[Example] = include!(concat!(env!("OUT_DIR"), "/examples.rs"));

/// Lists the examples, or prints the one that is named.
pub fn examples(name: Option<&str>, session: &Session) -> Result<(), Failure> {
    let chosen = name.map(|name| {
        let unknown = || format!("no example is called `{name}`; `oddsmith examples` lists them");
        find(name).ok_or_else(|| Failure::Usage(unknown()))
    });
    session.print(&match (chosen.transpose()?, session.format()) {
        (Some(example), Format::Json) => example.json(),
        (Some(example), _) => example.text.into(),
        (None, Format::Json) => EXAMPLES.iter().map(Example::json).collect(),
        (None, Format::Csv) => {
            let row = |one: &Example| {
                format!("{},{},\"{}\"\n", one.theme, one.name, one.about().replace('"', "\"\""))
            };
            "theme,name,about\n".to_string() + &EXAMPLES.iter().map(row).collect::<String>()
        }
        (None, Format::Table) => list(),
    })
}

/// The example with this name, also as `dice/Duel.odds` or `bag-of-mice`.
pub fn find(name: &str) -> Option<&'static Example> {
    let stem = std::path::Path::new(name).file_stem()?.to_str()?.replace(['-', ' '], "_");
    EXAMPLES.iter().find(|example| example.name.eq_ignore_ascii_case(&stem))
}

fn list() -> String {
    let width = EXAMPLES.iter().map(|example| example.name.len()).max().unwrap_or(0);
    let mut text = String::new();
    for theme in EXAMPLES.chunk_by(|a, b| a.theme == b.theme) {
        text += &format!("{}\n", theme[0].theme);
        for example in theme {
            text += &format!("  {:width$}  {}\n", example.name, example.about());
        }
    }
    text + "\nRead one with `oddsmith examples craps`; run it with `oddsmith examples craps | oddsmith run -`.\n"
}

impl Example {
    /// The first sentence of its opening comment.
    fn about(&self) -> String {
        let lines = self.text.lines().map_while(|line| line.strip_prefix('#'));
        let comment = lines.map(str::trim).collect::<Vec<_>>().join(" ");
        let end = [". ", "? "].iter().filter_map(|stop| comment.find(stop)).min();
        end.map_or(comment.clone(), |end| comment[..=end].into())
    }

    fn json(&self) -> String {
        let Example { theme, name, text } = self;
        format!(
            "{}\n",
            json!({"format": 1, "theme": theme, "name": name, "about": self.about(), "text": text})
        )
    }
}
