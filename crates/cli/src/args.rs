//! The options that every command takes, and the readers of their values.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Args, ValueEnum};

#[derive(Args, Clone)]
#[command(next_help_heading = "Common options")]
pub struct Common {
    /// How to print the answer
    #[arg(long, global = true, value_enum, ignore_case = true, default_value_t = Style::Table)]
    pub format: Style,
    /// Also draw the answer, as SVG or PNG
    #[arg(long, global = true, value_name = "FILE.svg", value_parser = output_file("svg or png"))]
    pub plot: Option<PathBuf>,
    /// How many threads to use; the answer is the same on any number [default: all cores]
    #[arg(long, global = true, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
    /// Give up after this long (not for `repl`)
    #[arg(long, global = true, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// Give up rather than use more memory than this: 500MB, 16GB
    #[arg(long, global = true, value_name = "SIZE", value_parser = size, default_value = "4GB")]
    pub max_memory: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Style {
    Table,
    Markdown,
    Json,
    Csv,
}

/// What a command writes. Markdown is a way to show its table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Table,
    Json,
    Csv,
}

/// The name of a file to write, which must end as its kind does: `--plot *.odds` would otherwise
/// put a chart in place of the first model. Standard output (`-`), a pipe or a device will also do.
pub fn output_file(extension: &'static str) -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(move |path| {
        let named = path.extension().is_some_and(|end| {
            extension.split(" or ").any(|allowed| end.eq_ignore_ascii_case(allowed))
        });
        let is_stream = path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir());
        match named || is_stream || path.as_os_str() == "-" {
            true => Ok(path),
            false => Err(format!(
                "the file to write must end in .{}, or be - for standard output",
                extension.replace("or ", "or .")
            )),
        }
    })
}

/// A whole number as people write large ones: `1000000`, `1_000_000`, `1,000,000` or `1e6`.
pub fn count(text: &str) -> Result<u64, String> {
    // `100.000` is a hundred thousand in much of the world.
    if let Some((_, decimals)) = text.rsplit_once('.')
        && !text.starts_with(['0', '.'])
        && decimals.len() == 3
        && decimals.bytes().all(|byte| byte.is_ascii_digit())
    {
        return Err(format!(
            "a point does not mark thousands here: write {}",
            text.replace('.', "")
        ));
    }
    let grouped = text.split(',').skip(1).all(|group| group.len() == 3);
    let digits = text.replace(['_', ','], "");
    let scientific = || digits.parse::<oddsmith::Fraction>().ok()?.to_i64()?.try_into().ok();
    let count = digits.parse().ok().or_else(scientific).filter(|_| grouped);
    count.ok_or_else(|| "expected a whole number such as 1000000 or 1e6".into())
}

pub fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.trim_end_matches('s').parse().ok().filter(|&seconds| seconds > 0.0);
    let duration = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.ok_or_else(|| "expected a number of seconds above 0, such as 10 or 0.5".into())
}

fn size(text: &str) -> Result<u64, String> {
    let text = text.to_ascii_lowercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit = unit.trim_end_matches('b').trim_end_matches('i');
    let power = ["", "k", "m", "g", "t"].iter().position(|known| *known == unit);
    let bytes = number.trim().parse::<f64>().ok().zip(power);
    let bytes = bytes.map(|(number, power)| (number * 1024f64.powi(power as i32)) as u64);
    let bytes = bytes.filter(|&bytes| bytes >= 1 << 20);
    bytes.ok_or_else(|| "expected a size of at least 1MB, such as 500MB or 16GB".into())
}
