//! A prompt that answers each model typed at it, and remembers declarations.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use clap::Parser;
use oddsmith::{ErrorKind, Language, Mode, Model, Options};
use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;

use crate::failure::Failure;
use crate::models::{self, Flags};
use crate::session::Session;
use crate::terminal::takes_colour;

const HELP: &str = "\
Type a model, such as 4d6kh3, to see its odds. Statements such as `let`, `param`, `fn` and
`observe` are remembered for the lines after them; declaring a name again replaces it.
  :options FLAGS  use these flags of `oddsmith eval` from now on, such as --at-least
  :show           list what is remembered
  :undo           forget the last statement
  :reset          forget them all
  :quit           leave, as Ctrl-D does
";

const DECLARATIONS: [&str; 4] = ["let", "param", "const", "fn"];

struct Repl<'a> {
    remembered: Vec<String>,
    flags: Flags,
    session: &'a Session,
}

#[derive(Parser)]
#[command(name = ":options", no_binary_name = true)]
struct Line {
    #[command(flatten)]
    flags: Flags,
    /// Lets the flags that depend on `--plot` be checked.
    #[arg(long, hide = true)]
    plot: Option<PathBuf>,
}

pub fn repl(flags: Flags, session: &Session) -> Result<(), Failure> {
    if session.common.timeout.is_some() {
        return Err(Failure::Usage(
            "the prompt takes no --timeout; Ctrl-C stops a long line".into(),
        ));
    }
    let unusable = |error| Failure::Usage(format!("cannot read a line: {error}"));
    let mut editor = DefaultEditor::new().map_err(unusable)?;
    let interactive = std::io::stdin().is_terminal();
    let history =
        std::env::home_dir().filter(|_| interactive).map(|home| home.join(".oddsmith_history"));
    if let Some(history) = &history {
        // There is none the first time.
        let _ = editor.load_history(history);
        session.note("Type a model such as 4d6kh3, or :help.");
    }
    session.wind_down_on_stop();
    let mut repl = Repl { remembered: Vec::new(), flags, session };
    loop {
        let entry = match read_entry(&mut editor) {
            Ok(entry) if [":quit", ":q", "quit", "exit"].contains(&entry.trim()) => return Ok(()),
            Ok(entry) => entry,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => return Ok(()),
            Err(error) => return Err(unusable(error)),
        };
        if let Some(history) = &history {
            let _ = editor.add_history_entry(&entry).and_then(|_| editor.append_history(history));
        }
        match repl.enter(entry.trim()) {
            Err(Failure::ClosedPipe) => return Ok(()),
            Err(failure) => session.note(
                &failure.render(takes_colour(&std::io::stderr())).unwrap_or("stopped".into()),
            ),
            Ok(()) => {}
        }
        session.resume();
    }
}

/// Reads lines until every bracket is closed.
fn read_entry(editor: &mut DefaultEditor) -> rustyline::Result<String> {
    let mut entry = editor.readline("> ")?;
    while open_brackets(&entry) > 0 {
        match editor.readline("… ") {
            Err(ReadlineError::Eof) => break,
            line => entry = format!("{entry}\n{}", line?),
        }
    }
    Ok(entry)
}

fn open_brackets(text: &str) -> i64 {
    let mut depth = 0;
    for line in text.lines() {
        let (mut quoted, mut escaped) = (false, false);
        for letter in line.chars() {
            match letter {
                _ if std::mem::take(&mut escaped) => {}
                '\\' => escaped = quoted,
                '"' => quoted = !quoted,
                _ if quoted => {}
                '#' => break,
                '(' | '[' | '{' => depth += 1,
                ')' | ']' | '}' => depth -= 1,
                _ => {}
            }
        }
    }
    depth
}

impl Repl<'_> {
    fn enter(&mut self, entry: &str) -> Result<(), Failure> {
        match entry.split_once(' ').unwrap_or((entry, "")) {
            ("", _) => {}
            (":help" | "help" | "?", "") => self.session.print(HELP)?,
            (":show", _) => self.session.print(&script(&self.remembered, ""))?,
            (":undo", _) => drop(self.remembered.pop()),
            (":reset", _) => self.remembered.clear(),
            (":options", words) => match Line::try_parse_from(words.split_whitespace()) {
                Ok(Line { flags, plot: None }) => {
                    self.session.declare_output(flags.strategy.as_deref())?;
                    self.flags = flags;
                }
                Ok(_) => {
                    return Err(Failure::Usage("give --plot when starting `oddsmith repl`".into()));
                }
                Err(error) => self.session.note(&error.to_string()),
            },
            (word, _) if word.starts_with(':') => {
                return Err(Failure::Usage(format!(
                    "there is no command {word}; :help lists them"
                )));
            }
            _ if entry.ends_with(".odds") && Path::new(entry).is_file() => {
                models::run(&[entry.into()], &self.flags, self.session)?;
            }
            _ => self.evaluate(entry)?,
        }
        Ok(())
    }

    /// Answers an entry that gives a value, and remembers one that does not.
    fn evaluate(&mut self, entry: &str) -> Result<(), Failure> {
        if let Some(language @ Language::AnyDice) = self.flags.language {
            let program = Model::in_language(language, "input", entry)?;
            return models::answer(vec![program], &self.flags, self.session);
        }
        let no_question = match Model::named("input", &script(&self.remembered, entry)) {
            Ok(model) => return models::answer(vec![model], &self.flags, self.session),
            Err(error) => error,
        };
        let checked = |statements: Vec<String>| {
            Model::named("input", &script(&statements, "return 0")).map(|model| (model, statements))
        };
        let added = || checked([&self.remembered[..], &[entry.into()]].concat());
        let earlier = declared(entry)
            .and_then(|name| self.remembered.iter().rposition(|old| declared(old) == Some(name)));
        let (model, statements) = match earlier {
            Some(index) => {
                let mut replaced = self.remembered.clone();
                replaced[index] = entry.into();
                // `let x = x + 1` needs the old one.
                checked(replaced).or_else(|error| added().map_err(|_| error))?
            }
            None if declared(entry).is_some() => added()?,
            None => added().map_err(|_| no_question)?,
        };
        // A statement that faults would spoil every entry after it.
        match model.solve(&Options::new().mode(Mode::Float).control(self.session.control())) {
            Err(error) if error.kind() != ErrorKind::Limit => return Err(error.into()),
            _ => self.remembered = statements,
        }
        Ok(())
    }
}

fn script(statements: &[String], last: &str) -> String {
    statements.iter().map(|statement| format!("{statement}\n")).collect::<String>() + last
}

/// The name that a statement declares.
fn declared(statement: &str) -> Option<&str> {
    let (keyword, others) = statement.split_once(' ')?;
    let name = others.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next()?;
    (DECLARATIONS.contains(&keyword) && !name.is_empty()).then_some(name)
}
