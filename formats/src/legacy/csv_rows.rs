//! Splits a data table's CSV into named rows.

use csv::{ReaderBuilder, StringRecord};
use serde_json::{Map, Value};

use super::cell;
use super::fields::Struct;

/// Unreal writes commas. A spreadsheet may save the table again with another.
const DELIMITERS: [u8; 4] = *b",;\t|";

pub(super) struct Rows {
    /// Each row's name, and its cells by their columns. Empty cells are left out.
    pub rows: Vec<(String, Value)>,
    /// The lines above the header that are not empty.
    pub skipped: usize,
}

pub(super) fn read(text: &str, layout: &Struct) -> Result<Rows, String> {
    let is_header =
        |record: &StringRecord| record.iter().any(|name| layout.field(name.trim()).is_some());
    let (skipped, records) = DELIMITERS
        .into_iter()
        .find_map(|delimiter| {
            let records = records(text, delimiter);
            Some((
                records.iter().position(|record| record.len() > 1 && is_header(record))?,
                records,
            ))
        })
        .ok_or_else(|| format!("has no header line that names a field of {}", layout.name))?;

    let header: Vec<&str> = records[skipped].iter().map(str::trim).collect();
    // A spreadsheet may have put empty columns before the names.
    let is_used =
        |column: &usize| records[skipped..].iter().any(|row| !cell_at(row, *column).is_empty());
    let first = (0..header.len()).find(is_used).unwrap_or(0);
    if layout.field(header[first]).is_some() {
        return Err(format!(
            "must have the rows' names in its first column, not {}",
            header[first]
        ));
    }
    let rows = records[skipped + 1..].iter().map(|record| {
        let line = record.position().map_or(0, |position| position.line());
        row(&header, first, record, layout).map_err(|problem| format!("line {line} {problem}"))
    });
    Ok(Rows { rows: rows.collect::<Result<_, _>>()?, skipped })
}

/// Without the empty ones.
fn records(text: &str, delimiter: u8) -> Vec<StringRecord> {
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(delimiter);
    // A flexible reader of text that is valid UTF-8 has no errors.
    let records = builder.from_reader(text.as_bytes()).into_records().flatten();
    records.filter(|record| record.iter().any(|cell| !cell.trim().is_empty())).collect()
}

fn cell_at(record: &StringRecord, column: usize) -> &str {
    record.get(column).unwrap_or("").trim()
}

fn row(
    header: &[&str],
    first: usize,
    record: &StringRecord,
    layout: &Struct,
) -> Result<(String, Value), String> {
    let columns = header.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
    if record.len() < columns {
        return Err(format!("has {} cells, and the header has {columns}", record.len()));
    }
    let mut cells = Map::new();
    for column in (first + 1..record.len()).filter(|&column| !cell_at(record, column).is_empty()) {
        let (name, text) = (header.get(column).copied().unwrap_or(""), cell_at(record, column));
        if name.is_empty() {
            return Err(format!("has a value in column {}, which has no heading", column + 1));
        }
        let default = layout.field(name).and_then(|field| field.default.as_ref());
        let value = match default {
            Some(Value::Object(_) | Value::Array(_)) => cell::nested(text).ok_or_else(|| {
                format!("has a value for {name} whose brackets or quotes do not match")
            })?,
            _ => text.into(),
        };
        if !value.is_null() && cells.insert(name.to_owned(), value).is_some() {
            return Err(format!("has two values for {name:?}"));
        }
    }
    Ok((cell_at(record, first).to_owned(), cells.into()))
}
