//! Dice notation, such as `10d10r1!kh5`.

use super::literal::Mistake;
use super::token::word_length;
use crate::diagnostic::excerpt;
use crate::tree::{Dice, Keep, Reroll};

const NOTATION: &str = "dice are written `3d6`, `d%`, `4dF`; then `r1` or `ro1` to reroll, then \
                        `!` to explode, then `kh3`, `kl3`, `dh1` or `dl1` to keep or drop";

/// The dice that `text` starts with and their length, if its whole first word spells dice.
pub fn dice(text: &str) -> Option<(Result<Dice, Mistake>, usize)> {
    let mut reader = Reader { rest: text, too_large: false };
    let written = reader.number();
    if !reader.eat("d") {
        return None;
    }
    // Without a count, `df` is a name and `d%n` a remainder.
    let (low, high) = match reader.number() {
        Some(sides) => (1, sides),
        None if (written.is_some() || reader.rest.starts_with('F')) && reader.eat("f") => (-1, 1),
        None if reader.eat("%") => (1, 100),
        None => return None,
    };
    let touched = word_length(reader.rest) > 0 || reader.rest.starts_with('(');
    if written.is_none() && text[1..].starts_with('%') && touched {
        return None;
    }
    let count = written.unwrap_or(1);
    let reroll = if reader.eat("ro") {
        Some(Reroll::Once { up_to: reader.number()? })
    } else if reader.eat("r") {
        Some(Reroll::Always { up_to: reader.number()? })
    } else {
        None
    };
    let explodes = starts_with_bang(reader.rest) && reader.eat("!");
    let keep = reader.keep(count);
    let length = text.len() - reader.rest.len();
    if word_length(reader.rest) > 0 || starts_with_bang(reader.rest) {
        let tail = reader.rest.trim_start_matches('!');
        let length = text.len() - tail.len() + word_length(tail);
        let word = &text[..length];
        return (written.is_some() || word.contains('!')).then(|| (Err(misspelt(word)), length));
    }
    let dice = Dice { count, low, high, reroll, explodes, keep };
    let too_large = || Mistake::new("these dice are too large", "numbers must fit in 64 bits");
    Some((if reader.too_large { Err(too_large()) } else { playable(dice) }, length))
}

/// What to write for a word that looks like dice and is not.
pub fn misspelt_dice(word: &str) -> Option<String> {
    let (count, rest) = word.split_once(['d', 'D'])?;
    let tail = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    let sides = &rest[..rest.len() - tail.len()];
    let counted = count.bytes().all(|byte| byte.is_ascii_digit());
    if sides.is_empty() {
        let sides = if tail.is_empty() { "sides" } else { tail };
        return (counted && !count.is_empty())
            .then(|| format!("for computed sides write `roll({count}, d({sides})).sum()`"));
    }
    if !counted {
        return tail
            .is_empty()
            .then(|| format!("for a computed count write `roll({count}, d{sides}).sum()`"));
    }
    let lower = tail.to_lowercase();
    let modifier = lower.trim_end_matches(|c: char| c.is_ascii_digit());
    let number = &lower[modifier.len()..];
    let (before, modifier) = modifier.split_at(usize::from(modifier.starts_with('!')));
    let head = format!("{count}d{sides}");
    Some(match modifier {
        "k" | "h" | "b" => format!("to keep the highest write `{head}{before}kh{number}`"),
        "l" | "w" => format!("to keep the lowest write `{head}{before}kl{number}`"),
        "d" => format!("to drop the lowest write `{head}{before}dl{number}`"),
        "!" | "x" | "e" => format!("to explode write `{head}!`, which adds each new roll"),
        "r" | "ro" => format!("say which face or lower is rerolled: `{head}{modifier}1`"),
        _ if count.is_empty() && before.is_empty() => return None,
        _ => NOTATION.to_string(),
    })
}

pub fn misspelt(word: &str) -> Mistake {
    let word = excerpt(word);
    let help = misspelt_dice(&word).unwrap_or_else(|| NOTATION.to_string());
    Mistake::new(format!("`{word}` is not dice notation"), help)
}

/// `d6!=3` is `d6 != 3`, and `d6!==7` is `d6! == 7`.
fn starts_with_bang(text: &str) -> bool {
    text.starts_with('!') && (!text.starts_with("!=") || text.starts_with("!=="))
}

fn playable(dice: Dice) -> Result<Dice, Mistake> {
    let lowest_left = match dice.reroll {
        Some(Reroll::Always { up_to }) => up_to.saturating_add(1).max(dice.low),
        _ => dice.low,
    };
    if dice.high < dice.low {
        Err(Mistake::new("a die needs at least one side", "for a die from 0 write `d10 - 1`"))
    } else if lowest_left > dice.high || dice.reroll == Some(Reroll::Always { up_to: dice.high }) {
        Err(Mistake::new(
            "every face of this die is rerolled, for ever",
            "`r2` rerolls 2 or lower until it is higher, and `ro2` only once",
        ))
    } else if dice.explodes && lowest_left == dice.high {
        Err(Mistake::new("this die always shows its top face, so it explodes for ever", "drop `!`"))
    } else {
        Ok(dice)
    }
}

struct Reader<'s> {
    rest: &'s str,
    too_large: bool,
}

impl Reader<'_> {
    fn eat(&mut self, letters: &str) -> bool {
        let found = self.rest.get(..letters.len()).is_some_and(|s| s.eq_ignore_ascii_case(letters));
        if found {
            self.rest = &self.rest[letters.len()..];
        }
        found
    }

    fn number(&mut self) -> Option<i64> {
        let after = self.rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let digits = &self.rest[..self.rest.len() - after.len()];
        self.rest = after;
        let value = (!digits.is_empty()).then(|| digits.parse())?;
        self.too_large |= value.is_err();
        Some(value.unwrap_or(1))
    }

    fn keep(&mut self, count: i64) -> Option<Keep> {
        let letters = ["kh", "kl", "dh", "dl"].into_iter().find(|letters| self.eat(letters))?;
        let number = self.number().unwrap_or(1).min(count);
        Some(match letters {
            "kh" => Keep::Highest(number),
            "kl" => Keep::Lowest(number),
            "dh" => Keep::Lowest(count - number),
            _ => Keep::Highest(count - number),
        })
    }
}
