//! The language, from text to answers.

mod examples;
