//! From text to a tree.
//!
//! ```text
//! statement  = VARIABLE ":" expression
//!            | "if" expression block { "else" "if" expression block } [ "else" block ]
//!            | "loop" VARIABLE "over" expression block
//!            | "result" ":" expression                  only in a function, and last in its block
//!            | "function" ":" { word | VARIABLE [ ":" type ] } block     these three not in one
//!            | "output" expression [ "named" string ]
//!            | "set" string "to" ( string | expression )
//! expression = prefixed { operator prefixed }      tightest first: d @ ^ */ +- comparisons &|
//! prefixed   = { "d" | "#" | "!" | "-" | "+" } primary
//! primary    = number | VARIABLE | "(" expression ")" | "{" parts "}" | "[" { word | expression } "]"
//! part       = expression [ ".." expression ] [ ":" expression ]
//! ```

mod expression;
mod lexer;
mod parser;
mod statement;
pub(crate) mod tree;

use crate::problem::Outcome;
use lexer::Kind;

/// Reads a program, or finds its first mistake.
pub fn parse(text: &str) -> Outcome<tree::Tree> {
    parser::Parser::new(text)?.program()
}

/// Whether a text is plainly meant as an AnyDice program, though it may have mistakes.
pub fn resembles(text: &str) -> bool {
    if parse(text).is_ok() {
        return true;
    }
    // Forms that the other language lacks, found in the lines that this one can read.
    let tells = |line: &str| {
        let tokens = lexer::tokens(line).unwrap_or_default();
        let kinds: Vec<Kind> = tokens.iter().map(|token| token.kind).collect();
        match kinds[..] {
            [Kind::Word("function"), Kind::Symbol(':'), ..] => true,
            [Kind::Word("loop"), Kind::Variable(_), Kind::Word("over"), ..] => true,
            [Kind::Word("output"), ..] => kinds.contains(&Kind::Word("named")),
            _ => false,
        }
    };
    let is_model = |line: &str| ["let ", "fn ", "param "].iter().any(|word| line.starts_with(word));
    text.lines().any(tells) && !text.lines().any(is_model)
}
