//! The `oddsmith` command: arguments, files, progress and colour. All probability is the library's.

mod args;
mod classics;
mod failure;
mod files;
mod memory;
mod mines;
mod models;
mod session;
mod supervisor;

use clap::Parser;

use args::{Arguments, Command};
use failure::Failure;
use session::Session;

fn main() {
    let Arguments { command, common } = Arguments::parse();
    supervisor::run(common, move |session| dispatch(command, session))
}

fn dispatch(command: Command, session: &Session) -> Result<(), Failure> {
    match command {
        Command::Run { files, flags } => models::run(&files, &flags, session),
        Command::Eval { models, flags } => models::eval(&models, &flags, session),
        Command::Repl { flags } => models::repl(flags, session),
        Command::Examples { name } => models::examples(name.as_deref(), session),
        Command::Mines(command) => mines::dispatch(command, session),
        Command::Mice(flags) => classics::mice::run(&flags, session),
        Command::Kruskal(flags) => classics::kruskal::run(&flags, session),
        Command::Completions { shell } => session.print(&args::completions(shell)),
    }
}
