//! The `oddsmith` command, run inside the interpreter so that the wheel holds the engine once.

use std::ffi::OsString;

use oddsmith_cli::CappedAllocator;
use pyo3::prelude::*;

/// It has no cap until the command sets one.
#[global_allocator]
static ALLOCATOR: CappedAllocator = CappedAllocator;

/// Ends the process. Only for `oddsmith.__main__`, which has started no thread.
#[pyfunction]
pub fn run_command(arguments: Vec<OsString>) {
    oddsmith_cli::main(arguments)
}
