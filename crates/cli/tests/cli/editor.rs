//! The TextMate grammar in `editors/vscode` has the language's own words.

use oddsmith::Model;

const GRAMMAR: &str = include_str!("../../../../editors/vscode/syntaxes/odds.tmLanguage.json");

#[test]
fn the_grammar_has_every_word_and_no_other() {
    let grammar: serde_json::Value = serde_json::from_str(GRAMMAR).unwrap();
    let (bools, keywords) = Model::keywords().iter().partition(|word| word.parse::<bool>().is_ok());
    for (scope, mut words) in [
        ("constant.language.boolean.odds", bools),
        ("keyword.control.odds", keywords),
        ("support.function.odds", Model::builtins().to_vec()),
    ] {
        words.sort_unstable();
        let words = format!("(?:{})", words.join("|"));
        let mut rules = grammar["patterns"].as_array().unwrap().iter();
        let pattern = rules.find(|rule| rule["name"] == scope).unwrap()["match"].as_str().unwrap();
        assert!(pattern.starts_with(&format!("\\b{words}")), "{scope} should list {words}");
    }
}
