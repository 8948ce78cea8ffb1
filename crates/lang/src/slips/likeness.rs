//! Whether two labels look like two spellings of one word.

use unicode_normalization::UnicodeNormalization;

/// Longer labels are compared only for their case, spaces and quotes.
const LONGEST_WORD: usize = 60;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Likeness {
    /// They differ in case, accents, or the kind of space, dash or quote.
    Form,
    /// They differ in a letter or two, as two real words seldom do.
    Misspelt,
    /// They differ in a letter or two, and may both be words.
    Near,
}

/// A label without what its reader overlooks.
pub fn plain(label: &str) -> Vec<char> {
    let letters: Vec<char> = if label.is_ascii() {
        label.to_ascii_lowercase().chars().collect()
    } else {
        oddsmith_core::beyond_starter();
        label.nfd().flat_map(char::to_lowercase).collect()
    };
    let letter_at = |at: usize| letters.get(at).is_some_and(|c| c.is_alphabetic());
    let plain = letters.iter().enumerate().filter_map(|(at, &c)| match c {
        _ if c.is_whitespace() => None,
        // Accents, variation selectors, and characters of no width.
        '\u{300}'..='\u{36f}' | '\u{fe00}'..='\u{fe0f}' => None,
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => None,
        '_' | '-' | '‐'..='―' if at > 0 && letter_at(at - 1) && letter_at(at + 1) => None,
        '‐'..='―' | '−' => Some('-'),
        '‘' | '’' | 'ʼ' | '`' | '′' | '“' | '”' | '„' | '"' => Some('\''),
        _ => Some(c),
    });
    plain.collect()
}

/// How alike two different labels are, given as [`plain`] makes them.
pub fn likeness(a: &[char], b: &[char]) -> Option<Likeness> {
    let (shorter, longer) = (a.len().min(b.len()), a.len().max(b.len()));
    if a == b {
        return (longer > 0).then_some(Likeness::Form);
    }
    if longer - shorter > 2 || !(3..=LONGEST_WORD).contains(&longer) {
        return None;
    }
    let start = a.iter().zip(b).take_while(|(x, y)| x == y).count();
    let ends = a[start..].iter().rev().zip(b[start..].iter().rev());
    let end = ends.take_while(|(x, y)| x == y).count();
    let (x, y) = (&a[start..a.len() - end], &b[start..b.len() - end]);
    // Digits and signs tell labels apart on purpose, and so does one sign of a script without case.
    if !x.iter().chain(y).all(|c| c.is_lowercase()) {
        return None;
    }
    let swapped = matches!((x, y), ([p, q], [r, s]) if p == s && q == r);
    let text = |letters: &[char]| letters.iter().collect::<String>();
    match strsim::osa_distance(&text(x), &text(y)) {
        1 if swapped || longer >= 5 && start > 0 => Some(Likeness::Misspelt),
        1 if longer >= 5 || start > 0 => Some(Likeness::Near),
        // Two letters more in front make another word: "uncommon", "female".
        2 if start > 0 && shorter >= 8 => Some(Likeness::Misspelt),
        2 if start > 0 && shorter >= 5 => Some(Likeness::Near),
        _ => None,
    }
}

/// Whether two labels differ only in a last letter or numeral that stands alone, as "door A" and
/// "door C" do.
pub fn are_numbered(a: &str, b: &str) -> bool {
    fn stem(label: &str) -> Option<&str> {
        let stem = label.trim_end_matches(['I', 'V', 'X']);
        let (at, last) = label.char_indices().next_back()?;
        let stem = if stem.len() < label.len() { stem } else { &label[..at] };
        let before = stem.chars().next_back()?;
        (!before.is_alphanumeric() || before.is_lowercase() && last.is_uppercase()).then_some(stem)
    }
    stem(a).is_some() && stem(a) == stem(b)
}
