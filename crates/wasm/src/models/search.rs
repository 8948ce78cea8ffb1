//! Finding rows of a strategy by words such as `score = 0, pot >= 20, hold`.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use oddsmith::{Decision, Fraction, Value};

/// Each sign with the orderings that it allows. A sign comes before those that it starts with.
const SIGNS: [(&str, &[Ordering]); 8] = [
    ("==", &[Equal]),
    ("!=", &[Less, Greater]),
    ("<=", &[Less, Equal]),
    (">=", &[Greater, Equal]),
    ("=", &[Equal]),
    (":", &[Equal]),
    ("<", &[Less]),
    (">", &[Greater]),
];

/// Terms that a row must all fit.
pub struct Search(Vec<Term>);

enum Term {
    /// The start of the option taken, or a variable's name or value.
    Word(String),
    Comparison {
        name: String,
        allowed: &'static [Ordering],
        text: String,
        number: Option<Fraction>,
    },
}

impl Search {
    /// Fails on a term that none of the `rows` could fit by its very form, and says why.
    pub fn read(text: &str, rows: &[Decision]) -> Result<Search, String> {
        let mut names: Vec<&str> = Vec::new();
        for (name, _) in rows.iter().flat_map(|row| &row.variables) {
            if !names.contains(&name.as_str()) {
                names.push(name);
            }
        }
        let terms = split(text).into_iter().map(|text| {
            let term = Term::read(&text, &names);
            if let Term::Word(word) = &term
                && !rows.iter().any(|row| term.fits(row))
                && !rows.iter().flat_map(|row| &row.options).any(|(one, _)| written(one) == *word)
            {
                let help = match names.first() {
                    Some(first) => format!(
                        "The situations have `{}`: try `{first} = …`, or an option to take",
                        names.join("`, `")
                    ),
                    None => "Try an option to take".into(),
                };
                return Err(format!("nothing here is called `{text}`. {help}"));
            }
            Ok(term)
        });
        terms.collect::<Result<_, _>>().map(Search)
    }

    pub fn fits(&self, row: &Decision) -> bool {
        self.0.iter().all(|term| term.fits(row))
    }
}

impl Term {
    fn read(text: &str, names: &[&str]) -> Term {
        let comparison = names.iter().find_map(|name| {
            let rest = text.strip_prefix(&squeezed(name))?;
            let signed = |(sign, allowed)| Some((allowed, rest.strip_prefix(sign)?));
            let (allowed, value) = SIGNS.into_iter().find_map(signed)?;
            Some(match value {
                "" => Term::Word(squeezed(name)),
                _ => Term::Comparison {
                    name: name.to_string(),
                    allowed,
                    text: value.into(),
                    number: value.parse().ok(),
                },
            })
        });
        comparison.unwrap_or_else(|| Term::Word(text.into()))
    }

    fn fits(&self, row: &Decision) -> bool {
        let mut variables = row.variables.iter();
        match self {
            Term::Word(word) => {
                let taken = written(row.choice());
                let is_label = matches!(row.choice(), Value::Label(_));
                taken == *word
                    || is_label && taken.starts_with(word)
                    || variables.any(|(name, value)| {
                        squeezed(name).starts_with(word) || written(value) == *word
                    })
            }
            Term::Comparison { name, allowed, text, number } => variables.any(|(other, value)| {
                other == name
                    && match (value, number) {
                        (Value::Number(value), Some(number)) => {
                            allowed.contains(&value.cmp(number))
                        }
                        // A capped value, such as `12+`, is found by its number.
                        (Value::Label(label), Some(number))
                            if let Some(cap) =
                                label.strip_suffix('+').or(label.strip_suffix(" or less"))
                                && let Ok(cap) = cap.parse::<Fraction>() =>
                        {
                            allowed.contains(&cap.cmp(number))
                        }
                        _ => allowed.contains(&written(value).cmp(text)),
                    }
            }),
        }
    }
}

/// Splits at `and`, `&&` and the commas that are outside brackets and quotes.
fn split(text: &str) -> Vec<String> {
    let (mut depth, mut quoted) = (0, false);
    let text = text.replace(" and ", ",").replace("&&", ",");
    let parts = text.split(|character| {
        depth += i32::from("([".contains(character)) - i32::from(")]".contains(character));
        quoted ^= character == '"';
        character == ',' && depth == 0 && !quoted
    });
    parts.map(squeezed).filter(|part| !part.is_empty()).collect()
}

fn written(value: &Value) -> String {
    squeezed(&value.to_string())
}

/// Spaces, quotes and the case of ASCII letters make no difference.
fn squeezed(text: &str) -> String {
    text.replace([' ', '"'], "").to_ascii_lowercase()
}
