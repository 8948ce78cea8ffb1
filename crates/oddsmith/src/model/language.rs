//! The languages that a model may be written in.

use std::str::FromStr;

use crate::Error;

/// What a model's text is written in.
///
/// ```
/// use oddsmith::{Language, Model, Options};
///
/// let model = Model::in_language(Language::AnyDice, "stats", "output [highest 3 of 4d6]")?;
/// assert_eq!(model.solve(&Options::new())?.first().probability(18).to_string(), "7/432");
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Language {
    /// The language of `.odds` files.
    #[default]
    Odds,
    /// The language of anydice.com. A program has no params, and its outputs are known only once
    /// it has run.
    AnyDice,
}

impl Language {
    /// The language that a file's name stands for.
    ///
    /// ```
    /// use oddsmith::Language;
    ///
    /// assert_eq!(Language::of_file("attack.anydice"), Language::AnyDice);
    /// assert_eq!(Language::of_file("attack.txt"), Language::Odds);
    /// ```
    pub fn of_file(name: &str) -> Language {
        if name.to_lowercase().ends_with(".anydice") { Language::AnyDice } else { Language::Odds }
    }

    /// The language that a text is plainly written in, though it may have mistakes.
    ///
    /// ```
    /// use oddsmith::Language;
    ///
    /// assert_eq!(Language::of_text("output 3d6"), Language::AnyDice);
    /// assert_eq!(Language::of_text("3d6"), Language::Odds);
    /// ```
    pub fn of_text(text: &str) -> Language {
        if oddsmith_anydice::resembles(text) { Language::AnyDice } else { Language::Odds }
    }
}

impl FromStr for Language {
    type Err = Error;

    fn from_str(name: &str) -> Result<Language, Error> {
        match name.to_lowercase().as_str() {
            "odds" => Ok(Language::Odds),
            "anydice" => Ok(Language::AnyDice),
            _ => Err(Error::usage(format!("there is no language called `{name}`"))
                .with_help("there are `odds` and `anydice`")),
        }
    }
}
