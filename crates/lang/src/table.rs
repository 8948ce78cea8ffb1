//! Numbers in a text file, or the rows of a CSV file, as the setting of a param.

use crate::tree::{Form, Kind, Parts};

/// The text that sets a param of this kind to what a file holds, or why there is none.
pub fn setting_of_table(kind: &Kind, text: &str) -> Result<String, String> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let items = match kind.item() {
        Kind::Tuple(Parts { kinds, form: Form::Record(names) }) => records(names, kinds, &text)?,
        Kind::Tuple(parts) => {
            rows(&text, separator(&text))?.iter().map(|row| tuple(row, parts)).collect()
        }
        Kind::Label => rows(&text, separator(&text))?
            .iter()
            .flatten()
            .map(|cell| self::cell(cell, &Kind::Label))
            .collect(),
        _ => numbers(&text)?,
    };
    Ok(format!("[{}]", items.join(", ")))
}

fn numbers(text: &str) -> Result<Vec<String>, String> {
    let is_number = |word: &str| {
        word.trim_start_matches(['-', '+', '.']).starts_with(|c: char| c.is_ascii_digit())
    };
    let lines = text.lines().map(|line| line.split('#').next().unwrap_or(line).trim());
    let words = |line: &str| {
        line.split([' ', '\t', ',', ';', '"', '[', ']'])
            .filter(|word| !word.is_empty())
            .map(String::from)
            .collect::<Vec<_>>()
    };
    // A title or a column's heading comes before the first number.
    let lines: Vec<_> = (1..)
        .zip(lines)
        .skip_while(|line| !words(line.1).first().is_some_and(|word| is_number(word)))
        .collect();
    let has_decimal_commas = text.contains(';') || lines.iter().any(|line| line.1.starts_with('"'));
    let mut filled = lines.iter().filter(|line| !line.1.is_empty());
    if !has_decimal_commas
        && filled.clone().count() > 1
        && filled.clone().all(|line| words(line.1).len() <= 2)
        && let Some((number, line)) = filled
            .find(|line| line.1.contains(',') && !line.1.contains(", ") && words(line.1).len() == 2)
    {
        return Err(format!(
            "line {number}, `{line}`, may be one number or two; write `.` for a decimal point, or put a space after the comma"
        ));
    }
    let mut found = Vec::new();
    for (number, line) in lines {
        if line.starts_with('"')
            && line
                .trim_end_matches('"')
                .rsplit_once(',')
                .is_some_and(|(_, last)| last.len() == 3 && !last.contains('"'))
        {
            return Err(format!(
                "in line {number}, {line}, the comma may mark thousands or decimals; save the numbers without it"
            ));
        }
        let line = if has_decimal_commas {
            line.replace("\",\"", " ").replace(',', ".")
        } else {
            line.into()
        };
        for word in words(&line) {
            if !is_number(&word) {
                return Err(format!(
                    "line {number} has `{}`, which is not a number",
                    crate::diagnostic::excerpt(&word)
                ));
            }
            found.push(word);
        }
    }
    if found.is_empty() { Err("it holds no numbers".into()) } else { Ok(found) }
}

/// The row of headings is the first that names every part, with whichever separator makes it do so.
fn records(names: &[String], kinds: &[Kind], text: &str) -> Result<Vec<String>, String> {
    let plain = |name: &str| name.to_lowercase().replace([' ', '-'], "_");
    for separator in *b",;\t" {
        let rows = rows(text, separator)?;
        let columns = |row: &Vec<String>| {
            names
                .iter()
                .map(|name| row.iter().position(|cell| plain(cell) == plain(name)))
                .collect::<Option<Vec<_>>>()
        };
        let Some((head, columns)) =
            rows.iter().enumerate().find_map(|(at, row)| Some((at, columns(row)?)))
        else {
            continue;
        };
        refuse_doubts(&rows[head + 1..], separator)?;
        let record = |(index, row): (usize, &Vec<String>)| {
            let part = |((name, kind), &column): ((&String, &Kind), &usize)| match row
                .get(column)
                .filter(|text| !text.is_empty() || *kind == Kind::Label)
            {
                Some(text) if separator != b',' && *kind == Kind::Number => {
                    Ok(format!("{name}: {}", cell(&text.replace(',', "."), kind)))
                }
                Some(text) => Ok(format!("{name}: {}", cell(text, kind))),
                None => Err(format!("row {} under the headings has no `{name}`", index + 1)),
            };
            Ok(format!(
                "({})",
                names
                    .iter()
                    .zip(kinds)
                    .zip(&columns)
                    .map(part)
                    .collect::<Result<Vec<_>, _>>()?
                    .join(", ")
            ))
        };
        return rows[head + 1..].iter().enumerate().map(record).collect();
    }
    Err(format!("no row has the headings `{}`", names.join("`, `")))
}

/// Refuses rows that would be read as something else than their writer may have meant.
fn refuse_doubts(rows: &[Vec<String>], separator: u8) -> Result<(), String> {
    let is_total = |cell: &String| {
        ["total", "totals", "sum", "grand total"]
            .contains(&cell.to_lowercase().trim_end_matches(':'))
    };
    if rows.len() > 2 && rows.last().and_then(|row| row.first()).is_some_and(is_total) {
        return Err("its last row seems to be a total of the others; remove that row, or give it another name".into());
    }
    let decimals = |cell: &str, mark: char| {
        let (whole, part) = cell.trim_start_matches('-').split_once(mark)?;
        [whole, part].concat().bytes().all(|byte| byte.is_ascii_digit()).then_some(part.len())
    };
    let mut cells = rows.iter().flatten();
    let has_commas = separator != b',' && cells.clone().any(|cell| decimals(cell, ',').is_some());
    let has_points = cells.clone().any(|cell| decimals(cell, '.').is_some());
    match cells.find(|cell| {
        has_commas && has_points && decimals(cell, '.').or(decimals(cell, ',')) == Some(3)
    }) {
        Some(cell) => Err(format!(
            "its numbers have both points and commas, so `{cell}` may be thousands or decimals; save them without marks for thousands"
        )),
        None => Ok(()),
    }
}

fn separator(text: &str) -> u8 {
    b"\t;".iter().copied().find(|separator| text.as_bytes().contains(separator)).unwrap_or(b',')
}

/// Those that are not blank.
fn rows(text: &str, separator: u8) -> Result<Vec<Vec<String>>, String> {
    let reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .delimiter(separator)
        .from_reader(text.as_bytes());
    let rows = reader
        .into_records()
        .map(|row| Ok(row.map_err(|error| error.to_string())?.iter().map(String::from).collect()));
    let mut rows: Vec<Vec<String>> = rows.collect::<Result<_, String>>()?;
    rows.retain(|row| row.iter().any(|cell| !cell.is_empty()));
    Ok(rows)
}

fn tuple(row: &[String], kinds: &[Kind]) -> String {
    let cells: Vec<String> = row
        .iter()
        .enumerate()
        .map(|(at, text)| cell(text, kinds.get(at).unwrap_or(&Kind::Label)))
        .collect();
    format!("({})", cells.join(", "))
}

fn cell(text: &str, kind: &Kind) -> String {
    match (kind, text.strip_suffix('%')) {
        (Kind::Label, _) => serde_json::Value::from(text).to_string(),
        (Kind::Number, Some(percent)) => format!("({percent}) / 100"),
        (Kind::Number, _) if text.contains(',') => format!("({text})"),
        _ => text.into(),
    }
}
