//! Splits a data table's CSV into named rows.

use std::cmp::Reverse;

use csv::{ReaderBuilder, StringRecord};
use serde_json::{Map, Value};

use super::fields::{Field, Struct, letters_of};
use super::remarks::{self, Sums};
use super::report::Warning;
use super::spreadsheet::{self, DecimalMark, Reading};
use crate::json;

/// Unreal writes commas. A spreadsheet may save the table again with another.
const DELIMITERS: [u8; 4] = *b",;\t|";
/// More rows than this would pass the limit on fields, so they are not even held in memory.
const MAX_LINES: usize = 1 << 19;

pub(super) struct Table {
    pub rows: Vec<Row>,
    pub warnings: Vec<Warning>,
}

pub(super) struct Row {
    pub name: String,
    /// By their fields' names. Empty cells are left out.
    pub cells: Map<String, Value>,
    /// Whether it has fewer cells than the header.
    pub is_short: bool,
    line: usize,
}

/// A record that is not empty.
struct Line {
    cells: StringRecord,
    /// Counted from 1.
    number: usize,
}

struct Header<'a> {
    /// Each column's field as the struct spells it, or else its heading. The last is not empty.
    columns: Vec<&'a str>,
    /// The column of the rows' names.
    names: usize,
}

pub(super) fn read(text: &str, layout: &'static Struct) -> Result<Table, String> {
    let (delimiter, start, lines) = find_header(text, layout)
        .ok_or_else(|| format!("has no header line that names a field of {}", layout.name))?;
    if lines.len() > MAX_LINES {
        return Err(format!("has more than the limit of {MAX_LINES} rows"));
    }
    let header = Header::of(&lines[start..], layout)?;
    let mut table = Table { rows: Vec::new(), warnings: Vec::new() };
    if start > 0 {
        table.warn("header".to_owned(), format!("has {start} lines above it, which are skipped"));
    }
    for line in &lines[start + 1..] {
        if line.cells == lines[start].cells {
            table.warn(format!("line {}", line.number), "repeats the header".to_owned());
            continue;
        }
        let row = header.row(line).map_err(|problem| format!("line {} {problem}", line.number));
        table.rows.push(row?);
    }
    table.read_numbers(layout, delimiter)?;
    table.leave_out_remarks();
    match table.rows.iter().find(|row| row.name.is_empty()) {
        Some(row) => Err(format!("line {} has no name in column {}", row.line, header.names + 1)),
        None => Ok(table),
    }
}

/// The delimiter and the line that name the most fields, and all the lines under that delimiter.
fn find_header(text: &str, layout: &Struct) -> Option<(u8, usize, Vec<Line>)> {
    let fields_in = |line: &Line| {
        let known = line.cells.iter().filter(|cell| layout.headed(cell).is_some()).count();
        if line.cells.len() > 1 { known } else { 0 }
    };
    let candidates = DELIMITERS.into_iter().filter_map(|delimiter| {
        let lines = lines(text, delimiter);
        let counts = lines.iter().map(fields_in).enumerate().filter(|&(_, count)| count > 0);
        let (start, count) = counts.min_by_key(|&(_, count)| Reverse(count))?;
        Some((count, (delimiter, start, lines)))
    });
    candidates.min_by_key(|&(count, _)| Reverse(count)).map(|(_, found)| found)
}

fn lines(text: &str, delimiter: u8) -> Vec<Line> {
    let breaks_in = |text: &str| text.matches(['\r', '\n']).count() - text.matches("\r\n").count();
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(delimiter).trim(csv::Trim::All);
    // A flexible reader of text that is valid UTF-8 has no errors.
    let records = builder.from_reader(text.as_bytes()).into_records().flatten();
    let (mut lines, mut counted, mut number) = (Vec::new(), 0, 1);
    let filled = records.filter(|record| record.iter().any(|cell| !cell.is_empty()));
    for cells in filled.take(MAX_LINES + 1) {
        // A record's position is before the blank lines that the reader skipped.
        let position = cells.position().map_or(0, |position| position.byte() as usize);
        let start = text.len() - text[position..].trim_start_matches(['\r', '\n']).len();
        number += breaks_in(&text[counted..start]);
        counted = start;
        lines.push(Line { cells, number });
    }
    lines
}

