//! The library's advice in the page's own terms.

use oddsmith::{Error, Remedy};

pub fn worded(error: Error) -> Error {
    error.worded(|remedy| {
        Some(String::from(match remedy {
            Remedy::Fractions => "use the Fractions method",
            Remedy::Floats => "use the Decimals method",
            Remedy::Summary => "tick “Mean only”",
            Remedy::Simulation => "use the Simulate method",
            Remedy::MoreMemory => "raise “Memory”",
            Remedy::TotalOfMines => "give the total below",
            _ => return None,
        }))
    })
}

/// The first problem and its help, in one line.
pub fn refusal(error: Error) -> String {
    let error = worded(error);
    let help = error.diagnostics()[0].help().map(|help| format!("; {help}"));
    error.message().to_string() + &help.unwrap_or_default()
}
