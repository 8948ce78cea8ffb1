//! `oddsmith._engine`, the private native half of the Python package. It runs the library and
//! converts what comes back; the public API is the Python beside it.

mod classics;
mod command;
mod convert;
mod mines;
mod models;
mod picture;
mod question;
mod replays;
mod work;

use pyo3::prelude::*;

// `work` relies on the GIL to keep its lock free during a fork.
#[pymodule(gil_used = true)]
mod _engine {
    #[pymodule_export]
    use crate::classics::{kruskal, mice};
    #[pymodule_export]
    use crate::command::run_command;
    #[pymodule_export]
    use crate::convert::decode;
    #[pymodule_export]
    use crate::mines::{WinRate, advise, analyze, curve, is_binary, optimal, parse_board, play};
    #[pymodule_export]
    use crate::models::{Answer, Model, combine, report, with_imports};
    #[pymodule_export]
    use crate::picture::Picture;
    #[pymodule_export]
    use crate::replays::{generate, review, review_all};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
