//! Best play as a page of a table.

use oddsmith::Decision;
use serde::Serialize;

use super::search::Search;
use super::shown::{self, Figure, Paging};

const MOST_OPTIONS_SHOWN: usize = 6;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct BestPlay {
    maximizes: bool,
    goal: Figure,
    /// Whether the rows are every choice, rather than the opening ones.
    whole: bool,
    /// How many opening choices the rows leave out.
    left_out: usize,
    /// Whether a worth leaves out what was counted before its choice.
    from_here: bool,
    rows: Vec<Choice>,
    paging: Paging,
    /// Why the search cannot be understood, if it cannot.
    misread: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Choice {
    line: usize,
    by_opponent: bool,
    situation: String,
    take: Alternative,
    /// The best of the other options, and how many `more` there are.
    others: Vec<Alternative>,
    more: usize,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Alternative {
    value: String,
    /// Null if it is not finite.
    worth: Option<Figure>,
}

/// The rows of the whole strategy that fit the search, if it was asked for; else the opening choices.
pub fn table(best: &oddsmith::BestPlay, page: usize, search: &str) -> BestPlay {
    let whole = !best.strategy.is_empty();
    let (all, search) = if whole { (&best.strategy, search) } else { (&best.opening, "") };
    let search = Search::read(search, all);
    let fits = |row: &&Decision| search.as_ref().is_ok_and(|search| search.fits(row));
    let rows: Vec<_> = all.iter().filter(fits).collect();
    let paging = shown::page(page, rows.len());
    BestPlay {
        maximizes: best.maximizes,
        goal: shown::amount(&best.goal),
        whole,
        left_out: if whole { 0 } else { best.opening_count.saturating_sub(all.len()) },
        from_here: !whole && best.opening_from_here,
        rows: rows[paging.from..paging.to].iter().map(|row| choice(row, best.maximizes)).collect(),
        paging,
        misread: search.err(),
    }
}

fn choice(row: &Decision, maximizes: bool) -> Choice {
    let sign = if maximizes == row.by_opponent { 1.0 } else { -1.0 };
    let rank = |index: usize| {
        row.options[index].1.as_ref().map_or(f64::INFINITY, |worth| sign * worth.to_f64())
    };
    let mut others: Vec<_> = (0..row.options.len()).filter(|&index| index != row.taken).collect();
    others.sort_by(|&a, &b| rank(a).total_cmp(&rank(b)));
    let option = |&index: &usize| {
        let (value, worth) = &row.options[index];
        Alternative { value: shown::plain(value), worth: worth.as_ref().map(shown::amount) }
    };
    let variables = row.variables.iter().map(|(name, value)| format!("{name} = {value}"));
    Choice {
        line: row.place.line,
        by_opponent: row.by_opponent,
        situation: variables.collect::<Vec<_>>().join(", "),
        take: option(&row.taken),
        others: others.iter().take(MOST_OPTIONS_SHOWN).map(option).collect(),
        more: others.len().saturating_sub(MOST_OPTIONS_SHOWN),
    }
}
