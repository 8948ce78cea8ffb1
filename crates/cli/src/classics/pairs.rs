//! Pairs of counts, read as they arrive.

use std::io::{BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::args::count;
use crate::failure::Failure;

const LONGEST_LINE: usize = 4096;

/// A pair is a line of two numbers, or two lines of one.
pub struct Pairs {
    input: BufReader<Box<dyn Read>>,
    line: u64,
    after_return: bool,
}

impl Pairs {
    pub fn new(input: impl Read + 'static) -> Pairs {
        let mut decoder = DecodeReaderBytesBuilder::new();
        let text = decoder.encoding(Some(encoding_rs::UTF_8)).bom_override(true).build(input);
        Pairs { input: BufReader::new(Box::new(text)), line: 0, after_return: false }
    }

    /// The line that was read last.
    pub fn line(&self) -> u64 {
        self.line
    }

    /// Whether the next pair may have to be waited for.
    pub fn may_wait(&self) -> bool {
        let lines = self.input.buffer().split_inclusive(|&byte| byte == b'\n');
        let whole = |line: &&[u8]| line.ends_with(b"\n") && !line.trim_ascii().is_empty();
        lines.filter(whole).nth(1).is_none()
    }

    pub fn read(&mut self) -> Result<Option<(u64, u64)>, Failure> {
        let (mut text, mut first) = (Vec::new(), None);
        loop {
            let more = self.read_line(&mut text)?;
            let numbers = numbers(&String::from_utf8_lossy(&text));
            match (first, &numbers.map_err(|problem| fault(self.line, &problem))?[..]) {
                (None, []) if !more => return Ok(None),
                (_, []) if more => {}
                (None, &[white]) => first = Some((white, self.line)),
                (None, &[white, black]) | (Some((white, _)), &[black]) => {
                    return Ok(Some((white, black)));
                }
                (Some((_, line)), _) => return Err(fault(line, "it has 1 number, not 2")),
                (None, all) => {
                    return Err(fault(self.line, &format!("it has {} numbers, not 2", all.len())));
                }
            }
        }
    }

    /// A line ends with LF, CR or both. False at the end of the input.
    fn read_line(&mut self, text: &mut Vec<u8>) -> Result<bool, Failure> {
        text.clear();
        self.line += 1;
        for byte in self.input.by_ref().bytes() {
            let byte =
                byte.map_err(|error| Failure::Usage(format!("cannot read <stdin>: {error}")))?;
            match (std::mem::replace(&mut self.after_return, byte == b'\r'), byte) {
                (true, b'\n') => {}
                (_, b'\n' | b'\r') => return Ok(true),
                _ if text.len() < LONGEST_LINE => text.push(byte),
                _ => return Err(fault(self.line, "it is longer than 4,096 bytes")),
            }
        }
        Ok(!text.is_empty())
    }
}

fn fault(line: u64, problem: &str) -> Failure {
    Failure::Fault(format!(
        "line {line}: {problem}\nwrite the white mice and then the black, as in `5 5`"
    ))
}

/// A comma separates numbers, unless something else does and it marks thousands.
fn numbers(line: &str) -> Result<Vec<u64>, String> {
    let words = line.split(|c: char| c.is_whitespace() || c == ';');
    let mut words: Vec<&str> =
        words.map(|word| word.trim_matches(',')).filter(|word| !word.is_empty()).collect();
    if let [word] = words[..]
        && let Some((white, black)) = word.split_once(',')
    {
        if black.starts_with('0') && black.len() > 1 || black.contains(',') {
            return Err(format!("`{word}` could be one number or several"));
        }
        words = vec![white, black];
    }
    words.into_iter().map(|word| mice(word.trim_matches('"'))).collect()
}

/// A count of mice.
pub fn mice(word: &str) -> Result<u64, String> {
    let is_hidden = |c: &char| !c.is_ascii_graphic() && c.escape_debug().len() > 1;
    if let Some(hidden) = word.chars().find(is_hidden) {
        return Err(format!("it has an invisible character, U+{:04X}: delete it", hidden as u32));
    }
    let plain = !word.contains(['/', '%']);
    count(word).ok().filter(|_| plain).ok_or_else(|| {
        let shown: String = word.chars().take(24).collect();
        match word.starts_with('-') && count(&word[1..]).is_ok() {
            true => format!("`{shown}` is negative, and a number of mice cannot be"),
            false => format!("`{shown}` is not a whole number of mice, up to 10^18"),
        }
    })
}
