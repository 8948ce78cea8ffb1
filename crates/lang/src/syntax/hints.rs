//! What to tell people who write as they would in Python, JavaScript, AnyDice or Roll20.

use super::literal::Mistake;
use super::token::{KEYWORDS, Token};
use crate::diagnostic::closest;

pub const COMMENT: &str = "write `# like this`, up to the end of the line";
pub const BRACES: &str = "a block goes in braces: `if x > 3 { … } else { … }`";
pub const CONDITIONAL: &str = "write `if condition { a } else { b }`";

/// Signs of other languages, each with the one to write. Longer ones come first.
#[rustfmt::skip]
const RESPELT: &[(&str, &str)] = &[
    ("===", "=="), ("!==", "!="), ("<>", "!="), ("=<", "<="), (":=", "="), ("->", "=>"),
    ("...", ".."), ("..=", ".."), ("…", ".."), ("&&", "and"), ("||", "or"), ("&", "and"),
    ("^", "**"), ("−", "-"), ("–", "-"), ("—", "-"), ("×", "*"), ("·", "*"), ("÷", "/"),
    ("≥", ">="), ("≤", "<="), ("≠", "!="), ("，", ","),
];

/// Signs with no counterpart, each with what to do.
const ABSENT: &[(&str, &str)] = &[
    ("++", "write `x += 1`"),
    ("//=", "write `x = x // y`"),
    ("**=", "write `x = x ** y`"),
    ("/=", "write `x = x / y`"),
    ("%=", "write `x = x % y`"),
    ("..<", "a range includes both ends: write `a..b - 1`"),
    ("|", "write `or` between conditions, and `,` between the constants of a match arm"),
    ("?", CONDITIONAL),
    ("@", "for the highest of a roll write `roll(4, d6).highest(1).sum()`"),
];

/// The foreign sign that `text` starts with: its length, the mistake, and what it stands for.
pub fn foreign_sign(text: &str) -> Option<(usize, Mistake, Token)> {
    let mistake = |sign: &str, help: &str| Mistake::new(format!("there is no `{sign}`"), help);
    if let Some((sign, meant)) = RESPELT.iter().find(|(sign, _)| text.starts_with(sign)) {
        let mut mistake = mistake(sign, &format!("write `{meant}`"));
        if let Some(dash) = sign.chars().next().filter(|_| *meant == "-") {
            mistake.message = format!("`{dash}` (U+{:04X}) only looks like a minus", dash as u32);
        }
        return Some((sign.len(), mistake, Token::Fixed(meant)));
    }
    if let Some((sign, help)) = ABSENT.iter().find(|(sign, _)| text.starts_with(sign)) {
        return Some((sign.len(), mistake(sign, help), Token::Invalid));
    }
    if text.starts_with('!') && !text.starts_with("!=") {
        let help = "write `not x` to negate; `!` explodes the dice that it touches, as in `3d6!`";
        return Some((1, Mistake::new("`!` cannot stand here", help), Token::Invalid));
    }
    let after = text.strip_prefix("--")?.trim_start_matches(' ');
    let ends = after.is_empty() || after.starts_with(['\r', '\n', ';', '}', ')', '#']);
    ends.then(|| (2, mistake("--", "write `x -= 1`"), Token::Invalid))
}

/// What to write for a statement that starts with this name and does not parse.
pub fn foreign_statement(word: &str) -> Option<String> {
    let help = match word {
        "elif" | "elsif" | "elseif" => "write `else if`",
        "def" | "function" | "func" | "fun" => "write a function as `fn name(a, b) { … }`",
        "var" | "val" | "int" | "float" | "bool" | "local" => "declare a variable with `let x = 0`",
        "output" | "print" | "puts" | "echo" | "yield" => {
            "write `return 3d6`, or name several outputs: `return attack: d20, damage: 2d6`"
        }
        "switch" | "case" | "when" => "write `match x { 1, 2 => …, _ => … }`",
        "do" | "repeat" | "until" => "write `loop { … if done { break } }`",
        "foreach" => "write `for x in xs { … }`",
        "unless" => "write `if not condition { … }`",
        "import" | "from" | "use" => "a model is one file, and every function is built in",
        "assert" | "given" | "require" | "assume" => {
            "to discard the plays in which a condition fails, write `observe condition`"
        }
        "set" => "declare a value that can be set from outside with `param n = 5`",
        _ => {
            let keyword = closest(word, KEYWORDS.iter().copied())?;
            return Some(format!("did you mean `{keyword}`?"));
        }
    };
    Some(help.to_string())
}