impl<'a> Header<'a> {
    /// `lines` start with the header's.
    fn of(lines: &'a [Line], layout: &Struct) -> Result<Self, String> {
        let spelled = |heading| layout.headed(heading).map_or(heading, |field| field.name);
        let mut columns: Vec<&str> = lines[0].cells.iter().map(spelled).collect();
        columns.truncate(columns.iter().rposition(|it| !it.is_empty()).map_or(0, |last| last + 1));

        let is_for_names =
            |it: &&str| *it == "---" || ["name", "rowname"].contains(&&*letters_of(it));
        // A spreadsheet may have put empty columns before the names.
        let first_used =
            lines.iter().filter_map(|line| line.cells.iter().position(|it| !it.is_empty()));
        let names = columns.iter().position(is_for_names).or(first_used.min()).unwrap_or(0);
        if layout.field(columns[names]).is_some() {
            return Err(format!(
                "must have the rows' names in its first column or under `Name`, not {}",
                columns[names]
            ));
        }
        Ok(Self { columns, names })
    }

    fn row(&self, line: &Line) -> Result<Row, String> {
        let mut cells = Map::new();
        for (column, text) in line.cells.iter().enumerate() {
            let heading = self.columns.get(column).copied().unwrap_or("");
            let is_row_number = heading.is_empty() && column < self.names;
            if text.is_empty() || column == self.names || is_row_number {
                continue;
            }
            if heading.is_empty() {
                return Err(format!("has a value in column {}, which has no heading", column + 1));
            }
            if cells.insert(heading.to_owned(), text.into()).is_some() {
                return Err(format!("has two values for {heading:?}"));
            }
        }
        // A note has no use for empty cells, but a row that lacks some may have been cut short.
        let (given, wanted) = (line.cells.len(), self.columns.len());
        if given < wanted && !cells.is_empty() {
            return Err(format!("has {given} cells, and the header has {wanted}"));
        }
        let name = line.cells.get(self.names).unwrap_or("").to_owned();
        Ok(Row { name, cells, is_short: given < wanted, line: line.number })
    }
}

impl Table {
    fn warn(&mut self, path: String, message: String) {
        self.warnings.push(Warning { path, message });
    }

    /// Turns the cells of numeric fields into numbers. The other cells decide about a `1.000`.
    fn read_numbers(&mut self, layout: &Struct, delimiter: u8) -> Result<(), String> {
        let (mut has_points, mut has_commas, mut doubtful) = (false, false, Vec::new());
        for Row { name, cells, .. } in &mut self.rows {
            let is_numeric = |column: &str| layout.field(column).is_some_and(Field::is_numeric);
            for (column, cell) in cells.iter_mut().filter(|(column, _)| is_numeric(column)) {
                match spreadsheet::read(cell.as_str().unwrap_or("")) {
                    Reading::NoNumber => {}
                    Reading::Number(number, mark) => {
                        has_points |= mark == Some(DecimalMark::Point);
                        has_commas |= mark == Some(DecimalMark::Comma);
                        *cell = json::number(number);
                    }
                    Reading::Either { with_point, with_comma } => {
                        doubtful.push((format!("{name}.{column}"), cell, with_point, with_comma));
                    }
                }
            }
        }
        for (path, cell, with_point, with_comma) in doubtful {
            // Unreal's own form has commas between cells, and points in numbers.
            let is_plain = delimiter == b',' && cell.as_str().is_some_and(|it| it.contains('.'));
            let (number, marks) = match (has_points, has_commas) {
                (_, false) if is_plain => (with_point, None),
                (true, false) => (with_point, Some("points")),
                (false, true) => (with_comma, Some("commas")),
                _ => {
                    return Err(format!(
                        "{}: {cell} could be {with_point} or {with_comma}; \
                         write it with no thousands mark, and with other than three decimals",
                        path.escape_debug()
                    ));
                }
            };
            self.warnings.extend(marks.map(|marks| {
                let message =
                    format!("is {cell}, read as {number}, as other cells have decimal {marks}");
                Warning { path, message }
            }));
            *cell = json::number(number);
        }
        Ok(())
    }

    fn leave_out_remarks(&mut self) {
        let last_with_values = self.rows.iter().rposition(|row| !row.cells.is_empty());
        let mut above = Sums::default();
        for (index, row) in std::mem::take(&mut self.rows).into_iter().enumerate() {
            let (line, name) = (format!("line {}", row.line), &row.name);
            if let Some(kind) = remarks::kind_of(&row, &above, Some(index) == last_with_values) {
                let way_out = "if it is data, give it another name, of one word";
                self.warn(
                    line,
                    format!("{name:?} looks like {kind}, so it is left out; {way_out}"),
                );
                continue;
            }
            if row.cells.is_empty() {
                self.warn(line, format!("{name:?} has no values, so it takes every old default"));
            }
            above.add(&row);
            self.rows.push(row);
        }
    }
}
