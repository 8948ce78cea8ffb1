//! The `oddsmith` command: arguments, files, progress and colour. All probability is the library's.

mod args;
#[allow(dead_code)]
mod failure;
#[allow(dead_code)]
mod files;
mod memory;
#[allow(dead_code)]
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
        Command::Completions { shell } => session.print(&args::completions(shell)),
    }
}
