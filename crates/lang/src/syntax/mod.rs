//! Text to syntax.
//!
//! ```text
//! model      = { item | statement }             each ends at a line end, `;` or its own `}`
//! item       = ("param" | "const") name ["(" ")"] "=" expr | "import" label
//!            | "fn" name "(" { ["&"] name ["(" ")"] } ")" block | "maximize" | "minimize"
//! statement  = "let" pattern "=" expr | expr [("=" | "+=" | "-=" | "*=") expr]
//!            | "while" expr block | "loop" block | "for" pattern "in" expr block
//!            | "break" | "continue" | "observe" expr | "assert" expr
//!            | ("return" | "yield") [expr | word ":" expr {"," word ":" expr}]
//! pattern    = name | "_" | "(" pattern {"," pattern} ")"
//! block      = "{" { statement } "}"
//! expr       = operands joined by, loosest first:
//!              or · and · not · == != < <= > >= in, not in · .. · + - · * / // % · unary - · **
//! operand    = primary { "[" expr "]" | "." name [arguments] }
//! primary    = number | dice | label | "true" | "false" | name [arguments] | block
//!            | "(" expr {"," expr} ")" | "[" [expr {"," expr}] "]"
//!            | "(" name ":" expr {"," name ":" expr} ")" | "[" (":" | expr ":" expr {"," expr ":" expr}) "]"
//!            | "[" expr "for" pattern "in" expr { "for" pattern "in" expr | "if" expr } "]"
//!            | "if" expr block { "else" "if" expr block } ["else" block]
//!            | "match" expr "{" { expr {"," expr} "=>" statement } "}"
//! arguments  = "(" [expr [":" expr] {"," expr [":" expr]}] ")"
//! ```
//!
//! `import`, `assert` and `yield` are names too, wherever they can be.

pub(crate) mod ast;
mod dice;
mod expression;
mod hints;
mod lexer;
mod literal;
mod parser;
mod primary;
mod statement;
pub(crate) mod token;

pub(crate) use dice::misspelt_dice;
pub use dice::respell_first_release;
pub(crate) use literal::composed;
pub use token::{KEYWORDS, is_line_break};

use crate::diagnostic::{Diagnostic, Diagnostics};

const MAX_SOURCE_BYTES: usize = 1 << 20;

/// The model with its warnings, or its errors.
pub(crate) fn parse(source: &str) -> Result<(ast::Model<'_>, Vec<Diagnostic>), Vec<Diagnostic>> {
    if source.len() > MAX_SOURCE_BYTES {
        let error = Diagnostic::past_limit("a model may be at most 1 MB of text", None);
        return Err(vec![error.with_help("build large tables with loops or comprehensions")]);
    }
    if source.contains('\0') {
        let error = Diagnostic::error("this is not a text file: it holds zero bytes", None);
        return Err(vec![error.with_help("save the model as plain text in UTF-8")]);
    }
    let mut diagnostics = Diagnostics::default();
    let model = match lexer::lex(source, &mut diagnostics) {
        Some(tokens) => parser::Parser::new(source, tokens, &mut diagnostics).model(),
        None => ast::Model::default(),
    };
    diagnostics.finish(model)
}

/// The tokens of a text in which the lexer finds no mistake.
pub(crate) fn tokens(source: &str) -> Option<Vec<token::Spanned>> {
    let mut diagnostics = Diagnostics::default();
    let tokens =
        (source.len() <= MAX_SOURCE_BYTES).then(|| lexer::lex(source, &mut diagnostics))?;
    tokens.filter(|_| diagnostics.error_count() == 0)
}
