//! Numbers and labels.

use dashu_int::UBig;
use dashu_ratio::RBig;
use oddsmith_core::Ratio;
use unicode_normalization::UnicodeNormalization;

/// Why a literal is wrong.
pub struct Mistake {
    pub message: String,
    pub help: String,
}

impl Mistake {
    pub fn new(message: impl Into<String>, help: impl Into<String>) -> Mistake {
        Mistake { message: message.into(), help: help.into() }
    }
}

/// The number that `text` starts with, unless it is too large, and its length.
pub fn number(text: &str) -> (Option<Ratio>, usize) {
    let digits = |from: usize| {
        let rest = text.get(from..).filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        rest.map(|rest| rest.split(|c: char| !c.is_ascii_digit() && c != '_').next().unwrap_or(""))
    };
    let whole = digits(0).unwrap_or("");
    let mut end = whole.len();
    let fraction = digits(end + 1).filter(|_| text[end..].starts_with('.'));
    end += fraction.map_or(0, |fraction| fraction.len() + 1);
    let mut exponent = Some(0);
    if text[end..].starts_with(['e', 'E']) {
        let signed = usize::from(text[end + 1..].starts_with(['+', '-']));
        if let Some(power) = digits(end + 1 + signed) {
            let length = 1 + signed + power.len();
            exponent = text[end + 1..end + length].parse::<i32>().ok();
            end += length;
        }
    }
    (exponent.and_then(|exponent| decimal(whole, fraction.unwrap_or(""), exponent)), end)
}

fn decimal(whole: &str, fraction: &str, exponent: i32) -> Option<Ratio> {
    let fraction = fraction.replace('_', "");
    let fraction = fraction.trim_end_matches('0');
    let digits = whole.replace('_', "") + fraction;
    let exponent = exponent.checked_sub(fraction.len().try_into().ok()?)?;
    if digits.len().max(exponent.unsigned_abs() as usize) > Ratio::MOST_BITS {
        return None;
    }
    let (digits, scale) =
        (digits.parse::<UBig>().ok()?, UBig::from(10_u8).pow(exponent.unsigned_abs() as usize));
    Ratio::from_big(if exponent < 0 {
        RBig::from_parts(digits.into(), scale)
    } else {
        (digits * scale).into()
    })
}

/// The label that starts after an opening quote, and its length with the closing quote.
pub fn label(text: &str, closers: &[char]) -> (Result<String, Mistake>, usize) {
    let mut chars = text.char_indices();
    while let Some((at, c)) = chars.next() {
        match c {
            '\\' if !text[at + 1..].starts_with(['\r', '\n']) => drop(chars.next()),
            '\r' | '\n' => return (Err(unclosed()), at),
            _ if closers.contains(&c) => return (unescape(&text[..at]), at + c.len_utf8()),
            _ => {}
        }
    }
    (Err(unclosed()), text.len())
}

/// A label in Unicode's composed form, so that `é` is one label however it was typed.
pub fn composed(label: &str) -> String {
    if label.is_ascii() {
        return label.into();
    }
    // The tables of Unicode are large.
    oddsmith_core::beyond_starter();
    label.nfc().collect()
}

fn unclosed() -> Mistake {
    Mistake::new("this label is never closed", "end it with `\"` on the same line")
}

/// Escapes are JSON's, so that settings can be written by a JSON library.
fn unescape(inside: &str) -> Result<String, Mistake> {
    if !inside.contains('\\') {
        return Ok(inside.to_string());
    }
    serde_json::from_str(&format!("\"{}\"", inside.replace('\t', "\\t"))).map_err(|_| {
        Mistake::new(
            "this label has an unknown escape",
            r#"write `\\` for a backslash; the others are `\"`, `\n`, `\t` and `\u00e9`"#,
        )
    })
}
