//! Users' text, made safe for a terminal, a spreadsheet or a picture, and laid out in columns.

use std::borrow::Cow;

use unicode_width::UnicodeWidthStr;

/// Spells out control characters, which could move the cursor or reorder the line.
pub(crate) fn for_terminal(text: &str) -> Cow<'_, str> {
    let acts = |c: char| {
        c.is_control()
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    if !text.contains(acts) {
        return text.into();
    }
    let spelled = |c: char| if acts(c) { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(spelled).collect::<String>().into()
}

/// Escapes text for an SVG or HTML element or attribute.
pub(crate) fn for_markup(text: &str) -> String {
    let text = for_terminal(text).replace('&', "&amp;").replace('<', "&lt;");
    text.replace('>', "&gt;").replace('"', "&quot;").replace('\'', "&#39;")
}

/// Escapes what Markdown could take for a link, a tag, an emphasis or the end of a cell.
pub(crate) fn for_markdown(text: &str) -> String {
    let escaped = |c: char| "\\`*_[]<>|&~#$@!".contains(c).then_some('\\').into_iter().chain([c]);
    for_terminal(text).chars().flat_map(escaped).collect()
}

/// Keeps a spreadsheet from running the text as a formula. Not for numbers, which may be negative.
pub(crate) fn for_spreadsheet(text: &str) -> String {
    let text = for_terminal(text);
    let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    format!("{guard}{text}")
}

/// Rows as CSV. Cells are quoted as needed; pass users' text through [`for_spreadsheet`] first.
pub(crate) fn csv<Row: IntoIterator<Item: AsRef<[u8]>>>(
    rows: impl IntoIterator<Item = Row>,
) -> String {
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    for row in rows {
        writer.write_record(row).expect("writing to memory cannot fail");
    }
    let bytes = writer.into_inner().expect("writing to memory cannot fail");
    String::from_utf8(bytes).expect("every cell is text")
}

/// `1,234,567`.
pub(crate) fn grouped(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// Cuts text to `most` characters, the last of them an ellipsis.
pub(crate) fn shortened(text: &str, most: usize) -> String {
    match text.chars().nth(most) {
        None => text.into(),
        Some(_) => text.chars().take(most.saturating_sub(1)).chain(['…']).collect(),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Align {
    Left,
    Right,
}

/// Pads every cell to its column's width on a terminal. Columns past `aligns` go to the right.
pub(crate) fn padded(rows: &[Vec<String>], aligns: &[Align]) -> Vec<Vec<String>> {
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for row in rows {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = for_terminal(cell).width().max(*width);
        }
    }
    let pad = |(column, cell): (usize, &String)| {
        let cell = for_terminal(cell);
        let space = " ".repeat(widths[column] - cell.width());
        match aligns.get(column) {
            Some(Align::Left) => format!("{cell}{space}"),
            _ => format!("{space}{cell}"),
        }
    };
    rows.iter().map(|row| row.iter().enumerate().map(pad).collect()).collect()
}

/// Rows as lines of aligned columns, safe for a terminal.
pub(crate) fn columns(rows: &[Vec<String>], aligns: &[Align]) -> String {
    padded(rows, aligns).iter().map(|row| format!("{}\n", row.join("  ").trim_end())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text() {
        assert_eq!(for_terminal("a\u{1b}[2J\nb"), "a\\u{1b}[2J\\nb");
        assert_eq!(for_markup("<a href=\"x\">&"), "&lt;a href=&quot;x&quot;&gt;&amp;");
        assert_eq!(csv([[for_spreadsheet(" =1,2"), "-3".into()]]), "\"' =1,2\",-3\n");
    }

    #[test]
    fn columns_count_wide_characters_twice() {
        let rows = [vec!["白".into(), "1".into()], vec!["abc".into(), "22".into()]];
        assert_eq!(columns(&rows, &[Align::Left]), "白    1\nabc  22\n");
    }
}
