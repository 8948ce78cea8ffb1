//! Cuts the rows of a typed grid into cells, and drops the labels around them.

use super::lines::SEPARATORS;

/// A row with its line's number. A cell that is left blank is empty.
pub type Row<'a> = (usize, Vec<&'a str>);

/// A run of numbers or letters this long is labels, and not cells that happen to count up.
const LABELS: usize = 5;

/// `is_cell` tells a symbol of several characters from a run of cells. `width` is the header's.
pub fn cut<'a>(
    lines: &'a [(usize, String)],
    width: Option<usize>,
    is_cell: impl Fn(&str) -> bool,
) -> Vec<Row<'a>> {
    let mut lines: Vec<(usize, &str)> =
        lines.iter().map(|(number, line)| (*number, line.as_str())).collect();
    let words = |line: &'a str| {
        line.split(|c| c == ' ' || SEPARATORS.contains(&c)).filter(|word| !word.is_empty())
    };
    let first_word = |line: &(usize, &'a str)| words(line.1).next().unwrap_or_default();
    let has_row_labels = |lines: &[(usize, &'a str)], fewest| {
        lines.iter().all(|line| words(line.1).nth(1).is_some())
            && counts_up(lines.iter().map(first_word), fewest)
    };
    let heads = |fewest| {
        lines.first().is_some_and(|line| {
            counts_up(words(line.1), fewest)
                || counts_up(letters(line.1.trim()), LABELS.max(fewest))
        })
    };
    let both = heads(2)
        && has_row_labels(&lines[1..], 2)
        && (lines[0].1.starts_with([' ', ',', ';', '\t']) || heads(LABELS));
    let is_lettered =
        lines.first().is_some_and(|line| first_word(line).eq_ignore_ascii_case("a")) && heads(2);
    if both || (is_lettered || heads(LABELS + 2)) && lines.len() > 1 {
        lines.remove(0);
    }
    if both || has_row_labels(&lines, LABELS) && width != Some(words(lines[0].1).count()) {
        for line in &mut lines {
            let rest =
                line.1.trim_start_matches(' ').get(first_word(line).len()..).unwrap_or_default();
            line.1 = rest.trim_start_matches(' ').strip_prefix(SEPARATORS).unwrap_or(rest);
        }
    }
    let each = |cut: &dyn Fn(&'a str) -> Vec<&'a str>| {
        lines.iter().map(|&(number, line)| (number, cut(line))).collect::<Vec<Row>>()
    };
    let is_even =
        |rows: &[Row]| rows.iter().all(|row| row.1.len() == width.unwrap_or(rows[0].1.len()));
    if lines.iter().any(|line| line.1.trim_matches([' ', ',', ';', '\t', '|']).contains(SEPARATORS))
    {
        return each(&|line| line.split(SEPARATORS).map(str::trim).collect());
    }
    let (spaced, packed) = (
        each(&|line| words(line).collect()),
        each(&|line| words(line).flat_map(letters).collect()),
    );
    let all_words = || spaced.iter().flat_map(|row| &row.1);
    let is_spaced = spaced.iter().any(|row| row.1.len() > 1)
        && all_words().all(|word| is_cell(word) || word.chars().count() == 1);
    let has_zeros = packed.iter().any(|row| row.1.contains(&"0"));
    let mut placed =
        each(&|line| letters(line.trim_end_matches(SEPARATORS)).map(str::trim).collect());
    let columns = placed.iter().map(|row| row.1.len()).max().unwrap_or(0);
    let is_blank = |column: usize| {
        placed.iter().all(|row| row.1.get(column).is_none_or(|cell| cell.is_empty()))
    };
    let used: Vec<usize> = (0..columns).filter(|&column| !is_blank(column)).collect();
    let has_holes = packed.iter().any(|row| row.1.len() != used.len())
        || width.is_some_and(|width| width > used.len());
    let marks_covered = all_words().any(|word| !word.bytes().all(|symbol| symbol.is_ascii_digit()));
    let lines_up = placed.iter().any(|row| {
        row.1.iter().skip_while(|cell| cell.is_empty()).any(|cell| cell.is_empty())
            || row.1.first() == Some(&"")
    });
    match () {
        _ if is_spaced
            && is_even(&spaced)
            && (has_zeros || !has_holes || all_words().any(|word| word.chars().count() > 1)) =>
        {
            spaced
        }
        _ if is_even(&packed) && (has_zeros || !has_holes) => packed,
        // Spaces stand for cells.
        _ if !has_zeros && marks_covered && lines_up => {
            let step = if used.len() > 1 && used.iter().all(|column| column % 2 == used[0] % 2) {
                2
            } else {
                1
            };
            let first = used.first().map_or(0, |first| first % step);
            placed.iter_mut().for_each(|row| {
                row.1 = (first
                    ..columns.max(first + step * width.unwrap_or(0).saturating_sub(1) + 1))
                    .step_by(step)
                    .map(|column| row.1.get(column).copied().unwrap_or_default())
                    .collect()
            });
            placed
        }
        _ if is_spaced => spaced,
        _ => packed,
    }
}

fn letters(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split_inclusive(|_| true)
}

/// Whether they are 0, 1, 2, … or 1, 2, 3, … or A, B, C, …
fn counts_up<'a>(labels: impl Iterator<Item = &'a str>, fewest: usize) -> bool {
    let rank = |label: &str| match label.trim_end_matches([':', '.']).as_bytes() {
        [letter] if letter.is_ascii_alphabetic() => {
            Some(usize::from(letter.to_ascii_uppercase() - b'A'))
        }
        _ => label.trim_end_matches([':', '.']).parse().ok(),
    };
    let ranks: Vec<usize> = labels.map(rank).collect::<Option<_>>().unwrap_or_default();
    ranks.len() >= fewest
        && ranks[0] <= 1
        && ranks.windows(2).all(|pair| pair[1] == pair[0] + 1 || pair == [9, 0])
}
