//! Exact odds for games of chance.
