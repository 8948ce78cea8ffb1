//! The public library, as a program that depends on it sees it.

mod answers;
