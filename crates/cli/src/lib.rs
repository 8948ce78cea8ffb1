//! The `oddsmith` command: arguments, files, progress and colour. All probability is the library's.
//!
//! It is a library only so that the binary and the Python package can both start it.

mod args;
mod classics;
mod commands;
mod failure;
mod files;
mod man;
mod memory;
mod mines;
mod models;
mod png;
mod repl;
mod session;
mod supervisor;
mod terminal;

use std::ffi::OsString;

use clap::Parser;

use commands::Arguments;
pub use memory::CappedAllocator;

/// Runs the command and ends the process. The first argument is the program's name.
///
/// Call it before any thread is started, with [`CappedAllocator`] as the global allocator.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> ! {
    let Arguments { command, common } = Arguments::parse_from(arguments);
    supervisor::run(common, move |session| commands::dispatch(command, session))
}
